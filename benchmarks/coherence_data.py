"""Lays out the documents of the coherence benchmark, so that every method reads the same files."""

import json
import re
from pathlib import Path
from typing import Any

from passage_ordering.atomic import new_folder
from passage_ordering.text_files import read_json_lines

NOTICE = re.compile(r"This is preliminary information|Any errors in this report")
DATELINE = re.compile(r"^.{0,60}?\(AP\)[\s_-]*", re.IGNORECASE)
SLUG = re.compile(r"\||^(BC|PM|AM)-")
LONGEST_SLUG = 6  # in the pieces that the sentence splitter cut it into


def without_boilerplate(sentences: list[str]) -> list[str]:
    """Drop the notice that opens an accident report, or a wire story's slug lines and dateline."""
    lead = next((index for index, text in enumerate(sentences[:LONGEST_SLUG]) if "(AP)" in text.upper()), None)
    if lead is not None:
        opening = DATELINE.sub("", sentences[lead].rpartition("|")[2])
        return [text for text in [opening, *sentences[lead + 1 :]] if text]
    while sentences and (NOTICE.match(sentences[0]) or SLUG.search(sentences[0])):
        sentences = sentences[1:]
    return sentences


def lay_out(data_root: Path, folder: Path) -> None:
    """For each set: `test`, `all` of its training documents, and those again as `train` and `validation`."""
    with new_folder(folder) as scratch:
        for name in ("accidents", "earthquakes"):
            for bare in (False, True):
                train, test = (
                    [_row(row, name, bare) for _, row in read_json_lines(data_root / "coherence" / name / file)]
                    for file in ("train.jsonl", "test.jsonl")
                )
                kept = [row for index, row in enumerate(train) if index % 10]
                splits = {"all": train, "train": kept, "validation": train[::10], "test": test}
                (target := scratch / (f"{name}-bare" if bare else name)).mkdir()
                for split, rows in splits.items():
                    (target / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def _row(row: dict[str, Any], name: str, bare: bool) -> dict[str, Any]:
    """Only Accidents has all its published permutations. The other sets get seeded ones."""
    if name == "accidents" and not bare:
        return row
    return {"id": row["id"], "sentences": without_boilerplate(row["sentences"]) if bare else row["sentences"]}
