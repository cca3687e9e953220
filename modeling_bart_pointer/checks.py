"""Checks on what callers pass. They need no torch, so a command can run them first."""

import operator
from collections.abc import Iterable, Mapping, Set
from typing import Any

from .errors import InputError

MAX_PASSAGES = 1000
MAX_ALTERNATIVES = 100
MAX_VOTES = 32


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


def check_orders(orders: Any, size: int) -> list[list[int]]:
    try:
        checked = [[operator.index(position) for position in order] for order in orders]
    except TypeError:
        raise InputError("orders must be a list of lists of positions, as in [[0, 1, 2], [2, 0, 1]].") from None
    for number, order in enumerate(checked):
        if sorted(order) != list(range(size)):
            raise InputError(f"orders[{number}] must hold each number from 0 to {size - 1} once.")
    return checked


def check_count(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= (value if most is None else most):
        bounds = f"from {least} to {most}" if most else f"of {least} or more"
        raise InputError(f"{name} is {value!r}. Use a whole number {bounds}.")


def check_search(beam_size: object = None, alternatives: object = 0, votes: object = 1) -> None:
    if beam_size is not None:
        check_count("beam_size", beam_size)
    check_count("alternatives", alternatives, 0, MAX_ALTERNATIVES)
    check_count("votes", votes, 1, MAX_VOTES)
