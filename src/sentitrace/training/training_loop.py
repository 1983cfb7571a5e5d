"""The step that trains the model itself."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ..common.errors import InputError
from ..configuration.configuration_base import SentiTraceConfig
from ..corpora.examples import Example
from ..evaluation.scoring import check_pairs_fit, check_trees_fit
from ..inference.notices import UNTRAINED_TREES
from ..loading.adapters import read_lora
from ..tokenization_tree.collation import TreeCollator
from ..tokenization_tree.text_reader import TextReader
from .arguments import ModelArguments
from .augmentation import VaryingCollator
from .defaults import choose_defaults
from .freezing import frozen_encoder, frozen_in_bf16
from .heads.opinions import mark_windows, prepare_head
from .lora import add_lora, merge_lora
from .options import Options, blaming_options
from .outputs import report, save_model
from .resuming import checkpoint_to_resume
from .rows import Row, RowMaker, with_opinions
from .run_arguments import RunArguments
from .run_data import RunData
from .run_model import LoraFactors, RunModel
from .starting_model import is_encoder, starting_folder
from .trainer import SentiTraceTrainer
from .tree_supervision import parse_texts

logger = logging.getLogger(__name__)


def train_model(options: Options, start: RunModel, data: RunData) -> RunModel:
    """Train, and save and return the best model."""
    run = options.run
    config = start.model.config
    choose_defaults(options, config, len(data.train))
    opinion_words = _opinion_words(options.model, config)
    make_row = _row_maker(options, start, data.train)
    check_pairs_fit(data.validation.examples + data.test.examples, make_row.reader, config.max_tokens)
    rows = [make_row(example) for example in data.train]
    marked = [] if run.fit_opinions else data.marked
    if marked:
        prepare_head(start.model, marked)
        rows = with_opinions(rows, mark_windows(make_row.reader, marked, config.topics))
    collator = _collator(run, make_row, opinion_words)
    if config.has_trees:
        _check_trees(start, make_row.reader, data, rows)
    checkpoint = checkpoint_to_resume(options.model, run, data.train, marked, config.labels)

    rank = options.model.lora_rank
    continued = _lora_to_continue(options.model)
    with blaming_options():
        model = add_lora(start.model, rank, continued) if rank else start.model
        trainer = SentiTraceTrainer(model, run, rows=rows, collator=collator, data=data)
    with ExitStack() as stack:
        if options.model.freeze_encoder:
            stack.enter_context(frozen_encoder(start.model))
        if run.bf16:
            stack.enter_context(frozen_in_bf16(model))
        metrics = _run_trainer(trainer, run, checkpoint)

    trained = start
    if rank:
        merged, factors = merge_lora(trainer.model)
        # Factors on top of other changes to the encoder would not make the model again.
        is_adapter = bool(continued) or is_encoder(options.model)
        trained = replace(start, model=merged, lora=factors if is_adapter else {})
    elif options.model.freeze_encoder:
        trained = replace(start, lora=read_lora(starting_folder(options.model)))
    if marked and trained.model.opinion_head is not None:
        trained.model.opinion_head.record_fit(trained.model)
    save_model(run, trained)
    # A finished run that is resumed takes no step, and its figures would all be 0.
    if metrics["train_loss"] or not Path(run.output_dir, "train_results.json").exists():
        report(run, "train", metrics | {"train_examples": len(rows)})
    return trained


def _opinion_words(arguments: ModelArguments, config: SentiTraceConfig) -> str | None:
    """Where to find the words that masking prefers, if any."""
    masks_words = getattr(config, "masked_lm", False)
    if arguments.opinion_words:
        if not masks_words:
            raise InputError("--opinion_words chooses what SentiBERT masks. Add --config_overrides masked_lm=true.")
        return arguments.opinion_words
    return "sentiwordnet" if masks_words and arguments.preset else None


def _row_maker(options: Options, start: RunModel, examples: Sequence[Example]) -> RowMaker:
    make_row = RowMaker(start.processor, start.model.config)
    make_row.check(examples)
    if options.model.parser:
        if not start.model.config.has_trees:
            raise InputError("--parser gives trees to SentiBERT. This model takes none.")
        run = options.run
        make_row.parses = parse_texts(options.model.parser, examples, run.device, run.per_device_eval_batch_size)
    return make_row


def _collator(run: RunArguments, make_row: RowMaker, opinion_words: str | None) -> TreeCollator:
    if run.augment:
        return VaryingCollator(make_row, opinion_words, run.seed)
    return TreeCollator(make_row.processor, opinion_words)


def _check_trees(start: RunModel, reader: TextReader, data: RunData, rows: Sequence[Row]) -> None:
    """Refuse a validation tree that is too long, and warn if nothing will teach the parser."""
    check_trees_fit(data.validation.examples, reader, start.model.config.max_tokens)
    has_training_trees = any("node_spans" in row for row in rows)
    if UNTRAINED_TREES in start.info.notices and not has_training_trees:
        logger.warning(
            "The data has no trees and the encoder has no parser, so this model will learn the label but its "
            "trees will be untrained. --model_name_or_path sentibert-roberta is the better start."
        )


def _lora_to_continue(arguments: ModelArguments) -> LoraFactors:
    """The starting model's LoRA factors, if it is an adapter of the rank that the run trains."""
    factors = read_lora(starting_folder(arguments))
    ranks = {len(tensor) for name, tensor in factors.items() if name.endswith(".lora_A")}
    return factors if ranks == {arguments.lora_rank} else {}


def _run_trainer(trainer: SentiTraceTrainer, run: RunArguments, checkpoint: str | None) -> dict[str, float]:
    """Train from the start or from a checkpoint, and leave the best weights in the trainer's model."""
    if checkpoint:
        logger.warning("Resuming from %s.", checkpoint)
    metrics = trainer.train(resume_from_checkpoint=checkpoint).metrics
    if run.average_checkpoints:
        trainer.try_average()
    trainer.save_state()
    return metrics
