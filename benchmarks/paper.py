"""Train and test a chosen set of the paper's models, and print the table beside the published figures.

Flags that are not listed here go to train.py. Run it again to resume: finished work is not repeated.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from passage_ordering import Orderer, PassageOrderingError
from passage_ordering.atomic import new_file
from passage_ordering.evaluation.report import with_interval
from passage_ordering.evaluation.summary import estimate, measure_all
from passage_ordering.evaluation.systems import Case, load_cases, run_model

ROOT = Path(__file__).resolve().parent.parent
PUBLISHED = json.loads((ROOT / "benchmarks" / "published.json").read_text())
DATASETS = [name for name in PUBLISHED if name != "source"]
POINTERS = ["simple", "deep", "ensemble"]
HEADER = ["dataset", "model", "training documents", "minutes", "test documents", "τ", "PMR", "published τ / PMR"]


def parse() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--data_root", default="data", help="holds a prepared folder for each dataset")
    parser.add_argument("--output_dir", type=Path, default=Path("runs/paper"))
    parser.add_argument("--datasets", nargs="+", choices=DATASETS, default=DATASETS)
    parser.add_argument("--pointers", nargs="+", choices=POINTERS, default=POINTERS)
    parser.add_argument("--passage_decoder", action="store_true", help="also run the passage decoder")
    parser.add_argument("--max_test_samples", type=int, help="test on this many documents, evenly spread")
    parser.add_argument("--launch", default="", help="flags for accelerate launch, as in --launch='--multi_gpu'")
    return parser.parse_known_args()


def train_and_test(command: list[str], folder: Path, cases: list[Case], asked: list[Any]) -> dict[str, Any]:
    """The run's figures, kept in its folder together with what was `asked` for."""
    path = folder / "test_results.json"
    if path.exists() and (kept := json.loads(path.read_text()))["asked"] == asked:
        return kept
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise PassageOrderingError(f"Training in '{folder}' failed. Its message is above.")
    figures = estimate(measure_all(run_model(folder.name, Orderer(folder), cases), cases))
    training = json.loads((folder / "all_results.json").read_text())
    figures.update(asked=asked, train_documents=training["train_documents"], train_seconds=training["train_seconds"])
    with new_file(path) as scratch:
        scratch.write_text(json.dumps(figures, indent=2))
    return figures


def main() -> None:
    args, train_flags = parse()
    tests = {
        name: load_cases(f"{args.data_root}/{name}", "test", None, args.max_test_samples) for name in args.datasets
    }
    designs = [("tokens", pointer) for pointer in args.pointers] + [("passages", "simple")] * args.passage_decoder
    launch = [sys.executable, "-m", "accelerate.commands.launch", *shlex.split(args.launch), str(ROOT / "train.py")]
    rows = [HEADER, ["---"] * len(HEADER)]
    for dataset, cases in tests.items():
        for decoder, pointer in designs:
            folder = args.output_dir / f"{dataset}-{decoder}-{pointer}"
            command = [
                *(*launch, "--config", str(ROOT / "configs" / "paper" / f"{dataset}.yaml"), *train_flags),
                *("--data_root", args.data_root, "--output_dir", str(folder)),
                *("--decoder_input", decoder, "--pointer_type", pointer),
            ]
            figures = train_and_test(command, folder, cases.chosen, [args.data_root, train_flags, len(cases.chosen)])
            published = "{:.3f} / {:.3f}".format(*PUBLISHED[dataset][pointer]) if decoder == "tokens" else ""
            budget = [f"{figures['train_documents']:,}", f"{figures['train_seconds'] / 60:.1f}"]
            scores = [f"{figures['documents']:,}", with_interval(figures, "kendall_tau"), with_interval(figures, "pmr")]
            rows.append([dataset, f"{decoder}, {pointer}", *budget, *scores, published])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    try:
        main()
    except (PassageOrderingError, OSError) as error:
        sys.exit(f"Error: {error}")
