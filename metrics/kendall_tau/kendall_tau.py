"""Kendall's tau for passage ordering, as an `evaluate` module."""

from typing import Any

import evaluate

from .checked import FEATURES, ChecksOrders
from .tau import kendall_tau


class KendallTau(ChecksOrders, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Kendall's tau between predicted and true orders, averaged over documents: from -1 to 1.",
            citation="Kendall (1938), A New Measure of Rank Correlation.",
            inputs_description="predictions, references: for each document, its passage indices in reading order.",
            features=FEATURES,
        )

    def _compute(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> dict[str, float]:
        return {"kendall_tau": self.mean(kendall_tau, predictions, references)}
