"""The command line. Each command imports what it needs when it runs, so that --help answers at once."""

import gc
import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
import wrapt

from .. import __version__
from ..common.errors import InputError
from ..corpora import TASK_HELP
from ..extras import require
from ..loading import DEFAULT_MODEL
from .console import clear_errors, printable
from .options import (
    MODEL_HELP,
    AspectOption,
    Backend,
    BackendOption,
    BatchSizeOption,
    DeviceOption,
    EncodingOption,
    Engine,
    GroupByOption,
    HeaderOption,
    ModelArgument,
    OpinionsOption,
    PairColumnOption,
    RevisionOption,
    SheetOption,
    ThemesOption,
)

if TYPE_CHECKING:
    from ..inference.explainer import Explainer

# `explain` prints its results after this many batches of texts.
_BATCHES_AT_ONCE = 32

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _quieten() -> None:
    """Hide transformers' bars for reading and writing weights, but not the Hub's for a download."""
    from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
    from transformers.utils import logging

    shows_downloads = not are_progress_bars_disabled()
    logging.disable_progress_bar()
    if shows_downloads:
        enable_progress_bars()


def _load(model: str, device: str | None, backend: Backend, revision: str | None, batch_size: int) -> "Explainer":
    from ..loading.choice import ModelChoice

    # The onnx backend imports transformers only if it has a model to convert.
    wrapt.register_post_import_hook(lambda _: _quieten(), "transformers")
    return ModelChoice(model, device, backend.value, revision).load(batch_size)


def _print_written(paths: Sequence[Path], summary: str) -> None:
    *others, last = map(str, paths)
    written = f"{', '.join(others)} and {last}" if others else last
    print(printable(f"Wrote {written}: {summary}."))


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """The sentiment of a text, and the reasons."""


def _texts(arguments: Sequence[str]) -> Iterator[str]:
    from ..tables.decoding import read_stdin_lines

    for argument in arguments:
        if argument == "-":
            yield from read_stdin_lines()
        else:
            yield argument


@app.command()
def explain(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help='The texts. "-" reads one a line from stdin.')],
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = DEFAULT_MODEL,
    aspects: AspectOption = None,
    pair: Annotated[str | None, typer.Option(metavar="TEXT", help="A second text, for a model of pairs.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Measure effects by leaving out each word; slower.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object a line.")] = False,
    device: DeviceOption = None,
    backend: BackendOption = Backend.TORCH,
    batch_size: BatchSizeOption = 32,
    revision: RevisionOption = None,
) -> None:
    """Show each text's label, its opinions, the words that moved it, and its phrase tree or key words."""
    from .terminal_drawing import draw

    inputs = [{"text": text, "text_pair": pair} for text in _texts(texts)]
    explainer = _load(model, device, backend, revision, batch_size)
    step = _BATCHES_AT_ONCE * batch_size
    for start in range(0, len(inputs), step):
        for result in explainer(inputs[start : start + step], aspects, exact=exact):
            if as_json:
                print(json.dumps(result.to_dict()))
            else:
                draw(result)


