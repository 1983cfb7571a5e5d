"""Loads a model whose encoder runs in bfloat16, which is faster on processors that have it."""

from argparse import ArgumentParser

import torch

import sentitrace
from sentitrace.inference.explainer import Explainer


def add_precision(parser: ArgumentParser) -> None:
    """Add --bf16."""
    parser.add_argument("--bf16", action="store_true", help="Run the encoder under autocast.")


def load_explainer(name: str, bf16: bool) -> Explainer:
    """Without `bf16`, the encoder runs in full precision, even on CUDA."""
    analyzer = sentitrace.load(name)
    encoder = analyzer.model.encoder
    autocast = torch.autocast(analyzer.model.device.type, torch.bfloat16, enabled=bf16)
    encoder.forward = autocast(encoder.forward)
    # Autocast forgets its rounded weights on leaving its outermost context, which would be after every batch.
    torch.autocast_increment_nesting()
    return analyzer._explainer()
