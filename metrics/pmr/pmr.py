"""The perfect match ratio for passage ordering, as an `evaluate` module."""

from typing import Any

import evaluate

from .checked import FEATURES, ChecksOrders
from .match import perfect_match


class Pmr(ChecksOrders, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="The perfect match ratio: the share of documents that are ordered exactly, from 0 to 1.",
            citation="Chen, Qiu and Huang (2016), Neural Sentence Ordering.",
            inputs_description="predictions, references: for each document, its passage indices in reading order.",
            features=FEATURES,
        )

    def _compute(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> dict[str, float]:
        return {"pmr": self.mean(perfect_match, predictions, references)}
