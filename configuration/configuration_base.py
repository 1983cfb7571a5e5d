"""What the two models' configs share."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from transformers import AutoConfig, PreTrainedConfig

from ..common.errors import InputError
from ..common.label_values import infer_label_values
from ..common.problems import MULTI_LABEL, REGRESSION, SINGLE_LABEL
from .checkpoint_code import ENTRY_MODULE, TravellingCode, write_checkpoint_code
from .configuration_word_vectors import WordVectorsConfig

# Version 2 adds the opinion head, the verdict head, effects that add up, pairs, regression and multi-label
# classification. A model with none of these is still written as version 1, which every release reads.
FORMAT_VERSION = 2
PIPELINE_TASK = "sentiment-explanation"
DEFAULT_WINDOW_SIZE = 128
MIN_WINDOW_SIZE = 16
PROCESSOR_AUTO_MAP = {"AutoProcessor": f"{ENTRY_MODULE}.TreeProcessor"}
HUB_ARGUMENTS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")

# Each class's place from -1 to 1; None if the classes have no order; or "infer".
LabelValues = Sequence[float] | str | None


def hub_options(arguments: Mapping[str, object]) -> dict[str, object]:
    """Those of a loading function's arguments that say where and how to fetch files."""
    return {name: arguments[name] for name in HUB_ARGUMENTS if name in arguments}