@app.command()
def predict(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help='CSV, TSV, Excel, JSON, JSON Lines, Parquet or lines: one, several or a folder. "-" reads stdin.',
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv, .tsv, .xlsx, .jsonl or .parquet file.")],
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = DEFAULT_MODEL,
    text_columns: Annotated[
        list[str] | None,
        typer.Option("--text-column", metavar="COLUMN", help="The text's column, if it is not plain; repeatable."),
    ] = None,
    pair_column: PairColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    header: HeaderOption = None,
    aspects: AspectOption = None,
    report: Annotated[Path | None, typer.Option(metavar="PAGE.html", help="Also write a report.")] = None,
    group_by: GroupByOption = None,
    opinions: OpinionsOption = None,
    themes: ThemesOption = None,
    engine: Annotated[Engine, typer.Option(help="What shares out the rows.")] = Engine.LOCAL,
    ray_address: Annotated[
        str | None, typer.Option(help="A Ray cluster's HOST:PORT, or auto. By default, a local Ray.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Ray's workers. By default, one a GPU or core.")] = None,
    device: DeviceOption = None,
    backend: BackendOption = Backend.TORCH,
    batch_size: BatchSizeOption = 32,
    revision: RevisionOption = None,
) -> None:
    """Score every row of a file. Run the same command again to go on after an interruption."""
    if engine is Engine.LOCAL and (ray_address or workers):
        raise InputError("--ray-address and --workers go with --engine ray.")
    from ..prediction.job import PredictionJob

    job = PredictionJob(
        files,
        output,
        text_columns,
        aspects or [],
        report,
        group_by or [],
        opinions,
        themes,
        sheet=sheet,
        model_name=model,
        encoding=encoding,
        has_header=header,
        pair_column=pair_column,
    )
    if engine is Engine.RAY:
        from ..loading.choice import ModelChoice
        from ..prediction.ray_engine import RayEngine

        choice = ModelChoice(model, device, backend.value, revision)
        address = ray_address or os.environ.get("RAY_ADDRESS") or None
        on_ray = RayEngine(choice, batch_size, address, workers)
        # Loading it here too finds any fault before Ray starts, and fills the caches that local workers read.
        summary = job.run(_load(model, "cpu", backend, revision, batch_size), on_ray)
    else:
        from ..loading.choice import find_device

        explainer = _load(model, device, backend, revision, batch_size)
        summary = job.run(explainer, advises_onnx=backend is Backend.TORCH and find_device(device).type == "cpu")
    _print_written(job.destinations, summary)


