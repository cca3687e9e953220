"""Matrix products in int8 on x86, with a scale for each output channel and for each token.

torch's dynamic quantisation has one activation scale for the whole batch. That loses accuracy, and
lets one document change another's result.
"""

import warnings
from functools import cache
from typing import Any

import torch
from torch import Tensor


def is_available() -> bool:
    """torch has deprecated these kernels, so a later release may lack them."""
    try:
        return torch.cpu._is_avx2_supported() and weight_range() > 0
    except (AttributeError, RuntimeError):
        return False


@cache
def weight_range() -> int:
    """The largest weight code that this processor multiplies exactly.

    Without VNNI it adds pairs of products in 16 bits, which codes above 63 overflow.
    """
    probe = Int8Linear(torch.full((64, 64), 127, dtype=torch.int8), torch.ones(64))
    return 127 if all(probe(torch.ones(rows, 64)).min() > 0.99 * 127 * 64 for rows in (1, 64)) else 63


def quantize(weight: Tensor) -> tuple[Tensor, Tensor]:
    """The codes (out, in) and each row's scale."""
    scales = weight.abs().amax(1).clamp(min=1e-12) / weight_range()
    return (weight / scales[:, None]).round_().to(torch.int8).contiguous(), scales


class Int8Linear:
    def __init__(self, codes: Tensor, scales: Tensor, bias: Tensor | None = None) -> None:
        zeros = torch.zeros(len(codes), dtype=torch.long)
        engine: Any = torch.backends.quantized
        before, engine.engine = engine.engine, "fbgemm"
        try:
            with warnings.catch_warnings(action="ignore"):
                weight = torch._make_per_channel_quantized_tensor(codes, scales.double(), zeros, 0)
                self.packed = torch.ops.quantized.linear_prepack(weight, None)
        finally:
            engine.engine = before
        self.bias = bias
        self.product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default

    def __call__(self, states: Tensor) -> Tensor:
        """(..., in) to (..., out)."""
        scale = states.abs().amax(-1, keepdim=True).clamp_(min=1e-20)
        product = self.product(states / scale, 1 / 127, 128, self.packed)
        return product.mul_(scale) if self.bias is None else torch.addcmul(self.bias, product, scale, out=product)
