"""arXiv abstracts."""

from collections.abc import Iterator
from itertools import groupby

from .builder import OrderingBuilder
from .documents import Broken, Document, Ignored, Item, at_least_two, text_id
from .records import TABLES, Record, convert_rows, read_rows
from .sources import Member
from .splitting import sentences


class Arxiv(OrderingBuilder):
    TITLE = "arXiv"
    ABOUT = (
        "The sentences of arXiv abstracts. The files of Chen et al. are taken as they are. Abstracts from other "
        "sources are split by sentencex, and those of one sentence are dropped."
    )
    CREDIT = "arXiv and the abstracts' authors. The ordering benchmark is by Chen, Qiu and Huang (2016)."
    TERMS = "arXiv's metadata is CC0."
    LAYOUTS = "train.txt, valid.txt and test.txt of Chen et al., or JSON Lines, CSV or Parquet with an `abstract`."
    HOW_TO_GET = (
        "The published splits are in the Google Drive folder linked from github.com/FudanNLP/NeuralSentenceOrdering; "
        "all abstracts are in Kaggle's Cornell-University/arxiv."
    )
    HUB_FILES = ("gfissore/arxiv-abstracts-2021", ["*.jsonl.gz", "*.jsonl", "*.parquet"])

    def read(self, member: Member) -> Iterator[Item]:
        if member.path.suffix in TABLES:
            yield from convert_rows(read_rows(member, ["abstract"]), _from_abstract)
        elif member.path.suffix == ".txt" and not member.path.name.startswith(("readme", "license")):
            yield from _read_blocks(member)
        else:
            yield Ignored(member.name)


def _from_abstract(record: Record) -> Item:
    abstract = record.text("abstract")
    return at_least_two(
        Document(record.identifier("id", "paperId", "arxiv_id") or text_id(abstract), sentences(abstract))
    )


def _read_blocks(member: Member) -> Iterator[Item]:
    """Blocks between blank lines: the id, the categories, then a sentence a line."""
    split = member.split
    for filled, group in groupby(member.lines(), key=lambda numbered: bool(numbered[1].strip())):
        if filled:
            numbers, lines = zip(*group, strict=True)
            if len(lines) < 3:
                yield Broken(f"{member.name}, line {numbers[0]}: a block needs an id, categories and a sentence")
            else:
                yield Document(lines[0].strip(), [line.strip() for line in lines[2:]], split)