class SentiTraceConfig(TravellingCode, PreTrainedConfig):
    """Base of `TraceNetConfig` and `SentiBertConfig`.

    Args:
        text_config: The encoder's config. BERT-base's by default.
        format_version: The layout of the checkpoint. One newer than this code is refused.
        label_values: Each class's place from -1 to 1, or None if the classes have no order. Left out, it is
            inferred from numbers and well-known sentiment names.
        problem_type: "regression", which one label implies, or "multi_label_classification", as in transformers.
        target_range: A regression's lowest and highest value, which have the polarities -1 and 1.
        separator_token_id: For a model of pairs, the token that ends the first text.
        head_size: The width d of the layers above the encoder.
        head_dropout: Dropout in those layers.
        effect_head_size: The width of the effect head, or 0 if none was fitted.
        effects_add_up: Whether that head makes a text's effects add up to its prediction. Every new one does.
        verdict_head_size: The width of the head that learns how much each sentence and window counts. With 0,
            windows count by their lengths.
        stop_token_ids: The tokens after which a sentence starts, for input that has no `word_spans`.
        opinion_head_size: The width of the opinion head, or 0 if the model has none.
        topics: The headings under which that head puts opinions.
        window_size: The most tokens, special ones included, that the encoder reads at once.
        language: "en" gives a warning with each text that is not English. "multilingual" keeps topics to the
            model's headings, so that they are the same in every language.
        special_tokens: How many special tokens the tokenizer puts before a text, and how many after it.
        encoder_name: The pretrained encoder that training started from.
        encoder_revision: That encoder's commit on the Hub.
    """

    sub_configs = {"text_config": AutoConfig}
    model_class_name: ClassVar[str] = ""
    paper_preset: ClassVar[dict[str, object]] = {}
    has_trees: ClassVar[bool] = False

    text_config: Any = None
    format_version: int = 1
    label_values: Any = "infer"
    target_range: Any = None
    separator_token_id: int | None = None
    head_size: int = 256
    head_dropout: float = 0.1
    effect_head_size: int = 0
    effects_add_up: bool = False
    verdict_head_size: int = 0
    stop_token_ids: Any = None
    opinion_head_size: int = 0
    topics: Any = None
    window_size: int = DEFAULT_WINDOW_SIZE
    language: str = ""
    special_tokens: Any = None
    encoder_name: str | None = None
    encoder_revision: str | None = None

    if TYPE_CHECKING:
        id2label: dict[int, str]
        problem_type: str | None

    def __post_init__(self, **kwargs: Any) -> None:
        if not isinstance(self.format_version, int) or self.format_version > FORMAT_VERSION:
            raise InputError(
                f"This checkpoint has format version {self.format_version}, but this sentitrace reads versions up "
                f"to {FORMAT_VERSION}. Upgrade sentitrace to load it."
            )
        if isinstance(self.text_config, dict) and self.text_config.get("model_type") == WordVectorsConfig.model_type:
            self.text_config = WordVectorsConfig(**self.text_config)
        elif not isinstance(self.text_config, PreTrainedConfig):
            self.text_config = AutoConfig.for_model(**{"model_type": "bert", **(self.text_config or {})})
        if self.special_tokens is None:
            self.special_tokens = [0, 2] if self.text_config.model_type == "xlnet" else [1, 1]
        if self.problem_type == REGRESSION and self.id2label is None:
            kwargs.setdefault("num_labels", 1)
        # Set here, not by a caller: the base class would overwrite the encoder's choice with None.
        kwargs.setdefault("attn_implementation", self.text_config._attn_implementation)
        super().__post_init__(**kwargs)
        self.window_size = min(self.window_size, self.max_tokens or self.window_size)
        self.set_labels(self.labels, self.label_values)
        self.set_opinion_head(self.opinion_head_size, self.topics or [])
        self.check()

        model_class = f"{ENTRY_MODULE}.{self.model_class_name}"
        self.auto_map = {
            "AutoConfig": f"{ENTRY_MODULE}.{type(self).__name__}",
            "AutoModel": model_class,
            "AutoModelForSequenceClassification": model_class,
            **PROCESSOR_AUTO_MAP,
        }
        self.custom_pipelines = {
            PIPELINE_TASK: {"impl": f"{ENTRY_MODULE}.ExplanationPipeline", "pt": ["AutoModelForSequenceClassification"]}
        }

    @property
    def labels(self) -> list[str]:
        """The class names, in the order of the logits."""
        return [str(self.id2label[index]) for index in range(self.num_labels)]

    @property
    def problem(self) -> str:
        """`problem_type`, which is never None here."""
        return self.problem_type or SINGLE_LABEL

    @property
    def is_baseline(self) -> bool:
        """Whether the model is one that the papers compare with. Only such a checkpoint carries their code."""
        return False

    @property
    def layer_count(self) -> int:
        """The number of layers of word weights that the model gives."""
        return 0

    @property
    def max_tokens(self) -> int | None:
        """The most tokens that the encoder has positions for, or None if it has no limit."""
        positions = getattr(self.text_config, "max_position_embeddings", -1)
        if positions <= 0:
            return None
        # RoBERTa and its relatives count positions from 2.
        counts_from_two = any(name in self.text_config.model_type for name in ("roberta", "camembert", "mpnet"))
        return positions - 2 if counts_from_two else positions

    def set_labels(self, labels: Sequence[str], label_values: LabelValues = "infer") -> None:
        """Name the classes, and give or infer their `label_values`."""
        if len(labels) == 1 and self.problem_type is None:
            self.problem_type = REGRESSION
        if self.problem == REGRESSION:
            self._require("num_labels", len(labels) == 1, "1 for a regression")
        elif len(labels) < 2 or len(set(labels)) < len(labels):
            raise InputError(f"A model needs two or more classes with distinct names, but got {list(labels)}.")
        self.target_range = list(self.target_range or (-1.0, 1.0)) if self.problem == REGRESSION else None
        values = infer_label_values(labels) if isinstance(label_values, str) else label_values
        if self.problem in (REGRESSION, MULTI_LABEL):
            values = None
        if values is not None and (len(values) != len(labels) or any(abs(value) > 1 for value in values)):
            raise InputError(f"label_values needs a number from -1 to 1 for each of {list(labels)}, but is {values}.")
        self.id2label = dict(enumerate(labels))
        self.label2id = {label: index for index, label in enumerate(labels)}
        self.label_values = None if values is None else [float(value) for value in values]
        self.choose_format()

    def set_opinion_head(self, size: int, topics: Sequence[str]) -> None:
        """Give the opinion head's width, or 0 for none, and its topics."""
        self.opinion_head_size = size
        self.topics = list(topics)
        self.choose_format()

    def set_effect_head(self, size: int) -> None:
        """Give a new effect head's width, or 0 for none."""
        self.effect_head_size = size
        self.effects_add_up = size > 0
        self.choose_format()

    def choose_format(self) -> None:
        """Take the oldest format version that holds the model."""
        has_new_heads = self.opinion_head_size or self.verdict_head_size or self.effects_add_up
        has_new_task = self.problem != SINGLE_LABEL or self.separator_token_id is not None
        self.format_version = 2 if has_new_heads or has_new_task else 1

    def check(self) -> None:
        """Raise InputError if a field is out of range."""
        self._require("head_size", self.head_size >= 2, "at least 2")
        self._require("verdict_head_size", self.verdict_head_size >= 0, "0 or more")
        self._require("head_dropout", 0 <= self.head_dropout < 1, "from 0 to below 1")
        if self.target_range is not None:
            rises = len(self.target_range) == 2 and self.target_range[0] < self.target_range[1]
            self._require("target_range", rises, "a low value and a higher one")
        fits = MIN_WINDOW_SIZE <= self.window_size <= (self.max_tokens or self.window_size)
        self._require("window_size", fits, f"at least {MIN_WINDOW_SIZE} and within the encoder's limit")

    def _require(self, field: str, holds: bool, expected: str) -> None:
        if not holds:
            raise InputError(f"{field} must be {expected}, but is {getattr(self, field)!r}.")

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Self | tuple[Self, dict[str, Any]]:
        """Build a config. Classes given as overrides replace the stored ones, and their stored values too."""
        stored = {int(index): name for index, name in (config_dict.get("id2label") or {}).items()}
        if config_dict.get("format_version") == 1:
            # Such a model gives one label, whatever it was told.
            config_dict = {**config_dict, "problem_type": None}
        names = kwargs.pop("id2label", None)
        if names is None and kwargs.get("num_labels", len(stored)) != len(stored):
            names = {index: f"LABEL_{index}" for index in range(kwargs["num_labels"])}
        if names is not None and {int(index): name for index, name in names.items()} != stored:
            config_dict = {**config_dict, "id2label": names, "label_values": "infer"}
        for name in ("label_values", "problem_type", "target_range"):
            if name in kwargs:
                config_dict = {**config_dict, name: kwargs.pop(name)}
        return super().from_dict(config_dict, **kwargs)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Save the config, and the code that its `auto_map` names."""
        self.choose_format()
        write_checkpoint_code(save_directory, with_baselines=self.is_baseline)
        super().save_pretrained(save_directory, *args, **kwargs)
