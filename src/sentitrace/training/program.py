"""The training program: train, validate and predict."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transformers import HfArgumentParser, set_seed

from ..data.examples import Example, rename_labels
from ..data.sst import check_task_suits
from ..evaluation.label_matching import Judge, match_labels
from ..evaluation.scoring import check_trees_fit, explain_all, score
from ..modeling.explainer import Explainer
from ..models.adapters import save_adapter
from ..tokenization_tree.collation import TreeCollator
from ..tokenization_tree.processing_tree import TreeProcessor
from .arguments import DataArguments, ModelArguments
from .augmentation import VaryingCollator
from .corpus import gather
from .defaults import choose_defaults
from .lora import add_lora, merge_lora
from .resuming import checkpoint_to_resume
from .rows import RowMaker
from .run_arguments import RunArguments
from .sources import Source, read_sources
from .starting_model import choose_classes, is_encoder, starting_model
from .trainer import SentiTraceTrainer, validate

logger = logging.getLogger(__name__)


def _report(run: RunArguments, split: str, metrics: dict[str, Any]) -> None:
    """Print a split's metrics, and save them under the file names that Trainer uses."""
    if not run.should_save:
        return
    folder = Path(run.output_dir)
    folder.mkdir(parents=True, exist_ok=True)
    everything = folder / "all_results.json"
    earlier = json.loads(everything.read_text()) if everything.exists() else {}
    (folder / f"{split}_results.json").write_text(json.dumps(metrics, indent=2) + "\n")
    everything.write_text(json.dumps(earlier | metrics, indent=2) + "\n")
    print(json.dumps(metrics, indent=2))


def _train(
    model: Any,
    processor: TreeProcessor,
    splits: dict[str, list[Example]],
    sources: list[Source],
    arguments: ModelArguments,
    run: RunArguments,
) -> Any:
    """Train, save the best model as an ordinary checkpoint, and return it."""
    config = model.config
    masks = getattr(config, "masked_lm", False)
    if arguments.opinion_words and not masks:
        raise ValueError("--opinion_words chooses what SentiBERT masks. Add --config_overrides masked_lm=true.")
    opinion_words = arguments.opinion_words or ("sentiwordnet" if masks and arguments.preset else None)
    make_row = RowMaker(processor, config)
    make_row.check(splits["train"])
    rows = [make_row(example) for example in splits["train"]]
    collator = (
        VaryingCollator(make_row, opinion_words, run.seed) if run.augment else TreeCollator(processor, opinion_words)
    )
    if config.model_type == "sentibert":
        check_trees_fit(splits["validation"], processor, config.max_tokens)
        if not (model.span_scorer.is_trained.all() or any(example.tree for example in splits["train"])):
            logger.warning(
                "The data has no trees and the encoder has no parser, so this model will learn the label but its "
                "trees will be untrained. --model_name_or_path sentibert-roberta is the better start."
            )
    checkpoint = checkpoint_to_resume(arguments, run, splits["train"], config.labels)
    if checkpoint:
        logger.warning("Resuming from %s.", checkpoint)
    trainer = SentiTraceTrainer(
        add_lora(model, arguments.lora_rank) if arguments.lora_rank else model,
        run,
        data_collator=collator,
        train_dataset=rows,
        eval_dataset=splits["validation"],
        processing_class=processor,
        sources=sources,
    )
    metrics = trainer.train(resume_from_checkpoint=checkpoint).metrics
    trainer.save_state()
    if arguments.lora_rank:
        model, factors = merge_lora(trainer.model)
        if run.should_save and is_encoder(arguments):
            save_adapter(model, factors, Path(run.output_dir, "adapter"))
    if run.should_save:
        model.save_pretrained(run.output_dir)
        processor.save_pretrained(run.output_dir)
    _report(run, "train", metrics | {"train_examples": len(rows)})
    return model


def _predict(explainer: Explainer, examples: list[Example], judge: Judge, run: RunArguments) -> None:
    """Write one prediction for each row, in the rows' order, and score those that have labels."""
    results = explain_all(explainer, examples, run.per_device_eval_batch_size)
    folder = Path(run.output_dir)
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / "predictions.jsonl.partial"
    with partial.open("w", encoding="utf-8") as file:
        for index, result in enumerate(results):
            row = {"index": index} | {
                name: getattr(result, name) for name in ("text", "label", "score", "probabilities")
            }
            file.write(json.dumps(row) + "\n")
    partial.replace(folder / "predictions.jsonl")
    if any(example.label is not None for example in examples):
        scores = score(explainer, examples, judge, run.per_device_eval_batch_size, results)
        _report(run, "test", {f"test_{name}": value for name, value in scores.items()})


def run_training(argv: Sequence[str]) -> None:
    """Run with command-line arguments. Bad input raises ValueError or OSError before any training."""
    parser = HfArgumentParser(
        (ModelArguments, DataArguments, RunArguments),
        prog="sentitrace train",
        usage="%(prog)s [options]",
        description=__doc__,
    )
    arguments, data, run = parser.parse_args_into_dataclasses(list(argv), look_for_args_file=False)
    if not (run.do_train or run.do_eval or run.do_predict):
        raise ValueError("There is nothing to do. Give --do_train, --do_eval or --do_predict.")
    if run.push_to_hub:
        raise ValueError("--push_to_hub is not supported. Upload the output folder: hf upload REPO_ID OUTPUT_DIR.")
    set_seed(run.seed)
    corpus = gather(data, run)
    model, tokenizer = starting_model(arguments, choose_classes(corpus, data.label_order) if run.do_train else None)
    config = model.config
    check_task_suits(data.task_name, config.model_type)

    splits, judges = {}, {}
    for split, examples in corpus.splits.items():
        if run.do_train:
            splits[split], judges[split] = rename_labels(examples, config.labels), Judge(config)
        else:
            splits[split], judges[split] = match_labels(config, examples)
    sources = read_sources(data, config, run.seed)
    if run.do_train:
        splits["train"] += [example for source in sources for example in source.train]
        choose_defaults(run, arguments, data, config, len(splits["train"]))
        model = _train(model, TreeProcessor(tokenizer, config.window_size), splits, sources, arguments, run)
    if not run.should_save:
        return
    explainer = Explainer(model.to(run.device), tokenizer)
    if run.do_eval:
        scores = validate(
            explainer, splits["validation"], judges["validation"], sources, run.per_device_eval_batch_size
        )
        _report(run, "eval", {f"eval_{name}": value for name, value in scores.items()})
    if run.do_predict:
        _predict(explainer, splits["test"], judges["test"], run)