@app.command()
def report(
    scored: Annotated[Path, typer.Argument(help="The JSON Lines or Parquet that `predict` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="PAGE.html", help="The page to write.")],
    opinions: OpinionsOption = None,
    group_by: GroupByOption = None,
    themes: ThemesOption = None,
) -> None:
    """Make the report from a scored file, with other groups or themes, without scoring it again."""
    from ..prediction.report_job import ReportJob

    job = ReportJob(scored, output, opinions, group_by or [], themes)
    _print_written(job.destinations, job.run())


@app.command()
def demo(
    model: Annotated[str, typer.Option(help="The model to offer first, beside the shipped ones.")] = DEFAULT_MODEL,
    host: Annotated[str, typer.Option(help="The address to listen on. The page has no login.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default, the first free from 7860.")] = None,
    device: DeviceOption = None,
    backend: BackendOption = Backend.TORCH,
    batch_size: BatchSizeOption = 32,
    revision: RevisionOption = None,
) -> None:
    """Open a page on which to type a text or drop a file."""
    require("demo")
    from ..loading.models import SHIPPED, stored_model_type
    from .demo import serve

    def load(name: str) -> "Explainer":
        return _load(name, device, backend, revision if name == model else None, batch_size)

    # A wrong name is refused here, before the page opens.
    stored_model_type(model, revision)
    models = list(dict.fromkeys([model, *SHIPPED]))
    serve(models, load, host, port)


@app.command()
def serve(
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = DEFAULT_MODEL,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    device: DeviceOption = None,
    backend: BackendOption = Backend.TORCH,
    batch_size: BatchSizeOption = 32,
    revision: RevisionOption = None,
) -> None:
    """Answer HTTP requests. If SENTITRACE_TOKEN is set, they must carry it as a bearer token."""
    require("serve")
    from . import server

    server.serve(lambda: _load(model, device, backend, revision, batch_size), host, port)


@app.command()
def evaluate(
    model: ModelArgument,
    task: Annotated[str | None, typer.Option(help=TASK_HELP)] = None,
    data_dir: Annotated[Path | None, typer.Option(help="The task's folder. Without it, it is downloaded.")] = None,
    split: Annotated[str | None, typer.Option(help="The task's train, dev or test split. By default, test.")] = None,
    file: Annotated[Path | None, typer.Option(help="A labelled table, or a Penn tree file.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The file's text column.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The file's label column.")] = None,
    pair_column: PairColumnOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    header: HeaderOption = None,
    analysis: Annotated[bool, typer.Option("--analysis", help="Also bin phrases by difficulty and negation.")] = False,
    attacks: Annotated[bool, typer.Option("--attacks", help="Also score under TraceNet's eight attacks.")] = False,
    against: Annotated[str | None, typer.Option(metavar="MODEL", help="A model to compare with, by t-test.")] = None,
    draws: Annotated[int, typer.Option(min=1, help="How often each random attack is drawn.")] = 10,
    vectors: Annotated[Path | None, typer.Option(help="Word vectors for --attacks. By default, NLTK's sample.")] = None,
    sentiwordnet: Annotated[Path | None, typer.Option(help="SentiWordNet for --attacks. By default, NLTK's.")] = None,
    explanations: Annotated[
        bool, typer.Option("--explanations", help="Also compare ways to rank words. It needs no labels.")
    ] = False,
    opinions: Annotated[
        bool, typer.Option("--opinions", help="Score the opinions in a --file of marked texts.")
    ] = False,
    max_explained: Annotated[int, typer.Option(min=1, help="How many texts --explanations samples.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object, with fractions.")] = False,
    device: DeviceOption = None,
    backend: BackendOption = Backend.TORCH,
    batch_size: BatchSizeOption = 32,
    revision: RevisionOption = None,
) -> None:
    """Measure a model, ours or any transformers classifier, on a task or on a labelled file."""
    from ..evaluation.job import EvaluationJob
    from ..evaluation.printing import print_scores
    from ..loading.choice import ModelChoice
    from ..tables.columns import Columns

    job = EvaluationJob(
        task,
        data_dir,
        split,
        file,
        Columns(text_column, label_column, sheet, encoding, header, pair=pair_column),
        analysis=analysis,
        attacks=attacks,
        against=against,
        draws=draws,
        vectors=vectors,
        sentiwordnet=sentiwordnet,
        explanations=explanations,
        max_explained=max_explained,
        opinions=opinions,
    )
    _quieten()
    scores = job.run(ModelChoice(model, device, backend.value, revision), batch_size)
    if as_json:
        print(json.dumps(scores))
    else:
        print_scores(scores)


def _check_space_or_onnx(space: bool, onnx: bool) -> None:
    if space and onnx:
        raise InputError("A Space runs on torch, so --onnx does not go with --space.")


@app.command()
def export(
    model: ModelArgument,
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    space: Annotated[bool, typer.Option("--space", help="Write the demo as a Space, with this model first.")] = False,
    onnx: Annotated[bool, typer.Option("--onnx", help="Include the graphs that --backend onnx runs.")] = False,
    revision: RevisionOption = None,
) -> None:
    """Write a model as a complete Hub repository, which loads without sentitrace."""
    _check_space_or_onnx(space, onnx)
    from ..hub.exporting import export_model
    from ..hub.space import export_space

    _quieten()
    if space:
        export_space(model, directory, revision)
    else:
        export_model(model, directory, revision, with_onnx=onnx)
    print(f"Wrote {printable(str(directory))}")
    if space and (directory / "model").exists():
        print("It holds the model's weights, which `hf upload` makes public. `sentitrace push --space` does not.")


@app.command()
def push(
    model: ModelArgument,
    repo_id: Annotated[str, typer.Argument(help="The repository, as in org/name.")],
    public: Annotated[bool, typer.Option("--public", help="Let anyone see it. By default it is private.")] = False,
    space: Annotated[bool, typer.Option("--space", help="Push the demo as a Space, with this model first.")] = False,
    onnx: Annotated[bool, typer.Option("--onnx", help="Include the graphs that --backend onnx runs.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the files, and upload nothing.")] = False,
    revision: RevisionOption = None,
) -> None:
    """Upload what `export` writes to the Hub, in one commit."""
    _check_space_or_onnx(space, onnx)
    from ..hub.pushing import Upload

    _quieten()
    summary = Upload(repo_id, public, is_space=space).push(model, revision, dry_run=dry_run, with_onnx=onnx)
    print(*map(printable, summary.splitlines()), sep="\n")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []})
def train(context: typer.Context) -> None:
    """Train a model. `sentitrace train --help` lists the options."""
    from ..training.command_line import plain_flags
    from ..training.help_text import short_help

    if not context.args or "-h" in context.args or "--help" in context.args:
        print(short_help("sentitrace train"))
        return
    flags = plain_flags(context.args)
    from ..training.program import run_training

    _quieten()
    run_training(["--help"] if "--help_all" in flags else flags)


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command line."""
    if hasattr(sys.stdout, "reconfigure"):
        # A terminal that cannot show a character gets its escape, not a traceback.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Importing transformers makes a million lasting objects. Searching them so often for garbage takes a fifth longer.
    gc.set_threshold(100_000)
    with clear_errors():
        app(args=argv, prog_name="sentitrace")
