"""Train the simple pointer and both ensembles at one budget, and compare them on validation data.

Flags that are not listed here go to train.py.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

from passage_ordering.evaluation.heads import PointerTrials, oracle
from passage_ordering.evaluation.report import with_interval
from passage_ordering.evaluation.summary import estimate
from passage_ordering.evaluation.systems import load_cases
from passage_ordering.methods.bart_pointer import BartPointer

ROOT = Path(__file__).resolve().parent.parent
DESIGNS = {
    "simple": [],
    "logits": ["--pointer_type", "ensemble"],
    "probabilities": ["--pointer_type", "ensemble", "--head_combination", "probabilities"],
}


def show(name: str, values: np.ndarray) -> None:
    figures = estimate(values)
    print(f"| {name} | {with_interval(figures, 'kendall_tau')} | {with_interval(figures, 'pmr')} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data_root")
    parser.add_argument("--datasets", nargs="+", default=["rocstories", "vist"])
    parser.add_argument("--output_dir", type=Path, default=Path("runs/heads"))
    args, train_flags = parser.parse_known_args()
    cases = [case for name in args.datasets for case in load_cases(f"{args.data_root}/{name}", "validation").chosen]

    print(f"| pointer alone, on {len(cases):,} documents | τ | PMR |\n|---|---|---|")
    found = {}
    for design, flags in DESIGNS.items():
        folder = args.output_dir / design
        if not (folder / "all_results.json").exists():
            command = [sys.executable, str(ROOT / "train.py"), str(ROOT / "configs" / "small_budget.yaml")]
            command += ["--data_root", args.data_root, "--dataset", *args.datasets, "--output_dir", str(folder)]
            subprocess.run([*command, *flags, *train_flags], stdout=sys.stderr, check=True)
        trials = PointerTrials(BartPointer(str(folder), "auto", None), cases)
        heads = trials.engine.config.pointer_heads
        found[design] = trials.search()
        show(design, found[design])
        if design == "simple":
            show(f"simple: oracle over {heads} sampled orders", oracle(trials.sample(heads)))
            continue
        show(f"{design} − simple", found[design] - found["simple"])
        alone = []
        for head in range(heads):
            with trials.head_alone(head):
                alone.append(trials.search())
        show(f"{design}: oracle over its {heads} heads", oracle(np.stack(alone)))
    show("probabilities − logits", found["probabilities"] - found["logits"])


if __name__ == "__main__":
    main()
