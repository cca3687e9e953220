"""Frozen linear layers in int8. Under LoRA their products, forwards and backwards, are most of a step."""

from typing import Any

import torch
from torch import Tensor, nn

from ..int8 import Int8Linear, quantize


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, forwards: Int8Linear, backwards: Int8Linear) -> Tensor:
        ctx.backwards = backwards
        return forwards(states)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.backwards(gradients[0]), None, None


def run_in_int8(layer: nn.Linear) -> None:
    """The layer keeps its fp32 weight, which is what gets saved."""
    weight = layer.weight.detach()
    forwards = Int8Linear(*quantize(weight), None if layer.bias is None else layer.bias.detach())
    backwards = Int8Linear(*quantize(weight.T))
    vars(layer)["forward"] = lambda states: _Product.apply(states, forwards, backwards)


def quantize_frozen(model: nn.Module) -> None:
    for layer in model.modules():
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
            run_in_int8(layer)
