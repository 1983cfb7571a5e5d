"""The arguments that the benchmarks have in common."""

from argparse import ArgumentParser
from pathlib import Path

PASSES_OPTIONS_ON = "Other options, such as --bf16, go to the training."


def add_model(parser: ArgumentParser) -> None:
    """Add the model to measure."""
    parser.add_argument("model", help="A shipped name, a folder or a Hub id.")


def add_data(parser: ArgumentParser) -> None:
    """Add the folder of data."""
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
