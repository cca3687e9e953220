"""CNN and Daily Mail news stories."""

import hashlib
from collections.abc import Iterator
from itertools import takewhile

from .builder import OrderingBuilder
from .documents import Document, Dropped, Ignored, Item, at_least_two
from .sources import Member, visit

MOST_PASSAGES, MOST_WORDS = 20, 1024
URL_LISTS = ("all_train.txt", "all_val.txt", "all_test.txt")


class CnnDailyMail(OrderingBuilder):
    TITLE = "CNN/DailyMail"
    ABOUT = (
        f"The paragraphs of news stories, without their highlights. Stories of more than {MOST_PASSAGES} paragraphs "
        f"or {MOST_WORDS:,} words are dropped, as in Calizzano, Ostendorff and Rehm (2021)."
    )
    CREDIT = "CNN and the Daily Mail; collected by Hermann et al. (2015), with the URL lists of abisee/cnn-dailymail."
    TERMS = "The stories belong to their publishers."
    LAYOUTS = (
        ".story files or their archives, with all_train.txt, all_val.txt and all_test.txt for the official splits. "
        "The rows of abisee/cnn_dailymail on the Hub have lost their paragraph breaks and cannot serve."
    )
    HOW_TO_GET = (
        "Put cnn_stories.tgz and dailymail_stories.tgz from cs.nyu.edu/~kcho/DMQA in one folder with url_lists "
        "from github.com/abisee/cnn-dailymail."
    )
    HUB_FILES = ("ccdv/cnn_dailymail", ["*_stories.tgz"])
    URLS = tuple(
        f"https://raw.githubusercontent.com/abisee/cnn-dailymail/master/url_lists/{name}" for name in URL_LISTS
    )

    def items(self) -> Iterator[Item]:
        self._splits = dict(visit(self.files, _listed_stories))
        return super().items()

    def read(self, member: Member) -> Iterator[Item]:
        if member.path.suffix == ".story":
            yield self._story(member)
        elif member.path.name not in URL_LISTS:
            yield Ignored(member.name)

    def _story(self, member: Member) -> Item:
        name = member.path.stem
        if self._splits and name not in self._splits:  # it may be a test story whose list is not here
            return Dropped("in none of the URL lists")
        lines = takewhile(lambda line: not line.startswith("@highlight"), (line.strip() for _, line in member.lines()))
        passages = [line for line in lines if line]
        if len(passages) > MOST_PASSAGES:
            return Dropped(f"more than {MOST_PASSAGES} passages")
        if sum(len(passage.split()) for passage in passages) > MOST_WORDS:
            return Dropped(f"more than {MOST_WORDS:,} words")
        return at_least_two(Document(name, passages, self._splits.get(name)))


def _listed_stories(member: Member) -> Iterator[tuple[str, str | None]]:
    """A story's file is named by the SHA-1 of its URL."""
    if member.path.name in URL_LISTS:
        split = member.split
        for _, url in member.lines():
            if url.strip():
                yield hashlib.sha1(url.strip().encode(), usedforsecurity=False).hexdigest(), split
