"""Checks on what callers pass. They need no torch, so a command can run them first."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from .errors import InputError

MAX_PASSAGES = 1000


def check_series(passages: Any, name: str = "passages") -> list[Any]:
    if isinstance(passages, str | bytes):
        raise InputError(
            f"{name} must be a list of strings, not one string. Split it first, as in text.splitlines(), "
            'or pass ["First passage.", "Second passage."].'
        )
    if isinstance(passages, Mapping | Set) or not isinstance(passages, Iterable):
        raise InputError(f"{name} must be a list of strings, not {type(passages).__name__}.")
    return list(passages)


def check_passages(passages: Any, name: str = "passages") -> list[str]:
    """The passages as a list, or an error that says what is wrong with them."""
    passages = check_series(passages, name)
    for index, passage in enumerate(passages):
        if not isinstance(passage, str):
            raise InputError(f"{name}[{index}] is {type(passage).__name__}, but each passage must be a string.")
    return passages


def check_length(passages: list[Any], name: str = "passages") -> list[Any]:
    if len(passages) > MAX_PASSAGES:
        raise InputError(
            f"{name} has {len(passages):,} passages, and the limit is {MAX_PASSAGES:,}. Order it in parts."
        )
    return passages


def check_document(passages: Any, name: str = "passages") -> list[str]:
    return check_length(check_passages(passages, name), name)


def check_documents(documents: Any) -> list[list[str]]:
    if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
        raise InputError(f"documents must be a list of lists of strings, not {type(documents).__name__}.")
    return [check_document(passages, f"documents[{index}]") for index, passages in enumerate(documents)]


def check_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InputError(f"{name} is {value!r}. Use a whole number of {least} or more.")
