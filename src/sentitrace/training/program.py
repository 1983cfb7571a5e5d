"""The training program: train, fit word effects, validate and predict."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import HfArgumentParser, set_seed

from ..common.errors import InputError
from ..corpora.examples import Example, rename_labels
from ..corpora.tasks import check_task_suits, task_measure
from ..evaluation.label_matching import Judge, match_labels
from ..evaluation.scoring import check_trees_fit, explain_all, score
from ..hub.pushing import Upload
from ..inference.explainer import Explainer
from ..loading.adapters import ADAPTER_FILE, read_lora
from ..loading.models import SHIPPED
from ..tokenization_tree.collation import TreeCollator
from ..tokenization_tree.processing_tree import TreeProcessor
from .arguments import DataArguments, ModelArguments
from .augmentation import VaryingCollator
from .corpus import gather
from .defaults import choose_defaults
from .heads.effects import fit_heads, measure_deletions, sample_windows
from .lora import add_lora, merge_lora
from .outputs import report, save_model, save_predictions
from .resuming import checkpoint_to_resume
from .rows import RowMaker
from .run_arguments import RunArguments
from .run_card import write_run_card
from .sources import Source, read_sources
from .starting_model import choose_classes, is_encoder, starting_model
from .trainer import SentiTraceTrainer, validate
from .tree_supervision import parse_texts, thin_labels

logger = logging.getLogger(__name__)


def _lora_to_continue(arguments: ModelArguments) -> dict[str, torch.Tensor]:
    """The starting model's LoRA factors, if it is an adapter of the rank that the run trains."""
    factors = read_lora(Path(SHIPPED.get(arguments.model_name_or_path, arguments.model_name_or_path)))
    ranks = {len(tensor) for name, tensor in factors.items() if name.endswith(".lora_A")}
    return factors if ranks == {arguments.lora_rank} else {}


def _train(
    model: Any,
    processor: TreeProcessor,
    splits: dict[str, list[Example]],
    judge: Judge,
    sources: list[Source],
    arguments: ModelArguments,
    run: RunArguments,
) -> tuple[Any, dict[str, torch.Tensor]]:
    """Train and save. Returns the best model and, if they make it from a plain encoder, its LoRA factors."""
    config = model.config
    masks = getattr(config, "masked_lm", False)
    if arguments.opinion_words and not masks:
        raise InputError("--opinion_words chooses what SentiBERT masks. Add --config_overrides masked_lm=true.")
    opinion_words = arguments.opinion_words or ("sentiwordnet" if masks and arguments.preset else None)
    make_row = RowMaker(processor, config)
    make_row.check(splits["train"])
    if arguments.parser:
        if config.model_type != "sentibert":
            raise InputError("--parser gives trees to SentiBERT. This model takes none.")
        make_row.parses = parse_texts(arguments.parser, splits["train"], run.device, run.per_device_eval_batch_size)
    rows = [make_row(example) for example in splits["train"]]
    collator = (
        VaryingCollator(make_row, opinion_words, run.seed) if run.augment else TreeCollator(processor, opinion_words)
    )
    if config.model_type == "sentibert":
        check_trees_fit(splits["validation"], processor, config.max_tokens)
        if not (model.span_scorer.is_trained.all() or any("node_spans" in row for row in rows)):
            logger.warning(
                "The data has no trees and the encoder has no parser, so this model will learn the label but its "
                "trees will be untrained. --model_name_or_path sentibert-roberta is the better start."
            )
    checkpoint = checkpoint_to_resume(arguments, run, splits["train"], config.labels)
    if checkpoint:
        logger.warning("Resuming from %s.", checkpoint)
    continued = _lora_to_continue(arguments)
    trainer = SentiTraceTrainer(
        add_lora(model, arguments.lora_rank, continued) if arguments.lora_rank else model,
        run,
        data_collator=collator,
        train_dataset=rows,
        eval_dataset=splits["validation"],
        processing_class=processor,
        judge=judge,
        sources=sources,
    )
    metrics = trainer.train(resume_from_checkpoint=checkpoint).metrics
    if run.average_checkpoints:
        trainer.try_average()
    trainer.save_state()
    model, factors = merge_lora(trainer.model) if arguments.lora_rank else (model, {})
    factors = factors if continued or is_encoder(arguments) else {}
    save_model(run, model, processor, factors)
    # A finished run that is resumed takes no step, and its figures would all be 0.
    if metrics["train_loss"] or not Path(run.output_dir, "train_results.json").exists():
        report(run, "train", metrics | {"train_examples": len(rows)})
    return model, factors


