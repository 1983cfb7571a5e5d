"""Loads a model whose encoder runs in bfloat16, which is faster on processors that have it."""

import torch

import sentitrace


def load_analyzer(name: str, bf16: bool) -> sentitrace.Analyzer:
    """Without `bf16`, the encoder runs in full precision, even on CUDA."""
    analyzer = sentitrace.load(name)
    encoder = analyzer.model.encoder
    autocast = torch.autocast(analyzer.model.device.type, torch.bfloat16, enabled=bf16)
    encoder.forward = autocast(encoder.forward)
    return analyzer
