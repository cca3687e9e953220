"""The stories of a news archive."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import archives
from .articles import Article
from .builder import OrderingBuilder
from .documents import Document, Dropped, Item, at_least_two, stable_hash
from .splitting import check_unit

STORY_TYPES = (None, "story", "news story", "news")
MOST_PASSAGES = 1000


class News(OrderingBuilder):
    """Args, beside those of every builder:

    unit: What a passage is: `sentences` or `paragraphs`.
    """

    TITLE = "Newswire"
    ABOUT = (
        "The stories of a news archive, without their headlines. Advisories, digests and other documents that are "
        "not stories are dropped, and so are repeats of a story."
    )
    CREDIT = "The news agencies; AQUAINT, AQUAINT-2 and Gigaword are published by the Linguistic Data Consortium."
    TERMS = "Those of your licence for the archive. Read it before you pass this text on."
    LAYOUTS = archives.LAYOUTS
    HOW_TO_GET = "Give the file or folder of your copy of AQUAINT, AQUAINT-2 or Gigaword."

    def __init__(self, source: str | Path | None = None, *, unit: str = "sentences", **kwargs: Any) -> None:
        self.unit = check_unit(unit)
        # A licensed archive cannot be mended, so its damaged documents are always listed and left out.
        super().__init__(source, **{**kwargs, "skip_broken": True})

    def options(self) -> list[str]:
        return [self.unit]

    def items(self) -> Iterator[Item]:
        self._seen: set[int] = set()
        return (self._story(x) if isinstance(x, Article) else x for x in archives.read_archive(self.files))

    def _story(self, article: Article) -> Item:
        if article.type not in STORY_TYPES:
            return Dropped("not a story, by its type")
        passages = [passage["text"] for passage in article.passages(self.unit)]
        if len(passages) > MOST_PASSAGES:
            return Dropped(f"more than {MOST_PASSAGES:,} passages")
        # Wires repeat a story under new ids, which could put it in two splits.
        digest = stable_hash("\n".join(passages))
        if len(passages) > 1 and digest in self._seen:
            return Dropped("the same text as an earlier story")
        self._seen.add(digest)
        return at_least_two(Document(article.id, passages))
