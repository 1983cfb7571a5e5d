"""The training program, as a list of steps."""

from collections.abc import Sequence
from pathlib import Path

from transformers import set_seed

from ..common.errors import InputError
from ..corpora.examples import Corpus
from ..evaluation.scoring import explain_all, report_classes, score
from ..hub.pushing import Upload
from .corpus import gather
from .head_fitting import check_head_data, fit_heads, prepare_untrained
from .hub_settings import hub_settings
from .options import Options, blaming_options, parse_options
from .outputs import report, save_classes, with_prefix
from .predictions import save_predictions
from .refitting import plan_refitting
from .run_arguments import RunArguments
from .run_card import write_run_card
from .run_data import RunData, prepare_data
from .run_model import RunModel
from .starting_model import remove_outdated_heads, starting_model
from .teaching import Lessons, Teacher
from .trainer import validate
from .training_loop import train_model


def run_training(argv: Sequence[str]) -> None:
    """Run with command-line arguments. Bad input raises InputError or OSError before any training."""
    options = parse_options(argv)
    with hub_settings(options.script):
        _run(options)


def _run(options: Options) -> None:
    run = options.run
    upload = _take_upload(run)
    with blaming_options():
        set_seed(run.seed)

    current, data = _prepare(options)
    check_head_data(run, current, data)
    data = plan_refitting(options, current, data)
    remove_outdated_heads(options, current, learns_opinions=bool(data.marked or data.own_opinions))
    if upload is not None and run.should_save:
        upload.create()

    if run.do_train:
        current = train_model(options, current, data)
    elif run.fits_heads:
        current = prepare_untrained(options, current)
    # With several processes, the main one does the rest alone.
    if not run.should_save:
        return
    current.model.to(run.device).eval()

    fit_heads(run, current, data)
    if run.do_eval:
        _validate(run, current, data)
    if run.do_predict:
        _predict(options, current, data)
    if run.do_train:
        write_run_card(options, current)
    if upload is not None:
        print(upload.push(run.output_dir))


def _prepare(options: Options) -> tuple[RunModel, RunData]:
    """The starting model and the data. A teacher is slow, so it is asked as late as it can be."""
    teacher = Teacher(options) if options.data.teacher else None
    lessons = Lessons()
    taught = None
    if teacher is not None and options.data.is_only_taught:
        lessons = teacher.teach(teacher.explainer.info)
        taught = Corpus({"train": lessons.examples}, teacher.explainer.info.labels)
    corpus = gather(options, taught)
    current = starting_model(options, corpus)
    data = prepare_data(options, corpus, current.info)
    if teacher is None:
        return current, data
    if taught is None:
        return current, data.with_lessons(teacher.teach(current.info))
    return current, data.with_lessons(Lessons(marked=lessons.marked))


def _take_upload(run: RunArguments) -> Upload | None:
    """Take --push_to_hub from Trainer, which would upload each checkpoint, and check it before any training."""
    if not run.push_to_hub:
        return None
    if not run.changes_model or run.hub_revision:
        raise InputError(
            "--push_to_hub uploads what --do_train, --fit_effects or --fit_opinions makes, to the main branch."
        )
    run.push_to_hub = False
    repo_id = run.hub_model_id or Path(run.output_dir).resolve().name
    upload = Upload(repo_id, is_public=run.hub_private_repo is False, token=run.hub_token)
    upload.check()
    return upload


def _validate(run: RunArguments, current: RunModel, data: RunData) -> None:
    explainer = current.explainer(run.per_device_eval_batch_size)
    examples, matcher = data.validation.examples, data.validation.matcher
    results = explain_all(explainer, examples)
    report(run, "eval", with_prefix("eval", validate(explainer, examples, matcher, data.sources, results)))
    save_classes(run, "eval", report_classes(examples, results, matcher))


def _predict(options: Options, current: RunModel, data: RunData) -> None:
    run = options.run
    explainer = current.explainer(run.per_device_eval_batch_size)
    results = explain_all(explainer, data.test.examples)
    save_predictions(options, explainer.info, data.test.examples, results)
    if any(example.label is not None for example in data.test.examples):
        scores = score(explainer, data.test.examples, data.test.matcher, results)
        report(run, "test", with_prefix("test", scores))
        save_classes(run, "test", report_classes(data.test.examples, results, data.test.matcher))
