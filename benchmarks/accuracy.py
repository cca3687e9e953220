"""Print a model's accuracy on each dataset in a folder, as a Markdown table."""

import argparse
import sys
import time
from pathlib import Path

from passage_ordering import Orderer, PassageOrderingError
from passage_ordering.evaluation.report import with_interval
from passage_ordering.evaluation.summary import estimate, measure_all
from passage_ordering.evaluation.systems import load_cases, run_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    parser.add_argument("datasets", nargs="+", help="folders in data_root; NAME:N takes N documents, evenly spread")
    parser.add_argument("--model", help="default: the model in the package")
    parser.add_argument("--split", default="test")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--beam_size", type=int)
    args = parser.parse_args()

    orderer = Orderer(args.model, precision=args.precision)
    print("| dataset | documents | τ | PMR | read in part | ms a document |\n|---|---|---|---|---|---|")
    for name, _, size in (dataset.partition(":") for dataset in args.datasets):
        cases = load_cases(str(args.data_root / name), args.split, max_samples=int(size) if size else None).chosen
        started = time.perf_counter()
        system = run_model(name, orderer, cases, args.beam_size)
        milliseconds = 1000 * (time.perf_counter() - started) / len(cases)
        figures = estimate(measure_all(system, cases))
        scores = " | ".join(with_interval(figures, key) for key in ("kendall_tau", "pmr"))
        print(f"| {name} | {len(cases):,} | {scores} | {system.read_in_part} | {milliseconds:,.0f} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except PassageOrderingError as error:
        sys.exit(f"Error: {error}")
