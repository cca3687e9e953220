"""The paper's analysis of an ensemble pointer: each head alone, the best-head oracle, and its control.

An oracle gains from any variety among its candidates. The control gives it as many orders, sampled
from the one best head.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from modeling_bart_pointer import InputError
from modeling_bart_pointer.arrangement import arrange, batch_by_length, model_inputs
from modeling_bart_pointer.network import Decoding
from modeling_bart_pointer.search import beam_search

from ..methods.bart_pointer import BartPointer
from ..orderer import Orderer
from .measures import MEASURES
from .summary import estimate, measure_all
from .systems import Case, System

TAU = list(MEASURES).index("kendall_tau")


class PointerTrials:
    """Searches the same documents again and again with the pointer alone; they are encoded once."""

    @torch.inference_mode()
    def __init__(self, method: BartPointer, cases: list[Case]) -> None:
        self.engine, self.cases = method.engine, cases
        self.arranged = arrange([case.given for case in cases], self.engine.tokenizer, self.engine.config)
        self.batches = [
            (keys, self.engine.encode(**model_inputs(self.engine, [self.arranged[key] for key in keys])))
            for keys in batch_by_length({key: own.layout for key, own in enumerate(self.arranged)}, method.device)
        ]

    @torch.inference_mode()
    def search(self, beam_size: int = 1) -> np.ndarray:
        """(documents, measures)."""
        orders: list[list[str]] = [[] for _ in self.cases]
        for keys, encoded in self.batches:
            found = beam_search(Decoding(self.engine, encoded), encoded.passages, encoded.longest, beam_size)
            for key, order in zip(keys, found.orders[:, 0].tolist(), strict=True):
                orders[key] = [self.cases[key].given[self.arranged[key].shown[k]] for k in order if k >= 0]
        return measure_all(System("", orders, None), self.cases)

    def sample(self, count: int) -> np.ndarray:
        """(count, documents, measures). Greedy search on logits plus Gumbel noise draws from their softmax."""
        rng = np.random.default_rng(0)

        def add_noise(module: Any, inputs: Any, logits: torch.Tensor) -> torch.Tensor:
            return logits + torch.from_numpy(rng.gumbel(size=logits.shape)).to(logits)

        with self.engine.pointer.register_forward_hook(add_noise):
            return np.stack([self.search() for _ in range(count)])

    @contextmanager
    def head_alone(self, head: int) -> Iterator[None]:
        """It keeps its learned weight. In a mixture, it takes the whole share."""
        pointer = self.engine.pointer
        learned, gate = pointer.head_weights, pointer.gate
        alone = torch.arange(len(learned), device=learned.device) == head
        pointer.head_weights, pointer.gate = torch.nn.Parameter(learned * alone, requires_grad=False), None
        try:
            yield
        finally:
            pointer.head_weights, pointer.gate = learned, gate


def oracle(candidates: np.ndarray) -> np.ndarray:
    """The measures of each document's best of `candidates` (candidates, documents, measures)."""
    return candidates[candidates[:, :, TAU].argmax(0), np.arange(candidates.shape[1])]


def analyse_heads(name: str, orderer: Orderer, cases: list[Case], beam_size: int | None = None) -> dict[str, Any]:
    method = orderer._method
    if not isinstance(method, BartPointer) or method.engine.pointer.head_weights is None:
        raise InputError(f"--heads needs an ensemble, and '{name}' is not one. Train with --pointer_type ensemble.")
    trials, weights = PointerTrials(method, cases), method.engine.pointer.head_weights.tolist()
    values = []
    for head in range(len(weights)):
        with trials.head_alone(head):
            values.append(trials.search(beam_size or method.engine.config.beam_size))
    best = int(np.stack(values)[:, :, TAU].mean(1).argmax())
    with trials.head_alone(best):
        samples = trials.sample(len(weights))
    return {
        "heads": [{"head": head, "weight": weights[head], **estimate(own)} for head, own in enumerate(values)],
        "oracle": {"uses_the_answer": True, **estimate(oracle(np.stack(values)))},
        "sampled_oracle": {"uses_the_answer": True, "head": best, **estimate(oracle(samples))},
    }
