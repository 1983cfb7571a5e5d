"""A stock classifier as ONNX Runtime's own tools make it fast: exported, and then `quantize_dynamic`."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import constants
from tokenizers import Tokenizer

from sentitrace.loading.onnx.session import thread_count

_GRAPH, _TOKENIZER = "model_int8.onnx", "tokenizer.json"
_INPUTS = ("input_ids", "attention_mask")


def _export(name: str, folder: Path) -> None:
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(name, attn_implementation="eager").eval()
    tokenizer = AutoTokenizer.from_pretrained(name)
    example = tokenizer(
        ["It is not a bad one.", "No."], padding=True, truncation=True, max_length=512, return_tensors="pt"
    )
    program = torch.onnx.export(
        model,
        (),
        kwargs={argument: example[argument] for argument in _INPUTS},
        input_names=_INPUTS,
        dynamic_shapes={argument: {0: "batch", 1: "tokens"} for argument in _INPUTS},
        verbose=False,
    )
    assert program is not None
    graph = program.model_proto
    # The quantiser infers the shapes again, and stops at any that the exporter wrote another way.
    graph.graph.ClearField("value_info")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        onnx.save(graph, Path(scratch, "exact.onnx"))
        quantize_dynamic(Path(scratch, "exact.onnx"), draft / _GRAPH)
        # It keeps the padding and the truncation of its last call.
        tokenizer.backend_tokenizer.save(str(draft / _TOKENIZER))
        draft.replace(folder)


@cache
def _load(name: str) -> tuple[onnxruntime.InferenceSession, Tokenizer]:
    folder = Path(constants.HF_ASSETS_CACHE, "sentitrace", "benchmarks", name.replace("/", "--"))
    if not folder.exists():
        _export(name, folder)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    # Or its idle threads would take a core from the next contestant.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(folder / _GRAPH, options, providers=["CPUExecutionProvider"])
    return session, Tokenizer.from_file(str(folder / _TOKENIZER))


def stock_int8(name: str, batch_size: int = 32) -> Callable[[list[str]], list[float]]:
    """The label alone, with no pipeline around it. It cuts a text at 512 tokens."""
    session, tokenizer = _load(name)

    def polarities(texts: list[str]) -> list[float]:
        found = []
        for start in range(0, len(texts), batch_size):
            encoded = tokenizer.encode_batch(texts[start : start + batch_size])
            ids, masks = np.array([one.ids for one in encoded]), np.array([one.attention_mask for one in encoded])
            (logits,) = session.run(None, dict(zip(_INPUTS, (ids, masks), strict=True)))
            found += np.tanh((logits[:, 1] - logits[:, 0]) / 2).tolist()
        return found

    return polarities
