"""VIST: stories told about five photos."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .builder import OrderingBuilder
from .documents import Broken, Document, Dropped, Ignored, Item
from .errors import SourceError
from .records import read_json
from .sources import Member

STORY_LENGTH = 5


class Vist(OrderingBuilder):
    TITLE = "VIST"
    ABOUT = "Five-sentence stories about photo albums, as their writers typed them. Incomplete stories are dropped."
    CREDIT = "Huang et al. (2016), Visual Storytelling, and the crowd workers who wrote the stories."
    TERMS = "No licence is stated."
    LAYOUTS = "{train,val,test}.story-in-sequence.json, or SIS-with-labels.tar.gz."
    HOW_TO_GET = "Get SIS-with-labels.tar.gz from visionandlanguage.net/VIST."
    URLS = ("https://visionandlanguage.net/VIST/json_files/story-in-sequence/SIS-with-labels.tar.gz",)

    def read(self, member: Member) -> Iterator[Item]:
        if member.path.suffix != ".json" or "description-in-isolation" in member.path.name:
            yield Ignored(member.name)
            return
        content = read_json(member.lines(), member.name)  # a story's sentences may be anywhere in the file
        if not isinstance(content, dict) or not isinstance(content.get("annotations"), list):
            raise SourceError(f"{member.name} has no list of `annotations`. Give {self.LAYOUTS}")
        stories = defaultdict(list)
        for number, annotation in enumerate(content["annotations"], 1):
            if sentence := _sentence(annotation):
                stories[sentence[0]].append(sentence[1:])
            else:
                cause = "it needs a story_id, a worker_arranged_photo_order and an original_text"
                yield Broken(f"{member.name}, annotation {number}: {cause}")
        for story_id, story in stories.items():
            story.sort()
            if len(story) == len(dict(story)) == STORY_LENGTH and all(text for _, text in story):
                yield Document(story_id, [text for _, text in story], member.split)
            else:
                yield Dropped(f"incomplete: not {STORY_LENGTH} sentences")


def _sentence(annotation: Any) -> tuple[str, int, str] | None:
    try:
        (record,) = annotation
        return str(record["story_id"]), int(record["worker_arranged_photo_order"]), record["original_text"].strip()
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
