"""The dataset card. Its header is what tells `load_dataset` where the splits are."""

from .builder import OrderingBuilder
from .writer import Report

CARD = """\
---
pretty_name: {builder.TITLE} for passage ordering
tags:
- passage-ordering
- sentence-ordering
configs:
- config_name: default
  # `datasets` keys its cache by this header and not by the data, so the header holds the data's hash.
  description: content {report.content_hash}
  data_files:
{files}
---

# {builder.TITLE} for passage ordering

{builder.ABOUT}

| column | holds |
|---|---|
| `id` | the document's id |
| `passages` | its passages in their true order |
| `shuffled` | the same passages, in a shuffle that is seeded by the id |
| `label` | the true order as indices: `shuffled[label[k]] == passages[k]` |

## Splits

| split | documents |
|---|---|
{counts}

{how_split}

## Left out

{omissions}

## Credit and terms

{builder.CREDIT}

Terms: {builder.TERMS}
"""


def make_card(builder: OrderingBuilder, report: Report) -> str:
    how_split = "The splits are the source's own."
    if report.hashed:
        how_split = (
            f"{report.hashed:,} documents came with no split. A hash of the id puts each in train, validation or "
            "test, with chances of 80%, 10% and 10%, so figures are not strictly comparable with published ones."
        )
    return CARD.format(
        builder=builder,
        report=report,
        files="\n".join(f"  - split: {split}\n    path: data/{split}.parquet" for split in report.splits),
        counts="\n".join(f"| {split} | {report.counts[split]:,} |" for split in report.splits),
        how_split=how_split,
        # An indented block, so that file names stay text.
        omissions="\n".join("    " + " ".join(line.split()) for line in report.omissions()) or "Nothing.",
    )
