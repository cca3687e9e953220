"""Means, bootstrap intervals, the breakdown by length, and paired differences."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .measures import MEASURES, measure
from .systems import Case, System

RESAMPLES = 2000
LENGTHS = ((1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 7), (8, 10), (11, 20), (21, 50), (51, None))


def measure_all(system: System, cases: list[Case]) -> np.ndarray:
    """(documents, measures)."""
    return np.array(
        [list(measure(order, case.true).values()) for order, case in zip(system.orders, cases, strict=True)]
    )


def bootstrap(size: int) -> Iterator[np.ndarray]:
    """How often each item is drawn: once each for the sample itself, and then in each seeded resample."""
    rng = np.random.default_rng(0)
    yield np.ones(size)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(size, size=size), minlength=size)


def compare(systems: Sequence[tuple[str, dict[str, np.ndarray]]]) -> dict[str, Any]:
    """From each figure's values over `bootstrap`: the systems, and each later one's difference from the first."""

    def entry(name: str, figures: dict[str, np.ndarray]) -> dict[str, Any]:
        defined = {key: values for key, values in figures.items() if not np.isnan(values[0])}
        intervals = {key: np.nanpercentile(values[1:], [2.5, 97.5]).tolist() for key, values in defined.items()}
        undefined = dict.fromkeys(figures)
        values = {key: float(values[0]) for key, values in defined.items()}
        return {"name": name, **undefined, **values, "intervals": undefined | intervals}

    (base, first), *later = systems
    return {
        "systems": [entry(name, figures) for name, figures in systems],
        "differences": [entry(f"{name} - {base}", {key: own[key] - first[key] for key in own}) for name, own in later],
    }


def estimate(values: np.ndarray) -> dict[str, Any]:
    """Each measure's mean, with a seeded 95% percentile bootstrap interval over the documents."""
    size = len(values)
    _, *means = [weights @ values / size for weights in bootstrap(size)]
    intervals = np.percentile(means, [2.5, 97.5], axis=0).T
    return {
        "documents": size,
        **dict(zip(MEASURES, values.mean(0).tolist(), strict=True)),
        "intervals": dict(zip(MEASURES, intervals.tolist(), strict=True)),
    }


def _by_length(values: np.ndarray, cases: list[Case]) -> list[dict[str, Any]]:
    lengths = np.array([len(case.true) for case in cases])
    groups = []
    for least, most in LENGTHS:
        inside = (lengths >= least) & (lengths <= (most or np.inf))
        if inside.any():
            label = f"{least}+" if most is None else str(least) if least == most else f"{least}-{most}"
            groups.append({"passages": label, **estimate(values[inside])})
    return groups


def summarize(systems: list[System], cases: list[Case]) -> dict[str, Any]:
    """Each system's figures, and each later system's difference from the first on the same documents."""
    values = [measure_all(system, cases) for system in systems]
    return {
        "documents": len(cases),
        "systems": [
            {
                "name": system.name,
                **estimate(own),
                "read_in_part": system.read_in_part,
                "by_length": _by_length(own, cases),
            }
            for system, own in zip(systems, values, strict=True)
        ],
        "differences": [
            {"name": f"{system.name} - {systems[0].name}", **estimate(own - values[0])}
            for system, own in zip(systems[1:], values[1:], strict=True)
        ],
    }
