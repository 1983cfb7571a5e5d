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
from .presets import VECTORS, paper_preset
from .run_model import RunModel
from .static_encoder import static_encoder

logger = logging.getLogger(__name__)

# "Ġ" and "▁" are how tokenizers write a space.
_STOP_TOKEN = re.compile(r"[Ġ▁]?(?:[.。।]|[!?！？؟]+)[\"')]?")
_FIXED_BY_TRAINING = ("attention_temperature", "head_size", "num_trace_layers")

_ModelAndTokenizer = tuple[SentiTracePreTrainedModel, PreTrainedTokenizerBase]


def starting_model(options: Options, corpus: Corpus) -> RunModel:
    """The model that --model_name_or_path names, with the data's classes if the run trains."""
    arguments = options.model
    classes = choose_classes(corpus, options.data.label_order) if options.run.do_train else None
    if not is_encoder(arguments):
        model, tokenizer = _from_trained(options)
    elif classes is None:
        raise InputError(f"'{arguments.model_name_or_path}' is a plain encoder, which needs --do_train.")
    else:
        texts = [example.text for example in corpus.splits["train"]]
        model, tokenizer = _from_encoder(options, classes, texts)
    old_effects = {} if model.effect_head is None else model.effect_head.state_dict()
    if classes is not None:
        adopt_classes(model, classes)
        reads_pairs = any(example.pair for example in corpus.splits["train"])
        model.config.separator_token_id = _separator_token_id(tokenizer) if reads_pairs else None
        model.config.choose_format()
        if model.verdict_head is not None:
            model.config.stop_token_ids = stop_token_ids(tokenizer)
    return RunModel(model, TreeProcessor(tokenizer, model.config.window_size), old_effects=old_effects)


def remove_outdated_heads(options: Options, start: RunModel, learns_opinions: bool) -> None:
    """Take off the heads that would describe the model as it was before the run."""
    run, model = options.run, start.model
    if (run.do_train or run.calibrate) and start.old_effects:
        model._remove_effect_head()
        if not run.fit_effects and run.should_save:
            logger.warning("This run outdates the word effects, so they are removed. --fit_effects fits new ones.")
    changes_encoder = run.do_train and not options.model.freeze_encoder
    if changes_encoder and model.opinion_head is not None and not learns_opinions:
        model._remove_opinion_head()
        logger.warning(
            "Training outdates the model's opinions, so they are removed. --opinion_files teaches them anew."
        )


def _separator_token_id(tokenizer: PreTrainedTokenizerBase) -> int:
    """The token that follows the first text of a pair."""
    encoding = tokenizer("a", "a")
    sequences = encoding.sequence_ids()
    following = sequences.index(0) + sequences.count(0)
    if sequences[following] is not None:
        raise InputError("This encoder's tokenizer puts nothing between the texts of a pair, so it cannot read pairs.")
    return encoding["input_ids"][following]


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


def _from_trained(options: Options) -> _ModelAndTokenizer:
    arguments = options.model
    model, tokenizer = load_model(arguments.model_name_or_path, arguments.model_revision)
    encoder_type = model.config.text_config.model_type
    preset = _preset(options, type(model), encoder_type)
    if preset and paper_preset(model.config.model_type, encoder_type, options.task).fine_tunes:
        preset["masked_lm"] = bool(arguments.opinion_words)
    overrides = {name: value for name, value in preset.items() if name not in _FIXED_BY_TRAINING}
    overrides |= parse_overrides(arguments.config_overrides, model.config_class)
    if overrides:
        model = reconfigure(model, overrides, tokenizer.mask_token_id)
    return model, tokenizer


def _preset(options: Options, model_class: type[SentiTracePreTrainedModel], encoder_type: str) -> Settings:
    """The config's settings under --preset."""
    if not options.model.preset:
        return {}
    config_class = model_class.config_class
    return config_class.paper_preset | paper_preset(config_class.model_type, encoder_type, options.task).config


def _from_encoder(options: Options, classes: Classes, texts: Sequence[str]) -> _ModelAndTokenizer:
    arguments = options.model
    name = arguments.model_name_or_path
    if arguments.model_type is None:
        raise InputError(f"'{name}' is a plain encoder, so give --model_type tracenet, sentibert or plain.")
    model_class = MODEL_CLASSES[arguments.model_type]
    settings = parse_overrides(arguments.config_overrides, model_class.config_class)
    settings |= {"id2label": dict(enumerate(classes.labels)), "label_values": classes.label_values}
    settings |= {"problem_type": classes.problem_type, "target_range": classes.target_range}
    if Path(name).is_file():
        return _from_vectors(options, settings, texts)
    settings = _preset(options, model_class, stored_model_type(name, arguments.model_revision)) | settings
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


def _from_vectors(options: Options, settings: Settings, texts: Sequence[str]) -> _ModelAndTokenizer:
    arguments = options.model
    kind = arguments.model_type
    path = Path(arguments.model_name_or_path)
    if kind not in ("tracenet", "sentibert") or arguments.lora_rank:
        raise InputError(f"{path} is taken for word vectors, which suit neither --model_type plain nor --lora_rank.")
    model_class = MODEL_CLASSES[kind]
    encoder, tokenizer = static_encoder(path, texts)
    settings = _preset(options, model_class, VECTORS) | settings | {"encoder_name": path.name}
    if hasattr(model_class.config_class, "mask_token_id"):
        settings["mask_token_id"] = tokenizer.mask_token_id
    return model_class._around_encoder(encoder, settings, {}).eval(), tokenizer
