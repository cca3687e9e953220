"""Time `Orderer()` against its yardsticks, and print Markdown tables. Run it on an idle machine."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from yardsticks import Bart, Bert, Documents, Job

from modeling_bart_pointer import BartForPassageOrdering
from passage_ordering import Orderer
from passage_ordering.evaluation.systems import load_cases

ROOT = Path(__file__).resolve().parent.parent
# Each kind's folder, its documents for the fast contenders, and how many of those the slow ones get.
KINDS = {"stories": ("rocstories", 64, 4), "abstracts": ("arxiv", 16, 2), "news": ("news", 6, 1)}
LOAD_BART = "from transformers import AutoModel; AutoModel.from_pretrained('facebook/bart-base')"
PEAK_MEMORY = (
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, capture_output=True); "
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)


def documents_of(data_root: Path, name: str, count: int) -> Documents:
    return [case.true for case in load_cases(str(data_root / name), "validation", max_samples=count).chosen]


def best_times(jobs: list[Job], rounds: int) -> list[float]:
    """Each job's shortest time in ms. They take turns, so that a slow spell of the machine falls on all."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            own.append(1000 * (time.perf_counter() - started))
    return [min(own) for own in times]


def ours(orderer: Orderer, documents: Documents, alone: bool) -> Job:
    return (lambda: [orderer.order(own) for own in documents]) if alone else partial(orderer.order_many, documents)


def table(*header: str) -> Callable[..., None]:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    return lambda *cells: print(f"| {' | '.join(cells)} |", flush=True)


def against_the_encoder(data_root: Path, rounds: int) -> None:
    orderer, bart = Orderer(), Bart()
    trial = documents_of(data_root, "rocstories", 4)
    times = best_times([bart.bare_encoder(trial, precision, False) for precision in bart.encoders], 2)
    fastest = list(bart.encoders)[times.index(min(times))]
    row = table("ms a document", f"ours, {orderer.precision}", f"bare encoder, {fastest}", "ratio")
    for kind, (name, count, _) in KINDS.items():
        documents = documents_of(data_root, name, count)
        for alone in (True, False):
            own, bare = best_times(
                [ours(orderer, documents, alone), bart.bare_encoder(documents, fastest, alone)], rounds
            )
            label = f"{kind}, {'alone' if alone else 'in bulk'}"
            row(label, f"{own / count:.1f}", f"{bare / count:.1f}", f"{own / bare:.2f}")


def against_the_large_model(data_root: Path, rounds: int) -> None:
    orderers = Orderer(), Orderer("large")
    row = table("ms a document, in bulk", "default", "large", "ratio")
    for kind, (name, count, _) in KINDS.items():
        documents = documents_of(data_root, name, count)
        default, large = best_times([ours(orderer, documents, alone=False) for orderer in orderers], rounds)
        row(kind, f"{default / count:.0f}", f"{large / count:.0f}", f"{large / default:.1f}")


def against_other_orderers(data_root: Path, rounds: int) -> None:
    orderer, bart, bert = Orderer(), Bart(), Bert()
    with TemporaryDirectory() as folder:
        BartForPassageOrdering.from_backbone("facebook/bart-base", decoder_input="tokens").save_pretrained(folder)
        paper = Orderer(folder)
    row = table("ms a document", "ours", "ours, the paper's architecture", "the authors' way", "the pairwise way")
    for kind, (name, count, few) in KINDS.items():
        everything = sorted(documents_of(data_root, name, count), key=lambda own: sum(map(len, own)))
        for alone in (True, False):
            size = few if alone else max(2, count // 4)
            documents = everything[(count - size) // 2 :][:size]  # of middling length
            fast = best_times([ours(own, documents, alone) for own in (orderer, paper)], rounds)
            (authors,) = best_times([bart.authors_way(documents, alone)], 1)
            (pairwise,) = best_times([bert.pairwise_way(documents[:few], alone)], 1)
            times = [ms / size for ms in (*fast, authors)] + [pairwise / few]
            row(f"{kind}, {'alone' if alone else 'in bulk'}", *(f"{ms:,.0f}" for ms in times))


def by_length(data_root: Path, rounds: int) -> None:
    orderer = Orderer()
    sentences = [sentence for story in documents_of(data_root, "rocstories", 200) for sentence in story]
    row = table("sentences", "ms as one document", "ms as documents of ten")
    for size in (10, 100, 1000):
        tens = [sentences[start : start + 10] for start in range(0, size, 10)]
        times = best_times([ours(orderer, [sentences[:size]], True), ours(orderer, tens, False)], min(rounds, 2))
        row(f"{size:,}", *(f"{ms:,.0f}" for ms in times))


def whole_processes(data_root: Path, rounds: int) -> None:
    row = table("process", "seconds", "peak MB")
    with TemporaryDirectory() as folder:

        def run(label: str, times: int, *words: object) -> None:
            # A small parent measures it: a child's peak starts at its parent's size.
            command = [sys.executable, "-S", "-c", PEAK_MEMORY, sys.executable, *map(str, words)]
            env, peaks = {**os.environ, "HF_ASSETS_CACHE": folder}, []
            (ms,) = best_times([lambda: peaks.append(int(subprocess.check_output(command, env=env)))], times)
            row(label, f"{ms / 1000:.1f}", f"{max(peaks) / 1024:,.0f}")

        order = ("-m", "passage_ordering", "order")
        run("importing transformers and loading bart-base", rounds, "-c", LOAD_BART)
        run("`order` on a story, first run", 1, *order, ROOT / "examples" / "shuffled.txt")
        run("`order` on a story, later runs", rounds, *order, ROOT / "examples" / "shuffled.txt")
        for size in (200, 2000):
            path = Path(folder, "stories.jsonl")
            stories = islice(cycle(documents_of(data_root, "rocstories", size)), size)
            path.write_text("".join(json.dumps(story) + "\n" for story in stories))
            run(f"`order` on {size:,} stories as JSON Lines", 1, *order, path)


PARTS = {
    "encoder": against_the_encoder,
    "others": against_other_orderers,
    "large": against_the_large_model,
    "length": by_length,
    "process": whole_processes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path, help="holds rocstories, arxiv and news, each with a validation split")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"{torch.get_num_threads()} threads, {torch.backends.cpu.get_cpu_capability()}, torch {torch.__version__}")
    with torch.inference_mode():
        for part in args.only:
            PARTS[part](args.data_root, args.rounds)


if __name__ == "__main__":
    main()