def _lora_to_keep(arguments: ModelArguments, run: RunArguments) -> dict[str, torch.Tensor]:
    """For a run that only fits effects: check that it overwrites no other model, and find the model's LoRA factors."""
    source, out = Path(SHIPPED.get(arguments.model_name_or_path, arguments.model_name_or_path)), Path(run.output_dir)
    is_in_place = source.resolve() in (out.resolve(), out.resolve() / "adapter") and not (out / ADAPTER_FILE).exists()
    if (out / "config.json").exists() and not is_in_place:
        raise FileExistsError(f"{out} already holds a model. Choose another --output_dir.")
    return read_lora(out / "adapter" if is_in_place else source)


def _take_upload(run: RunArguments) -> Upload | None:
    """Take --push_to_hub from Trainer, which would upload each checkpoint, and check it before any training."""
    if not run.push_to_hub:
        return None
    if not (run.do_train or run.fit_effects) or run.hub_revision:
        raise InputError("--push_to_hub uploads what --do_train or --fit_effects makes, to the main branch.")
    run.push_to_hub = False
    upload = Upload(
        run.hub_model_id or Path(run.output_dir).resolve().name, run.hub_private_repo is False, run.hub_token
    )
    upload.check()
    return upload


def run_training(argv: Sequence[str]) -> None:
    """Run with command-line arguments. Bad input raises ValueError or OSError before any training."""
    parser = HfArgumentParser(
        (ModelArguments, DataArguments, RunArguments),
        prog="sentitrace train",
        usage="%(prog)s [options]",
        description=__doc__,
    )
    arguments, data, run = parser.parse_args_into_dataclasses(list(argv), look_for_args_file=False)
    if not (run.do_train or run.fit_effects or run.do_eval or run.do_predict):
        raise InputError("There is nothing to do. Give --do_train, --fit_effects, --do_eval or --do_predict.")
    upload = _take_upload(run)
    set_seed(run.seed)
    corpus = gather(data, run)
    classes = choose_classes(corpus, data.label_order) if run.do_train else None
    model, tokenizer = starting_model(arguments, classes, [row.text for row in corpus.splits.get("train", [])])
    config = model.config
    check_task_suits(data.task_name, config.model_type)

    splits, judges = {}, {}
    for split, examples in corpus.splits.items():
        if run.do_train:
            splits[split], judge = rename_labels(examples, config.labels), Judge(config)
        else:
            splits[split], judge = match_labels(config, examples)
        judges[split] = replace(judge, measure=task_measure(data.task_name))
    sources = read_sources(data, config, run.seed)
    splits["train"] = [*splits.get("train", []), *(example for source in sources for example in source.train)]
    if data.phrase_label_share < 1:
        splits["train"] = thin_labels(splits["train"], data.phrase_label_share, run.seed)
    processor, batch_size = TreeProcessor(tokenizer, config.window_size), run.per_device_eval_batch_size
    if run.fit_effects:
        texts = [example.text for example in splits["train"]]
        windows = sample_windows(Explainer(model, tokenizer), texts, run.seed)
    if run.do_train:
        choose_defaults(run, arguments, data, config, len(splits["train"]))
        model, lora = _train(model, processor, splits, judges["validation"], sources, arguments, run)
    elif run.fit_effects:
        lora = _lora_to_keep(arguments, run)
    if not run.should_save:
        return
    explainer = Explainer(model.to(run.device), tokenizer)
    if run.fit_effects:
        with torch.autocast(run.device.type, torch.bfloat16, enabled=run.bf16):
            measure_deletions(explainer, windows, batch_size, run.seed)
        metrics = fit_heads(model, [window for _, window in windows], run.seed)
        save_model(run, model, processor, lora)
        report(run, "effects", metrics)
    if run.do_eval:
        scores = validate(explainer, splits["validation"], judges["validation"], sources, batch_size)
        report(run, "eval", {f"eval_{name}": value for name, value in scores.items()})
    if run.do_predict:
        results = explain_all(explainer, splits["test"], batch_size)
        save_predictions(run, results)
        if any(example.label is not None for example in splits["test"]):
            scores = score(explainer, splits["test"], judges["test"], batch_size, results)
            report(run, "test", {f"test_{name}": value for name, value in scores.items()})
    if run.do_train:
        write_run_card(explainer, data, run, argv)
    if upload:
        print(upload.push(run.output_dir))
