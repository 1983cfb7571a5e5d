"""Finds a model's int8 graph, beside the model or in the cache, or else makes it."""

import logging
from pathlib import Path

import onnxruntime
import torch
import xxhash
from filelock import FileLock
from huggingface_hub import cached_assets_path
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from ...modeling.modeling_base import SentiTracePreTrainedModel
from ...tokenization_tree.processing_tree import TreeProcessor
from .session import OnnxBackend, open_session

logger = logging.getLogger(__name__)

# Raise it when the graph changes. A stored graph of another version is then made again from the weights.
_GRAPH_VERSION = 1
_DIGEST_KEY = "sentitrace_encoder"
_SAMPLE = (
    "The parcel came on Tuesday, two days late, and the box was badly dented. Still, the kettle works well and I like "
    "its colour! Would I order again? Maybe not; it costs $45. What a dull, overlong film, though its two leads "
    "aren't bad. Superb staff and a lovely room :) The meeting was moved to the third floor."
)


def _digest(encoder: PreTrainedModel) -> str:
    digest = xxhash.xxh3_128(f"{_GRAPH_VERSION} {encoder.config.model_type}".encode())
    for name, tensor in sorted(encoder.named_parameters()):
        digest.update(name.encode())
        digest.update(tensor.detach().float().contiguous().numpy().data)
    return digest.hexdigest()


@torch.no_grad()
def write_graph(model: SentiTracePreTrainedModel, tokenizer: PreTrainedTokenizerBase, path: Path) -> None:
    """Convert a model's encoder, which stays as it is."""
    from .quantizing import quantize
    from .tracing import trace_encoder

    processor = TreeProcessor(tokenizer, model.config.window_size)
    window = processor(_SAMPLE, return_tensors="pt")
    sample = {name: tensor[:, 0] if window.input_ids.dim() == 3 else tensor for name, tensor in window.items()}
    length = int(sample["attention_mask"].sum())
    graph = trace_encoder(model, processor(["It is not a bad one.", "No."], return_tensors="pt"))
    quantize(graph, {name: tensor[:, :length].numpy() for name, tensor in sample.items()})
    graph.metadata_props.add(key=_DIGEST_KEY, value=_digest(model.encoder))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    try:
        draft.write_bytes(graph.SerializeToString())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _open(path: Path | None, digest: str) -> onnxruntime.InferenceSession | None:
    """The graph at `path`, unless it is missing, damaged or made from other weights."""
    if path is None or not path.is_file():
        return None
    try:
        session = open_session(path)
    except Exception:  # ONNX Runtime's errors have no narrower base.
        return None
    stored_digest = session.get_modelmeta().custom_metadata_map.get(_DIGEST_KEY)
    return session if stored_digest == digest else None


def _from_cache(
    model: SentiTracePreTrainedModel, tokenizer: PreTrainedTokenizerBase, digest: str
) -> onnxruntime.InferenceSession:
    path = cached_assets_path("sentitrace", "onnx") / f"{digest}.onnx"
    if session := _open(path, digest):
        return session
    with FileLock(path.with_suffix(".lock")):
        # Another process may have made it meanwhile.
        if session := _open(path, digest):
            return session
        logger.warning("Converting the encoder to int8, once. It is kept in %s.", path.parent)
        write_graph(model, tokenizer, path)
    return open_session(path)


def open_backend(
    model: SentiTracePreTrainedModel, tokenizer: PreTrainedTokenizerBase, stored: Path | None
) -> OnnxBackend:
    """The backend for a model's int8 graph. `stored` is the graph that came with the model, if any."""
    digest = _digest(model.float().encoder)
    session = _open(stored, digest) or _from_cache(model, tokenizer, digest)
    return OnnxBackend(model, session, digest)
