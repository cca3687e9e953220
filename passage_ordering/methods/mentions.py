"""The nouns and pronouns of a passage, with their grammatical roles, from spaCy. Each passage is parsed alone."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from modeling_bart_pointer.errors import InputError, PassageOrderingError

from ..extras import require

PARSER = "en_core_web_sm"
ABSENT, OTHER, OBJECT, SUBJECT = range(4)  # the highest role in a passage wins
ROLES = {
    **dict.fromkeys(("nsubj", "csubj"), SUBJECT),
    **dict.fromkeys(("dobj", "dative", "nsubjpass", "csubjpass", "attr", "oprd"), OBJECT),
}
SHARE_A_ROLE = ("conj", "appos")  # these take the role of the word that they depend on
LONGEST = 100_000  # characters; the parser needs about 1 GB for that many


@dataclass(frozen=True, slots=True)
class Mention:
    word: str  # in lower case
    lemma: str
    role: int
    kind: str  # "pronoun", "person", "singular", "plural", or "modifier" for a noun that qualifies another
    name: tuple[str, ...]  # all the words of the person's name that it is part of


def check_parser() -> None:
    require("classic", "spacy")
    if find_spec(PARSER) is None:
        raise PassageOrderingError(f"This needs spaCy's English model. Run: python -m spacy download {PARSER}")


@cache
def _parser() -> Any:
    check_parser()
    import spacy

    return spacy.load(PARSER)


@lru_cache(maxsize=50_000)
def mentions_in(text: str) -> Sequence[Mention]:
    if len(text) > LONGEST:
        raise InputError(f"A passage has {len(text):,} characters, and the parser's limit is {LONGEST:,}. Split it.")
    text = " ".join(re.sub("[\ud800-\udfff]", " ", unicodedata.normalize("NFKC", text)).split())
    parsed = _parser()(text)
    names = {
        token.i: tuple(x.lower_ for x in span) for span in parsed.ents if span.label_ == "PERSON" for token in span
    }
    return tuple(
        Mention(token.lower_, token.lemma_.lower(), _role(token), _kind(token), names.get(token.i, ()))
        for token in parsed
        if token.pos_ in ("NOUN", "PROPN") or token.tag_ in ("PRP", "PRP$")
    )


def _role(token: Any) -> int:
    while token.dep_ in SHARE_A_ROLE and token.head != token:
        token = token.head
    if token.dep_ == "pobj" and token.head.dep_ == "agent":  # the doer in a passive
        return SUBJECT
    return ROLES.get(token.dep_, OTHER)


def _kind(token: Any) -> str:
    if token.tag_ in ("PRP", "PRP$"):
        return "pronoun"
    if token.dep_ in ("compound", "nmod"):
        return "modifier"
    if token.ent_type_ == "PERSON":
        return "person"
    return "plural" if token.tag_ in ("NNS", "NNPS") else "singular"
