"""Lay out test sets from sources that the default model was not trained on, for accuracy.py."""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from passage_ordering import PassageOrderingError, prepare
from passage_ordering.atomic import check_vacant, new_folder
from passage_ordering.text_files import read_json_lines

if TYPE_CHECKING:
    from benchmarks.coherence_data import without_boilerplate
else:
    from coherence_data import without_boilerplate

OPENING_LETTERS = 40
Documents = list[list[str]]


def column(path: Path, name: str = "passages") -> Iterator[list[str]]:
    return (row[name] for _, row in read_json_lines(path))


def opening(passage: str) -> str:
    """Its first letters, which outlast a change of markup or spacing."""
    return re.sub("[^a-z]", "", passage.lower())[:OPENING_LETTERS]


def wikitext(data_root: Path) -> Documents:
    """The introductions of good and featured articles."""
    with TemporaryDirectory() as scratch:
        source = data_root / "raw" / "wikipedia" / "wikitext2_raw_test_crlf.txt"
        return list(prepare("wikipedia", source, Path(scratch, "wikitext"))["test"]["passages"])


def wikinews(data_root: Path) -> Documents:
    """Whole articles, without the title and the date."""
    topics = read_json_lines(data_root / "multidoc" / "multiling2011.jsonl")
    return [article["text"][2:] for _, topic in topics for article in topic["documents"]]


def accidents(data_root: Path) -> Documents:
    reports = column(data_root / "coherence" / "accidents" / "test.jsonl", "sentences")
    return [without_boilerplate(sentences) for sentences in reports]


def summaries(data_root: Path) -> Documents:
    return list(column(data_root / "corpus" / "summaries" / "validation.jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path, help="the folder that holds corpus, raw, multidoc and coherence")
    parser.add_argument("output", type=Path, help="a new folder")
    args = parser.parse_args()
    check_vacant(args.output)
    trains = args.data_root.glob("corpus/*/train.jsonl")
    seen = {opening(passage) for path in trains for passages in column(path) for passage in passages}
    seen = {letters for letters in seen if len(letters) == OPENING_LETTERS}
    with new_folder(args.output) as scratch:
        for source in (wikitext, wikinews, accidents, summaries):
            documents = [passages for passages in source(args.data_root) if len(passages) > 1]
            unseen = [passages for passages in documents if seen.isdisjoint(map(opening, passages))]
            (folder := scratch / source.__name__).mkdir()
            (folder / "test.jsonl").write_text("".join(json.dumps({"passages": own}) + "\n" for own in unseen))
            print(f"{folder.name}: {len(unseen)} documents, and {len(documents) - len(unseen)} too like a training one")


if __name__ == "__main__":
    try:
        main()
    except PassageOrderingError as error:
        sys.exit(f"Error: {error}")
