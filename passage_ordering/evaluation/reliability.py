"""Whether confidence means what it says. Each array has a value for each document."""

import numpy as np

BINS = 10


def reliability(confidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(bins, 3): the documents, mean confidence and share right in each tenth of the scale that has any."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return np.array(
        [((inside := bins == n).sum(), confidence[inside].mean(), right[inside].mean()) for n in np.unique(bins)]
    )


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    sizes, said, true = reliability(confidence, right).T
    return float(np.average(np.abs(said - true), weights=sizes))


def auroc(confidence: np.ndarray, right: np.ndarray) -> float:
    """How often a right order has more confidence than a wrong one; a tie counts half."""
    wrong, good = np.sort(confidence[right == 0]), confidence[right == 1]
    if not len(wrong) or not len(good):
        return float("nan")
    return float(
        (np.searchsorted(wrong, good, "left") + np.searchsorted(wrong, good, "right")).mean() / (2 * len(wrong))
    )
