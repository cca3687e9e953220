"""Words, for the methods that need no parser."""

import re
import unicodedata

# English words that say nothing of a topic.
_FUNCTION_WORDS = """
a an the this that these those some any each every no not nor all both other another such same own
i me my we us our you your he him his she her it its they them their who whom whose which what there here
am is are was were be been being have has had having do does did will would shall should can could may might must
and or but if so as than then because while when where why how also too very just only more most
of in on at to for from by with about into onto over under up down out off through between after before during
s t d ll m re ve
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def cased_words(text: str) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text))


def words(text: str) -> list[str]:
    return [word.casefold() for word in cased_words(text)]


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in FUNCTION_WORDS]
