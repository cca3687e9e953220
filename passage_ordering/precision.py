"""Chooses the device and the number format."""

import torch

from modeling_bart_pointer.errors import InputError, first_line

from . import int8

# What each precision keeps its other numbers in.
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16, "int8": torch.float32}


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
    """With AVX2 or more, int8 products are faster than those of any other format."""
    if precision == "auto":
        if device.type == "cpu" and int8.is_available():
            return "int8"
        return "bf16" if gains_from_bf16(device) else "fp16" if device.type == "cuda" else "fp32"
    if not isinstance(precision, str) or precision not in DTYPES:
        raise InputError(f"precision is {precision!r}. Use one of: auto, {', '.join(DTYPES)}.")
    if precision == "int8" and (device.type != "cpu" or not int8.is_available()):
        raise InputError("int8 needs device='cpu', and an x86 processor with AVX2. Use precision='auto' here.")
    if precision == "fp16" and device.type == "cpu":
        raise InputError("fp16 needs a GPU. Use precision='auto' here.")
    return precision
