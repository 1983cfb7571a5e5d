"""Runs a sentitrace command with the factors of its float32 products rounded to bfloat16, where the CPU has that."""

import argparse

import torch

from sentitrace import cli


def main() -> None:
    """Set the precision, and hand over."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="The command and its options.")
    command = parser.parse_args().command
    torch.backends.mkldnn.matmul.fp32_precision = "bf16"  # type: ignore[attr-defined]
    cli.main(command)


if __name__ == "__main__":
    main()
