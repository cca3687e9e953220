"""Decides which mentions are one entity. The rules see a document as a set of passages, and never as a sequence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from modeling_bart_pointer.errors import InputError

from .mentions import SUBJECT, Mention
from .scoring import field_of
from .words import words

_PRONOUNS = {
    "I": "i me my mine myself",
    "we": "we us our ours ourselves",
    "you": "you your yours yourself yourselves",
    "he": "he him his himself",
    "she": "she her hers herself",
    "it": "it its itself",
    "they": "they them their theirs themselves",
}
PRONOUNS = {form: pronoun for pronoun, forms in _PRONOUNS.items() for form in forms.split()}
# The kinds of noun that a pronoun may stand for, the likeliest first.
STANDS_FOR = {"he": ("person", "singular"), "she": ("person", "singular"), "it": ("singular",), "they": ("plural",)}


def by_noun(mentions: Sequence[Sequence[Mention]]) -> list[list[tuple[str, int]]]:
    """Each passage's entities and their roles, with no coreference: identical nouns are one entity."""
    return [[(x.word, x.role) for x in passage if x.kind != "pronoun"] for passage in mentions]


def by_coreference(mentions: Sequence[Sequence[Mention]], passages: Sequence[Any]) -> list[list[tuple[str, int]]]:
    """Each passage's entities and their roles. What a passage's `coreference` says overrides the rules."""
    surnames = _surnames(mentions)

    def noun(mention: Mention) -> str:
        word = mention.name[-1] if mention.name else mention.word
        return surnames.get(word, word) if mention.name or word in surnames else mention.lemma

    subjects = Counter((x.kind, noun(x)) for passage in mentions for x in passage if x.role == SUBJECT)
    ranked = sorted(subjects, key=lambda key: (-subjects[key], key))
    likeliest = {
        pronoun: next((entity for kind in kinds for own, entity in ranked if own == kind), pronoun)
        for pronoun, kinds in STANDS_FOR.items()
    }

    def entities(passage: Sequence[Mention], supplied: dict[str, str]) -> list[tuple[str, int]]:
        found = []
        subject_here: dict[str, str] = {}  # by kind, so far in this passage
        for mention in passage:
            if mention.word in supplied:
                entity = supplied[mention.word]
                entity = surnames.get(entity.rpartition(" ")[2], entity)
            elif mention.kind == "pronoun":
                pronoun = PRONOUNS.get(mention.word, mention.word)
                kind = STANDS_FOR.get(pronoun, ("",))[0]
                entity = subject_here.get(kind) or likeliest.get(pronoun, pronoun)
            else:
                entity = noun(mention)
                if mention.role == SUBJECT:
                    subject_here[mention.kind] = entity
            found.append((entity, mention.role))
        return found

    return [entities(own, _supplied(passage)) for own, passage in zip(mentions, passages, strict=True)]


def _surnames(mentions: Sequence[Sequence[Mention]]) -> dict[str, str]:
    """For a word that only one person's full name holds, that name's last word."""
    pairs = {(word, x.name[-1]) for passage in mentions for x in passage if len(x.name) > 1 for word in x.name}
    holders = Counter(word for word, _ in pairs)
    return {word: surname for word, surname in pairs if holders[word] == 1}


def _supplied(passage: Any) -> dict[str, str]:
    given = field_of(passage, "coreference") or {}
    if not isinstance(given, Mapping) or not all(isinstance(x, str) for pair in given.items() for x in pair):
        raise InputError(
            f'A passage has the coreference {given!r}. Map its mentions to entities, as in {{"She": "Mara"}}.'
        )
    return {word: entity.lower() for mention, entity in given.items() for word in words(mention)}
