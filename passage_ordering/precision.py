"""Chooses the device and the number format, and applies them to a model."""

from typing import Any

import torch
from torch import Tensor, nn

from modeling_bart_pointer import BartForPassageOrdering, InputError
from modeling_bart_pointer.errors import first_line

from .adapter import bart_linears

PRECISIONS = ("auto", "fp32", "bf16", "int8")


def choose_device(device: str | int | torch.device | None) -> torch.device:
    if device is None or device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise InputError(
            f"Cannot use device {device!r} ({first_line(error)}). Try 'cpu', or 'cuda' with a GPU."
        ) from error


def gains_from_bf16(device: torch.device) -> bool:
    """Whether bf16 is done in hardware. Emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def choose_precision(precision: str, device: torch.device) -> str:
    if precision not in PRECISIONS:
        raise InputError(f"precision is {precision!r}. Use one of: {', '.join(PRECISIONS)}.")
    if precision == "int8" and (device.type != "cpu" or "onednn" not in torch.backends.quantized.supported_engines):
        raise InputError("int8 needs device='cpu', and an x86 build of torch. Use precision='auto' here.")
    if precision == "auto":
        return "bf16" if gains_from_bf16(device) else "fp32"
    return precision


class Int8Linear(nn.Module):
    """A linear layer in int8, with a scale for each output channel and for each token.

    torch's dynamic quantisation has one activation scale for the whole batch. That loses accuracy,
    and lets one document change another's result.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        # Without VNNI, the processor adds pairs of products in 16 bits, which full-range weights overflow.
        top = 127 if torch.cpu._is_vnni_supported() else 63
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / top
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.bias = linear.bias.detach()

    def forward(self, states: Tensor) -> Tensor:
        """(tokens, in) to (tokens, out)."""
        scale = states.abs().amax(-1, keepdim=True).clamp_(min=1e-12) / 127
        codes = (states / scale).add_(128.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, 128, self.packed, self.scales, self.zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, product, scale)


def apply_precision(model: BartForPassageOrdering, precision: str, device: torch.device) -> None:
    """Convert an fp32 model in place. int8 covers BART's layers; the heads stay in fp32."""
    module: Any = model
    module.to(device=device, dtype=torch.bfloat16 if precision == "bf16" else torch.float32)
    if precision == "int8":
        for name, layer in bart_linears(model).items():
            model.set_submodule(name, Int8Linear(layer))
