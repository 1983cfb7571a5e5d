"""The sentiment of a text, and the reasons, from one encoder pass.

Importing this package registers its models with transformers' Auto classes. That waits until transformers itself is
imported, and the names below load on first use, so `sentitrace --help` needs neither transformers nor torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import wrapt

if TYPE_CHECKING:
    from .analyzer import Analyzer as Analyzer
    from .analyzer import load as load
    from .configuration.configuration_sentibert import SentiBertConfig as SentiBertConfig
    from .configuration.configuration_tracenet import TraceNetConfig as TraceNetConfig
    from .modeling.explanation import Explanation as Explanation
    from .modeling.modeling_sentibert import SentiBertForPhraseClassification as SentiBertForPhraseClassification
    from .modeling.modeling_tracenet import TraceNetForSequenceClassification as TraceNetForSequenceClassification
    from .tokenization_tree.collation import TreeCollator as TreeCollator
    from .tokenization_tree.penn import read_penn as read_penn
    from .tokenization_tree.penn import write_penn as write_penn
    from .tokenization_tree.processing_tree import TreeProcessor as TreeProcessor
    from .tokenization_tree.trees import Tree as Tree

__version__ = "0.1.0"

_MODULES = {
    "Analyzer": "analyzer",
    "Explanation": "modeling.explanation",
    "SentiBertConfig": "configuration.configuration_sentibert",
    "SentiBertForPhraseClassification": "modeling.modeling_sentibert",
    "TraceNetConfig": "configuration.configuration_tracenet",
    "TraceNetForSequenceClassification": "modeling.modeling_tracenet",
    "Tree": "tokenization_tree.trees",
    "TreeCollator": "tokenization_tree.collation",
    "TreeProcessor": "tokenization_tree.processing_tree",
    "load": "analyzer",
    "read_penn": "tokenization_tree.penn",
    "write_penn": "tokenization_tree.penn",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'sentitrace' has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _register(_: object) -> None:
    from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoProcessor

    plain = import_module(".modeling.modeling_plain", __name__).PlainForSequenceClassification
    for model in (*map(__getattr__, ("SentiBertForPhraseClassification", "TraceNetForSequenceClassification")), plain):
        config = model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        AutoProcessor.register(config, __getattr__("TreeProcessor"), exist_ok=True)
        # A headless AutoModel would drop the trained layers, so both names give the whole model.
        for auto_class in (AutoModel, AutoModelForSequenceClassification):
            auto_class.register(config, model, exist_ok=True)


wrapt.register_post_import_hook(_register, "transformers")
