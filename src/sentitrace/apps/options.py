"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Backend(StrEnum):
    """What runs the model."""

    TORCH = "torch"
    ONNX = "onnx"


class Engine(StrEnum):
    """What shares out the rows."""

    LOCAL = "local"
    RAY = "ray"


MODEL_HELP = (
    "A shipped name (sentibert-roberta, tracenet-roberta, sentibert-mini, sentibert-multilingual), a folder or a "
    "Hub id."
)
ModelArgument = Annotated[str, typer.Argument(help=MODEL_HELP)]
AspectOption = Annotated[
    list[str] | None, typer.Option("--aspect", metavar="TERM", help="A thing to report the sentiment of; repeatable.")
]
DeviceOption = Annotated[str | None, typer.Option(help="Such as cpu or cuda:0. By default, a GPU if there is one.")]
BackendOption = Annotated[Backend, typer.Option(help="What runs the model. onnx is faster on a CPU, in int8.")]
BatchSizeOption = Annotated[int, typer.Option(min=1, help="The most windows that the encoder reads at once.")]
GroupByOption = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="A column to compare in the report; repeatable. By default, likely ones."),
]
OpinionsOption = Annotated[
    Path | None, typer.Option(metavar="TABLE", help="Also write a table with a row for each opinion.")
]
ThemesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A TOML file that names, merges or hides themes.")
]
PairColumnOption = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of second texts, for a model of pairs.")
]
SheetOption = Annotated[str | None, typer.Option(help="A workbook's sheet. By default, the one with the prose.")]
EncodingOption = Annotated[str | None, typer.Option(help="Such as utf-8 or cp1250. By default, it is detected.")]
HeaderOption = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether the first row names the columns, if not plain.")
]
RevisionOption = Annotated[str | None, typer.Option(help="The branch, tag or commit of a Hub model.")]
