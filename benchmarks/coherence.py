"""Compare every method with the default model on the same documents, and print the table in Markdown.

Each finished figure is kept in the work folder, so a second run does only what is missing.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling_bart_pointer.document import make_document
from passage_ordering import Orderer, PassageOrderingError
from passage_ordering.atomic import new_file, remove_folder
from passage_ordering.evaluation.ratings import load_ratings, run_ratings, summarize_ratings
from passage_ordering.evaluation.shuffle_test import make_trials, run_trials, summarize_trials
from passage_ordering.evaluation.summary import estimate, measure_all
from passage_ordering.evaluation.systems import load_cases, run_model
from passage_ordering.methods.fitting import fit_method

if TYPE_CHECKING:
    from benchmarks.coherence_data import lay_out
else:
    from coherence_data import lay_out

ROOT = Path(__file__).resolve().parent.parent
PUBLISHED = json.loads((ROOT / "benchmarks" / "coherence_published.json").read_text())
SETS = ("accidents", "accidents-bare", "earthquakes", "earthquakes-bare", "summeval", "rocstories")
CORPORA = {"summeval": "news_sentences", "rocstories": "rocstories"}  # what is learned from for these two
FITTED_ON = {"summeval": 400, "rocstories": 1000}  # documents, for the classic methods
TESTED_ON = {"rocstories": 500}
COLUMNS = {
    "Accidents": ("accidents", "accuracy"),
    "Accidents, bare": ("accidents-bare", "accuracy"),
    "Earthquakes": ("earthquakes", "accuracy"),
    "Earthquakes, bare": ("earthquakes-bare", "accuracy"),
    "SummEval": ("summeval", "spearman"),
    "ROCStories": ("rocstories", "accuracy"),
    "ROCStories, τ": ("rocstories", "kendall_tau"),
}


@dataclass
class Row:
    model: str  # a method's name, "default", or a config for train.py
    switches: dict[str, Any] | None = None  # for a method that is fitted
    flags: list[str] = field(default_factory=list)  # for train.py
    sets: tuple[str, ...] = SETS
    samples: dict[str, int] = field(default_factory=dict)  # where testing on every document takes too long


def _grid(signs: tuple[str, ...]) -> Row:
    switches = {name: sign == "+" for name, sign in zip(("coreference", "syntax", "salience"), signs, strict=True)}
    return Row("entity-grid", switches)


ROWS = {
    **{name: Row(name) for name in ("random", "chronological", "classy")},
    "lsa": Row("lsa", {}),
    **{f"entity-grid{''.join(signs)}": _grid(signs) for signs in product("+-", repeat=3)},
    "content-model": Row("content-model", {}),
    "content-model-as-published": Row("content-model", {"as_published": True}),
    "lstm-attention": Row("configs/baselines/lstm_attention.yaml", flags=["--max_train_steps", "500"]),
    "b-tsort": Row(
        "configs/baselines/b_tsort.yaml",
        flags=["--max_train_steps", "75", "--max_eval_samples", "1"],
        samples={**dict.fromkeys(SETS[:4], 15), "summeval": 15, "rocstories": 100},
    ),
    "default": Row("default"),
    "default-fine-tuned": Row("configs/accidents.yaml", sets=SETS[:2]),
}


def make_model(row: Row, name: str, folder: Path, args: argparse.Namespace) -> str | Path:
    """The row's model for one set. A network is trained once a domain, on the text with its boilerplate."""
    trained = row.model.endswith(".yaml")
    name = name.removesuffix("-bare") if trained else name
    data = args.data_root / "corpus" / CORPORA[name] if name in CORPORA else args.work_dir / "data" / name
    if trained:
        command = [ROOT / "train.py", ROOT / row.model, *row.flags, "--dataset", data, "--output_dir", folder / name]
        done = (folder / name / "all_results.json").exists()
        if not done and subprocess.run([sys.executable, *map(str, command)], stdout=sys.stderr, check=False).returncode:
            raise PassageOrderingError(f"Training in '{folder / name}' failed. Its message is above.")
    elif row.switches is None:
        return row.model
    elif not (folder / name).exists():
        cases = load_cases(str(data), "train" if name in CORPORA else "all", None, FITTED_ON.get(name)).chosen
        fit_method(row.model, [make_document(case.true) for case in cases], folder / name, **row.switches)
    return folder / name


def measure(orderer: Orderer, name: str, size: int | None, args: argparse.Namespace) -> dict[str, Any]:
    if name == "summeval":
        texts = load_ratings(str(args.data_root / "coherence" / name), None, size)
        summary = summarize_ratings([(name, run_ratings(name, orderer, texts))], texts)
        return {**summary.pop("systems")[0], **summary}
    data = args.data_root / "corpus" / name if name in CORPORA else args.work_dir / "data" / name
    cases = load_cases(str(data), "test", None, size).chosen
    summary = summarize_trials([(name, run_trials(name, orderer, make_trials(cases)))])
    figures = {**summary.pop("systems")[0], **summary}
    if name == "rocstories":
        ordering = estimate(measure_all(run_model(name, orderer, cases), cases))
        figures = {**ordering, **figures, "intervals": ordering["intervals"] | figures["intervals"]}
    return figures


def run_row(label: str, args: argparse.Namespace) -> None:
    row, folder = ROWS[label], args.work_dir / label
    if args.redo and folder.exists():
        remove_folder(folder)
    for name in (name for name in row.sets if name in args.sets):
        sample = args.max_samples or row.samples.get(name)
        if (path := folder / f"{name}.json").exists() and json.loads(path.read_text())["sample"] == sample:
            continue
        print(f"{label} on {name}", file=sys.stderr)
        figures = measure(Orderer(make_model(row, name, folder, args)), name, sample or TESTED_ON.get(name), args)
        with new_file(path) as scratch:
            scratch.write_text(json.dumps({**figures, "sample": sample}, indent=2))


def cell(label: str, name: str, key: str, args: argparse.Namespace) -> str:
    parts = []
    if (path := args.work_dir / label / f"{name}.json").exists():
        figures = json.loads(path.read_text())
        parts.append(f"{figures[key]:.3f}" if figures[key] is not None else "all tie")
        if args.intervals and figures[key] is not None:
            parts.append("[{:.3f}, {:.3f}]".format(*figures["intervals"][key]))
        if figures["sample"]:
            parts.append(f"n={figures.get('groups') or figures['documents']}")
    if published := PUBLISHED.get(label, {}).get(f"{name} {key}"):
        parts.append(f"({published:.3f})")
    return " ".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path, help="holds coherence/ and corpus/, as docs/methods.md describes")
    parser.add_argument("--work_dir", type=Path, default=Path("runs/coherence"))
    parser.add_argument("--only", nargs="*", choices=ROWS, default=list(ROWS), help="the rows to run; none just prints")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS, help="the sets to run them on")
    parser.add_argument("--redo", action="store_true", help="first remove those rows' models and figures")
    parser.add_argument("--max_samples", type=int, help="test on this many documents, or SummEval's articles")
    parser.add_argument("--intervals", action="store_true", help="print the 95%% bootstrap intervals too")
    args = parser.parse_args()

    if not (args.work_dir / "data").exists():
        lay_out(args.data_root, args.work_dir / "data")
    for label in args.only:
        run_row(label, args)
    rows = [[f"`{label}`", *(cell(label, *column, args) for column in COLUMNS.values())] for label in ROWS]
    for row in [["method", *COLUMNS], ["---"] * (1 + len(COLUMNS)), *rows]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    try:
        main()
    except (PassageOrderingError, OSError) as error:
        sys.exit(f"Error: {error}")
