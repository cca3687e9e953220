"""Distillation (Hinton et al. 2015): a stronger model's probabilities join the true order as the target.

A true order is one of several that would read well. A model that is held to it alone learns the accidents by heart.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from modeling_bart_pointer import InputError
from modeling_bart_pointer.arrangement import arrange, model_inputs
from modeling_bart_pointer.collator import Example
from modeling_bart_pointer.confidence import evidence, step_log_probabilities
from modeling_bart_pointer.network import Decoding
from modeling_bart_pointer.search import left_before_each_step, log_probabilities

from ..locations import locate
from ..methods.bart_pointer import BartPointer
from ..methods.registry import is_method

MOST_REMEMBERED = 2**26  # probabilities


@dataclass
class Lesson(Example):
    """An example, with the text that the teacher reads: whole, and in its true order."""

    passages: list[str]
    weight: float


class Teacher:
    def __init__(self, name: str, device: torch.device) -> None:
        found = locate(name)
        engine = None if is_method(found) else BartPointer(found, "auto", device).engine
        if engine is None or engine.config.decoder_input != "passages":
            raise InputError(
                f"'{name}' cannot teach. Give a BART model with decoder_input 'passages', such as 'large'."
            )
        self.engine = engine
        self.remembered: dict[tuple[str, ...], Tensor] = {}
        self.size = 0

    def beliefs(self, passages: Sequence[str]) -> Tensor:
        """(2, N, N), numbered by the true order: that j comes at step i, after the true steps; that i precedes j."""
        if (beliefs := self.remembered.get(tuple(passages))) is None:
            beliefs = self._read(passages)
            if self.size < MOST_REMEMBERED:
                self.remembered[tuple(passages)] = beliefs
                self.size += beliefs.numel()
        return beliefs

    @torch.no_grad()
    def _read(self, passages: Sequence[str]) -> Tensor:
        (arranged,) = arrange([passages], self.engine.tokenizer, self.engine.config)
        encoded = self.engine.encode(**model_inputs(self.engine, [arranged]))
        assert encoded.pair_logits is not None
        true = encoded.counts.new_tensor(arranged.given_order)
        left = left_before_each_step(true[None], encoded.passages)
        both = evidence(Decoding(self.engine, encoded).follow(true[None]), left, encoded.pair_logits)
        steps = step_log_probabilities(both, both.new_tensor([self.engine.config.confidence_weights]), left)
        return torch.stack([steps[0][:, true].exp(), encoded.pair_logits[0, true][:, true].sigmoid()]).cpu()

    def loss(self, lessons: Sequence[Lesson], logits: Tensor, pair_logits: Tensor) -> Tensor:
        """The model's own loss, with each target moved towards the teacher's by the lesson's weight."""
        total = logits.new_zeros(())
        for lesson, own, own_pairs in zip(lessons, logits, pair_logits, strict=True):
            size, true = len(lesson.label), torch.tensor(lesson.label, device=logits.device)
            targets = torch.stack([torch.eye(size), torch.ones(size, size)])
            if lesson.weight:
                targets = targets.lerp(self.beliefs(lesson.passages), lesson.weight)
            steps, pairs = targets.to(logits.device)
            of_pairs = F.binary_cross_entropy_with_logits(own_pairs[true][:, true], pairs, reduction="none")
            total = total - (steps * _steps(own[:size], true).triu()).sum() + 2 * of_pairs.triu(1).sum() / (size - 1)
        return total / len(lessons)


def _steps(logits: Tensor, true: Tensor) -> Tensor:
    """(N, N): the log-probabilities along `true`, numbered by it. Those placed already are below the diagonal."""
    in_order = logits[:, true]
    return log_probabilities(in_order, torch.ones_like(in_order, dtype=torch.bool).triu())
