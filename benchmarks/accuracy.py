"""Print a model's accuracy and calibration on each dataset in a folder, as a Markdown table."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from passage_ordering import Orderer, PassageOrderingError
from passage_ordering.evaluation.reliability import auroc, calibration_error, reliability
from passage_ordering.evaluation.report import with_interval
from passage_ordering.evaluation.summary import estimate, measure_all
from passage_ordering.evaluation.systems import System, load_cases

LONG_WORDS = 800


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    parser.add_argument("datasets", nargs="+", help="folders in data_root; NAME:N takes N documents, evenly spread")
    parser.add_argument("--model", help="default: the model in the package")
    parser.add_argument("--split", default="test")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--beam_size", type=int)
    parser.add_argument("--lowercase", action="store_true", help="also print what lower-casing the text changes")
    parser.add_argument("--against", metavar="PRECISION", help="also print the difference from this precision")
    parser.add_argument("--plot", type=Path, help="draw the pooled reliability here")
    return parser.parse_args()


def scores(values: np.ndarray) -> str:
    figures = estimate(values)
    return f"{len(values):,} | " + " | ".join(with_interval(figures, key) for key in ("kendall_tau", "pmr"))


def bootstrapped(statistic: Callable[[np.ndarray, np.ndarray], float], pairs: np.ndarray) -> str:
    """`pairs` (documents, 2) holds the confidence, and 1 for a right order."""
    rng = np.random.default_rng(0)
    values = [statistic(*pairs[rng.integers(len(pairs), size=len(pairs))].T) for _ in range(500)]
    if np.isnan(values).any():
        return ""
    return "{:.3f} [{:.3f}, {:.3f}]".format(statistic(*pairs.T), *np.percentile(values, [2.5, 97.5]))


def calibration(pairs: np.ndarray) -> str:
    if np.isnan(pairs).any():  # a method with no confidence
        return "|"
    return f"{bootstrapped(calibration_error, pairs)} | {bootstrapped(auroc, pairs)}"


def draw(pairs: np.ndarray, path: Path) -> None:
    from matplotlib.figure import Figure

    sizes, said, true = reliability(*pairs.T).T
    figure = Figure(figsize=(4.4, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.6", linestyle="--", label="perfectly calibrated")
    axes.errorbar(said, true, 1.96 * np.sqrt(true * (1 - true) / sizes), marker="o", label=f"{len(pairs):,} documents")
    axes.set(xlabel="confidence", ylabel="share of orders that are wholly right", xlim=(0, 1), ylim=(0, 1))
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=110)


def main() -> None:
    args = parse()
    orderer = Orderer(args.model, precision=args.precision)
    other = Orderer(args.model, precision=args.against) if args.against else None
    print("| dataset | documents | τ | PMR | read in part | calibration error | AUROC |\n" + "|---" * 7 + "|")
    pooled = []
    for name, _, size in (dataset.partition(":") for dataset in args.datasets):
        cases = load_cases(str(args.data_root / name), args.split, max_samples=int(size) if size else None).chosen
        documents = [case.given for case in cases]
        results = orderer.order_many(documents, beam_size=args.beam_size)
        values = measure_all(System(name, [result.passages for result in results], None), cases)
        pairs = np.array(
            [(own.confidence, own.passages == case.true) for own, case in zip(results, cases, strict=True)], float
        )
        pooled.append(pairs)
        in_part = sum(bool(result.truncated) for result in results)
        print(f"| {name} | {scores(values)} | {in_part} | {calibration(pairs)} |", flush=True)
        long = np.array([len(" ".join(passages).split()) > LONG_WORDS for passages in documents])
        if 10 <= long.sum() <= len(long) / 2:
            print(f"| {name}, over {LONG_WORDS} words | {scores(values[long])} | | | |", flush=True)
        if args.lowercase:
            lowered = orderer.order_many(
                [[text.lower() for text in own] for own in documents], beam_size=args.beam_size
            )
            orders = [[own[index] for index in result.indices] for own, result in zip(documents, lowered, strict=True)]
            difference = measure_all(System(name, orders, None), cases) - values
            print(f"| {name}, lower-cased, less that | {scores(difference)} | | | |", flush=True)
        if other:
            orders = [result.passages for result in other.order_many(documents, beam_size=args.beam_size)]
            difference = values - measure_all(System(name, orders, None), cases)
            print(f"| {name}, less {args.against} | {scores(difference)} | | | |", flush=True)
    pairs = np.concatenate(pooled)
    print(f"| pooled | {len(pairs):,} | | | | {calibration(pairs)} |")
    if args.plot:
        draw(pairs, args.plot)


if __name__ == "__main__":
    try:
        main()
    except PassageOrderingError as error:
        sys.exit(f"Error: {error}")
