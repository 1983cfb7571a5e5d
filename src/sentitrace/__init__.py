"""The sentiment of a text, and the reasons, from one encoder pass.

Importing this package registers its models with transformers' Auto classes. That waits until transformers itself is
imported, and the names below load on first use, so `sentitrace --help` needs neither transformers nor torch.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

import wrapt

if TYPE_CHECKING:
    from .analyzer import Analyzer as Analyzer
    from .analyzer import load as load
    from .common.errors import InputError as InputError
    from .configuration.configuration_sentibert import SentiBertConfig as SentiBertConfig
    from .configuration.configuration_tracenet import TraceNetConfig as TraceNetConfig
    from .inference.explanation import Explanation as Explanation
    from .modeling.modeling_base import SentiTracePreTrainedModel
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
    "Explanation": "inference.explanation",
    "InputError": "common.errors",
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
_PROCESSOR_MODULE = f"{__name__}.tokenization_tree.processing_tree"


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'sentitrace' has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _model_classes() -> list["type[SentiTracePreTrainedModel]"]:
    from .modeling.modeling_plain import PlainForSequenceClassification
    from .modeling.modeling_sentibert import SentiBertForPhraseClassification
    from .modeling.modeling_tracenet import TraceNetForSequenceClassification

    return [PlainForSequenceClassification, SentiBertForPhraseClassification, TraceNetForSequenceClassification]


def _register_models(_: ModuleType) -> None:
    from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

    for model in _model_classes():
        config = model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        # A headless AutoModel would drop the trained layers, so both names give the whole model.
        AutoModel.register(config, model, exist_ok=True)
        AutoModelForSequenceClassification.register(config, model, exist_ok=True)
    import_module(_PROCESSOR_MODULE)


def _register_processor(module: ModuleType) -> None:
    from transformers import AutoProcessor

    for model in _model_classes():
        AutoProcessor.register(model.config_class, module.TreeProcessor, exist_ok=True)


# The processor has a hook of its own, because its module may be the one that is importing transformers.
wrapt.register_post_import_hook(_register_processor, _PROCESSOR_MODULE)
wrapt.register_post_import_hook(_register_models, "transformers")
