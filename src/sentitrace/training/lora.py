"""LoRA on the encoder, with the layers above it trained in full."""

from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from torch import nn


def add_lora(model: Any, rank: int) -> PeftModel:
    """Adapt every linear layer of the encoder, and freeze the rest of it."""
    layers = [f"encoder.{name}" for name, module in model.encoder.named_modules() if isinstance(module, nn.Linear)]
    heads = [name for name, module in model.named_children() if name != "encoder" and list(module.parameters())]
    return get_peft_model(model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers, modules_to_save=heads))


def merge_lora(wrapped: PeftModel) -> tuple[Any, dict[str, torch.Tensor]]:
    """The ordinary model that `wrapped` amounts to, and its LoRA factors as `save_adapter` takes them."""
    factors = {}
    for name, module in wrapped.get_base_model().named_modules():
        if isinstance(module, LoraLayer):
            factors[f"{name}.lora_A"] = module.lora_A["default"].weight.detach()
            factors[f"{name}.lora_B"] = module.lora_B["default"].weight.detach() * module.scaling["default"]
    return wrapped.merge_and_unload().requires_grad_(), factors
