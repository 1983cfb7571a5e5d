"""The form in which models ship: a config, a LoRA adapter and the layers above the encoder, in half precision.

`adapter.safetensors` holds `<layer>.lora_A` and `<layer>.lora_B` for each adapted layer of the encoder, scaled so
that its weight changes by exactly B·A, and every tensor outside the encoder under its usual name.
"""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerBase

from ..common.errors import InputError
from ..modeling.modeling_base import SentiTracePreTrainedModel
from ..modeling.pretrained_encoder import load_encoder
from .offline import is_cached_and_unreachable
from .places import ADAPTER_FILE
from .stored_tokenizer import load_tokenizer


def save_adapter(model: SentiTracePreTrainedModel, lora: Mapping[str, torch.Tensor], folder: Path) -> None:
    """Write `model`, which is its base encoder changed by the `lora` factors, as an adapter."""
    folder.mkdir(parents=True, exist_ok=True)
    heads = {name: tensor for name, tensor in model.state_dict().items() if not name.startswith("encoder.")}
    save_file(
        {name: tensor.cpu().half().contiguous() for name, tensor in {**heads, **lora}.items()}, folder / ADAPTER_FILE
    )
    model.config.to_json_file(folder / "config.json")


def read_lora(folder: Path) -> dict[str, torch.Tensor]:
    """The LoRA factors of the adapter in `folder`; none if there is no adapter."""
    tensors = load_file(folder / ADAPTER_FILE) if (folder / ADAPTER_FILE).is_file() else {}
    return {name: tensor for name, tensor in tensors.items() if name.startswith("encoder.")}


def load_adapter(
    model_class: type[SentiTracePreTrainedModel], folder: Path
) -> tuple[SentiTracePreTrainedModel, PreTrainedTokenizerBase]:
    """Fetch an adapter's base encoder and merge the two. Returns an ordinary model and its tokenizer."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    base, revision = config.encoder_name, config.encoder_revision
    is_offline = is_cached_and_unreachable(base, revision)
    encoder = load_encoder(AutoModel, base, revision=revision, local_files_only=is_offline)
    tokenizer = load_tokenizer(base, revision, is_offline)
    config.text_config = encoder.config
    model = model_class(config, encoder)

    tensors = {name: tensor.float() for name, tensor in load_file(folder / ADAPTER_FILE).items()}
    with torch.no_grad():
        for layer in [name.removesuffix(".lora_A") for name in tensors if name.endswith(".lora_A")]:
            model.get_submodule(layer).weight.addmm_(tensors.pop(f"{layer}.lora_B"), tensors.pop(f"{layer}.lora_A"))
    missing, unexpected = model.load_state_dict(tensors, strict=False)
    if wrong := [name for name in missing if not name.startswith("encoder.")] + unexpected:
        raise InputError(f"{folder / ADAPTER_FILE} does not match its config.json, starting with {wrong[0]}.")
    # Half precision has rounded the weights that the heads were fitted on.
    for head in (model.effect_head, model.opinion_head):
        if head is not None:
            head.record_fit(model)
    return model.eval(), tokenizer
