"""Makes a metric take only pairs of orders.

`evaluate` loads each metric from its own folder alone, so every folder holds this same file.
"""

from numbers import Integral
from typing import Any

import datasets

ORDER = datasets.Sequence(datasets.Value("int64"))
FEATURES = datasets.Features({"predictions": ORDER, "references": ORDER})


def _as_order(row: Any, where: str) -> list[int]:
    items = row.tolist() if hasattr(row, "tolist") else row
    if not isinstance(items, list | tuple | range) or not items:
        raise ValueError(f"{where} must be a non-empty list of passage indices, such as [2, 0, 1].")
    if not all(isinstance(item, Integral) and not isinstance(item, bool) for item in items):
        raise ValueError(f"{where} must hold whole numbers only: passage indices in reading order.")
    if len(set(items)) != len(items):
        raise ValueError(f"{where} repeats an index. Each passage must stand once, with no padding.")
    return [int(item) for item in items]


class ChecksOrders:
    """Checks rows as they are added, since `evaluate` would cut floats to integers before `_compute`.

    It is a mix-in because `evaluate.load` takes the first `Metric` class that it finds in a module.
    """

    writer: Any
    _rows = 0

    def _checked(self, predictions: Any, references: Any) -> dict[str, list[list[int]]]:
        if predictions is None or references is None:
            raise ValueError("Give both predictions and references.")
        if len(predictions) != len(references):
            raise ValueError(
                f"There are {len(predictions)} predictions and {len(references)} references. Give one each."
            )
        first = self._rows if self.writer is not None else 0
        batch: dict[str, list[list[int]]] = {"predictions": [], "references": []}
        for number, (prediction, reference) in enumerate(zip(predictions, references, strict=True), first):
            where = f"In row {number} (counting from 0), the"
            batch["predictions"].append(_as_order(prediction, f"{where} prediction"))
            batch["references"].append(_as_order(reference, f"{where} reference"))
            if set(batch["predictions"][-1]) != set(batch["references"][-1]):
                raise ValueError(f"{where} prediction and the reference must be permutations of the same indices.")
        self._rows = first + len(references)
        return batch

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Add several documents' orders."""
        super().add_batch(**self._checked(predictions, references), **kwargs)  # type: ignore[misc]

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Add one document's orders."""
        # `evaluate.combine` passes them under the plural names.
        prediction, reference = kwargs.pop("predictions", prediction), kwargs.pop("references", reference)
        self.add_batch(predictions=[prediction], references=[reference], **kwargs)

    def mean(self, measure: Any, predictions: Any, references: Any) -> float:
        if not references:
            raise ValueError("There are no documents to score. Give at least one prediction and its reference.")
        return float(sum(map(measure, predictions, references)) / len(references))
