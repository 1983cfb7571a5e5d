"""LoRA on the encoder, with the layers above it trained in full."""

from collections.abc import Mapping
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from torch import nn


def add_lora(model: Any, rank: int, factors: Mapping[str, torch.Tensor]) -> PeftModel:
    """Adapt every linear layer of the encoder, and freeze the rest of it.

    Any `factors` are those already merged into `model`. They are taken out again, and training goes on from them.
    """
    layers = [f"encoder.{name}" for name, module in model.encoder.named_modules() if isinstance(module, nn.Linear)]
    heads = [name for name, module in model.named_children() if name != "encoder" and list(module.parameters())]
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers, modules_to_save=heads)
    wrapped = get_peft_model(model, config)
    with torch.no_grad():
        for name in layers if factors else []:
            module = model.get_submodule(name)
            down, up = (factors[f"{name}.lora_{side}"].to(module.weight) for side in "AB")
            module.weight.addmm_(up, down, alpha=-1)
            module.lora_A["default"].weight.copy_(down)
            module.lora_B["default"].weight.copy_(up / module.scaling["default"])
    return wrapped


def merge_lora(wrapped: PeftModel) -> tuple[Any, dict[str, torch.Tensor]]:
    """The ordinary model that `wrapped` amounts to, and its LoRA factors as `save_adapter` takes them."""
    factors = {}
    for name, module in wrapped.get_base_model().named_modules():
        if isinstance(module, LoraLayer):
            factors[f"{name}.lora_A"] = module.lora_A["default"].weight.detach()
            factors[f"{name}.lora_B"] = module.lora_B["default"].weight.detach() * module.scaling["default"]
    return wrapped.merge_and_unload().requires_grad_(), factors
