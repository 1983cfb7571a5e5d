"""Builds the model that a run starts from."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from transformers import AutoTokenizer, PreTrainedTokenizerBase

from ..common.errors import InputError
from ..corpora.examples import Corpus
from ..loading.models import MODEL_CLASSES, SHIPPED, load_model, stored_model_type
from ..modeling.modeling_base import SentiTracePreTrainedModel
from ..tokenization_tree.processing_tree import TreeProcessor
from .arguments import ModelArguments
from .classes import Classes, adopt_classes, choose_classes
from .config_overrides import Settings, parse_overrides, reconfigure
from .options import Options, blaming_options
from .run_model import RunModel
from .static_encoder import static_encoder

logger = logging.getLogger(__name__)

# "Ġ" and "▁" are how tokenizers write a space.
_STOP_TOKEN = re.compile(r"[Ġ▁]?(?:[.。।]|[!?！？؟]+)[\"')]?")
_FIXED_BY_TRAINING = ("attention_temperature", "head_size")
# By --model_type; only these go with word vectors.
_PAPER_ON_VECTORS: dict[str, Settings] = {
    "tracenet": {"head_size": 50, "head_dropout": 0.2, "masking_probability": 0.05},
    "sentibert": {"masked_lm": False},
}

_ModelAndTokenizer = tuple[SentiTracePreTrainedModel, PreTrainedTokenizerBase]


def starting_model(options: Options, corpus: Corpus) -> RunModel:
    """The model that --model_name_or_path names, with the data's classes if the run trains."""
    arguments = options.model
    classes = choose_classes(corpus, options.data.label_order) if options.run.do_train else None
    if not is_encoder(arguments):
        model, tokenizer = _from_trained(arguments, classes)
    elif classes is None:
        raise InputError(f"'{arguments.model_name_or_path}' is a plain encoder, which needs --do_train.")
    else:
        texts = [example.text for example in corpus.splits["train"]]
        model, tokenizer = _from_encoder(arguments, classes, texts)
    if options.run.do_train and model.verdict_head is not None:
        model.config.stop_token_ids = stop_token_ids(tokenizer)
    return RunModel(model, TreeProcessor(tokenizer, model.config.window_size))


def remove_outdated_heads(options: Options, model: SentiTracePreTrainedModel, learns_opinions: bool) -> None:
    """Take off the heads that would describe the model as it was before the run."""
    run = options.run
    if (run.do_train or run.calibrate) and model.effect_head is not None:
        model._remove_effect_head()
        logger.warning("This run outdates the model's word effects, so they are removed. --fit_effects fits new ones.")
    changes_encoder = run.do_train and not options.model.freeze_encoder
    if changes_encoder and model.opinion_head is not None and not learns_opinions:
        model._remove_opinion_head()
        logger.warning(
            "Training outdates the model's opinions, so they are removed. --opinion_files teaches them anew."
        )


def stop_token_ids(tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """The tokens that are a full stop, or question and exclamation marks, with any closing quote or bracket."""
    tokens = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    return [index for index, token in enumerate(tokens) if _STOP_TOKEN.fullmatch(token or "")]


def starting_folder(arguments: ModelArguments) -> Path:
    """Where the starting model lies, if it is on this machine."""
    return Path(SHIPPED.get(arguments.model_name_or_path, arguments.model_name_or_path))


def is_encoder(arguments: ModelArguments) -> bool:
    """Whether the run starts from a plain encoder rather than from a model of ours. A file is one of word vectors."""
    if Path(arguments.model_name_or_path).is_file():
        return True
    found = stored_model_type(arguments.model_name_or_path, arguments.model_revision)
    if found in MODEL_CLASSES and arguments.model_type not in (None, found):
        raise InputError(f"--model_type is {arguments.model_type}, but '{arguments.model_name_or_path}' is a {found}.")
    return found not in MODEL_CLASSES


def _from_trained(arguments: ModelArguments, classes: Classes | None) -> _ModelAndTokenizer:
    """`classes` is None when the run does not train."""
    model, tokenizer = load_model(arguments.model_name_or_path, arguments.model_revision)
    preset = model.config.paper_preset if arguments.preset else {}
    overrides = {name: value for name, value in preset.items() if name not in _FIXED_BY_TRAINING}
    overrides |= parse_overrides(arguments.config_overrides, model.config_class)
    if overrides:
        model = reconfigure(model, overrides, tokenizer.mask_token_id)
    if classes is not None:
        adopt_classes(model, classes)
    return model, tokenizer


def _from_encoder(arguments: ModelArguments, classes: Classes, texts: Sequence[str]) -> _ModelAndTokenizer:
    name = arguments.model_name_or_path
    if arguments.model_type is None:
        raise InputError(f"'{name}' is a plain encoder, so give --model_type tracenet, sentibert or plain.")
    model_class = MODEL_CLASSES[arguments.model_type]
    settings = parse_overrides(arguments.config_overrides, model_class.config_class)
    settings |= {"id2label": dict(enumerate(classes.labels)), "label_values": classes.label_values}
    if Path(name).is_file():
        return _from_vectors(arguments, settings, texts)
    # transformers raises ValueError for an architecture that it does not know, or a tokenizer that it cannot make.
    with blaming_options():
        tokenizer = AutoTokenizer.from_pretrained(name, revision=arguments.model_revision, trust_remote_code=False)
        settings["special_tokens"] = _count_special_tokens(tokenizer)
        model = model_class.from_encoder(name, revision=arguments.model_revision, preset=arguments.preset, **settings)
    return model, tokenizer


def _count_special_tokens(tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """How many the tokenizer puts before a text, and how many after it."""
    is_text = [sequence is not None for sequence in tokenizer("a").sequence_ids()]
    return [is_text.index(True), is_text[::-1].index(True)]


def _from_vectors(arguments: ModelArguments, settings: Settings, texts: Sequence[str]) -> _ModelAndTokenizer:
    kind = arguments.model_type
    path = Path(arguments.model_name_or_path)
    if kind not in _PAPER_ON_VECTORS or arguments.lora_rank:
        raise InputError(f"{path} is taken for word vectors, which suit neither --model_type plain nor --lora_rank.")
    model_class = MODEL_CLASSES[kind]
    encoder, tokenizer = static_encoder(path, texts)
    if arguments.preset:
        settings = model_class.config_class.paper_preset | _PAPER_ON_VECTORS[kind] | settings
    settings = settings | {"encoder_name": path.name}
    if hasattr(model_class.config_class, "mask_token_id"):
        settings["mask_token_id"] = tokenizer.mask_token_id
    return model_class._around_encoder(encoder, settings, {}).eval(), tokenizer
