"""LoRA on the encoder, with the layers above it trained in full."""

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import LoraLayer
from torch import nn

from ..modeling.modeling_base import SentiTracePreTrainedModel
from .run_model import LoraFactors


def add_lora(model: SentiTracePreTrainedModel, rank: int, factors: LoraFactors) -> PeftModel:
    """Adapt every linear layer of the encoder, and freeze the rest of it.

    Any `factors` are those already merged into `model`. They are taken out again, and training goes on from them.
    """
    layers = [f"encoder.{name}" for name, module in model.encoder.named_modules() if isinstance(module, nn.Linear)]
    heads = [name for name, module in model.named_children() if name != "encoder" and list(module.parameters())]
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers, modules_to_save=heads)
    wrapped = get_peft_model(model, config)
    if factors:
        for name in layers:
            _take_out(model.get_submodule(name), factors[f"{name}.lora_A"], factors[f"{name}.lora_B"])
    return wrapped


@torch.no_grad()
def _take_out(layer: LoraLayer, down: torch.Tensor, up: torch.Tensor) -> None:
    """Move the product of two factors out of a layer's weight, and into its adapter."""
    down = down.to(layer.weight)
    up = up.to(layer.weight)
    layer.weight.addmm_(up, down, alpha=-1)
    layer.lora_A["default"].weight.copy_(down)
    layer.lora_B["default"].weight.copy_(up / layer.scaling["default"])


def merge_lora(wrapped: PeftModel) -> tuple[SentiTracePreTrainedModel, LoraFactors]:
    """The ordinary model that `wrapped` amounts to, and its LoRA factors as `save_adapter` takes them."""
    factors = {}
    for name, module in wrapped.get_base_model().named_modules():
        if isinstance(module, LoraLayer):
            factors[f"{name}.lora_A"] = module.lora_A["default"].weight.detach()
            factors[f"{name}.lora_B"] = module.lora_B["default"].weight.detach() * module.scaling["default"]
    return wrapped.merge_and_unload().requires_grad_(), factors
