"""ROCStories: everyday stories of five sentences."""

from collections.abc import Iterator

from .builder import OrderingBuilder
from .documents import Document, Ignored, Item, text_id
from .errors import SourceError
from .records import TABLES, Record, convert_rows, read_rows
from .sources import Member


class RocStories(OrderingBuilder):
    TITLE = "ROCStories"
    ABOUT = "Everyday stories of five sentences. A Story Cloze record counts as a story with its right ending."
    CREDIT = "Mostafazadeh et al. (2016), and the crowd workers who wrote the stories."
    TERMS = "Free on request from the University of Rochester; no licence is stated."
    LAYOUTS = "CSV or TSV with sentence1 to sentence5, Story Cloze CSV, or JSON Lines or Parquet with `sentences`."
    HOW_TO_GET = "Ask for the spring 2016 and winter 2017 files at cs.rochester.edu/nlp/rocstories."
    HUB_FILES = ("shawon/rocstories-combined", ["*.parquet"])

    def read(self, member: Member) -> Iterator[Item]:
        if member.path.suffix not in TABLES:
            yield Ignored(member.name)
            return
        # Story Cloze's "test" and "val" are another task's splits, and the Hub's "train" is the whole corpus.
        csv = member.path.suffix in (".csv", ".tsv")
        yield from convert_rows(
            read_rows(member, ["sentence1", "InputSentence1"]),
            lambda record: _story(record, member.split if csv and record.find("sentence1") else None),
        )


def _story(record: Record, split: str | None) -> Document:
    if record.find("InputSentence1") is not None:
        ending = record.identifier("AnswerRightEnding")
        if ending not in ("1", "2"):
            raise SourceError("AnswerRightEnding must be 1 or 2")
        story = [record.text(f"InputSentence{n}") for n in range(1, 5)] + [
            record.text(f"RandomFifthSentenceQuiz{ending}")
        ]
    elif record.find("sentences") is not None:
        story = record.texts("sentences")
    else:
        story = [record.text(f"sentence{n}") for n in range(1, 6)]
    story = [sentence.strip() for sentence in story]
    if len(story) != 5 or not all(story):
        raise SourceError("a story must have five sentences, none of them empty")
    return Document(record.identifier("storyid", "InputStoryid", "id") or text_id(" ".join(story)), story, split)
