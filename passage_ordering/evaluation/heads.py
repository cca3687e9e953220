"""The paper's analysis of an ensemble pointer: each head alone, its weight, and the best-head oracle."""

from typing import Any

import numpy as np
import torch

from modeling_bart_pointer import InputError

from ..orderer import Orderer
from .measures import MEASURES
from .summary import estimate, measure_all
from .systems import Case, run_model


@torch.no_grad()
def analyse_heads(name: str, orderer: Orderer, cases: list[Case], beam_size: int | None = None) -> dict[str, Any]:
    """A head alone keeps its learned weight; the other heads and the pairwise head count for nothing."""
    model = orderer._model
    weights = model.pointer.head_weights
    if weights is None:
        raise InputError(f"--heads needs an ensemble, and '{name}' is not one. Train with --pointer_type ensemble.")
    learned, pairwise_weight = weights.clone(), model.config.pairwise_weight
    values = []
    try:
        model.config.pairwise_weight = 0.0
        for head in range(len(learned)):
            weights.zero_()[head] = learned[head]
            values.append(measure_all(run_model(f"head {head}", orderer, cases, beam_size), cases))
    finally:
        weights.copy_(learned)
        model.config.pairwise_weight = pairwise_weight

    stacked = np.stack(values)  # (heads, documents, measures)
    best = stacked[:, :, list(MEASURES).index("kendall_tau")].argmax(0)
    return {
        "heads": [{"head": head, "weight": float(learned[head]), **estimate(own)} for head, own in enumerate(values)],
        "oracle": {"uses_the_answer": True, **estimate(stacked[best, np.arange(len(cases))])},
    }
