"""The parts of a model that a run does not train."""

from collections.abc import Iterator
from contextlib import contextmanager

from peft.helpers import disable_input_dtype_casting
from torch import nn

from ..modeling.modeling_base import SentiTracePreTrainedModel


@contextmanager
def frozen_encoder(model: SentiTracePreTrainedModel) -> Iterator[None]:
    """Keep gradients and dropout out of the encoder for a while."""

    def stay_in_eval(encoder: nn.Module, inputs: object) -> None:
        encoder.eval()

    # Trainer puts the whole model back in training mode at every step.
    hook = model.encoder.requires_grad_(False).register_forward_pre_hook(stay_in_eval)
    try:
        yield
    finally:
        hook.remove()
        model.encoder.requires_grad_()


@contextmanager
def frozen_in_bf16(model: nn.Module) -> Iterator[None]:
    """Hold the frozen linear layers in bfloat16 for a while, and then give them back their exact weights.

    Autocast would round them anew at every step, which on a CPU is a third of the step.
    """
    exact = {}
    for layer in model.modules():
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
            exact[layer.weight] = layer.weight.data.cpu()
            layer.weight.data = layer.weight.data.bfloat16()
    try:
        with disable_input_dtype_casting(model):
            yield
    finally:
        for weight, values in exact.items():
            weight.data = values.to(weight.device)
