"""Matrix products in int8 on x86, with a scale for each output channel and for each token.

torch's dynamic quantisation has one activation scale for the whole batch. That loses accuracy, and
lets one document change another's result.
"""

import warnings
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F


def is_available() -> bool:
    """torch has deprecated these kernels, so a later release may lack them."""
    try:
        return torch.cpu._is_avx2_supported() and pair_limit() > 0
    except (AttributeError, RuntimeError):
        return False


@cache
def pair_limit() -> int:
    """The most that two neighbouring weight codes may add up to.

    Without VNNI, the processor adds each two products in 16 bits, which full-range codes overflow.
    """
    probe = Int8Linear(torch.full((64, 64), 127, dtype=torch.int8), torch.ones(64))
    row = (torch.arange(64) > 0).float()
    return 254 if all(probe(row.repeat(rows, 1)).min() > 0.99 * 127 * 63 for rows in (1, 64)) else 127


def quantize(weight: Tensor) -> tuple[Tensor, Tensor]:
    """The codes (out, in) and each row's scale."""
    sizes = F.pad(weight.abs(), (0, weight.size(1) % 2))
    pairs = sizes[:, ::2] + sizes[:, 1::2]
    scales = torch.maximum(sizes.amax(1) / 127, pairs.amax(1) / pair_limit()).clamp(min=1e-12)
    return (weight / scales[:, None]).round_().to(torch.int8).contiguous(), scales


class Int8Linear:
    """Each token's own range, from its lowest value to its highest, is spread over the 256 codes."""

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
        self.bias = torch.zeros(len(codes)) if bias is None else bias
        self.sums = codes.sum(1, dtype=torch.int32) * scales
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default
        self.product = getattr(product, "_op", product)  # its Python wrapper takes as long as a one-token product

    def __call__(self, states: Tensor) -> Tensor:
        """(..., in) to (..., out)."""
        low = states.amin(-1, keepdim=True)
        shifted = states - low
        span = shifted.amax(-1, keepdim=True).clamp_(min=1e-20)
        product = self.product(shifted.div_(span), 1 / 255, 0, self.packed)
        return torch.addcmul(self.bias, product, span, out=product).addcmul_(low, self.sums)
