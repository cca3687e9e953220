"""A caller's document, checked. It needs no torch, so a command can refuse bad input first."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .checks import check_length, check_series
from .constraints import Constraints, make_constraints
from .errors import InputError
from .result import indices_in

Passage = str | Mapping[str, Any]


@dataclass(frozen=True)
class Document:
    """Passages as they were given, their texts, and what is known of their order."""

    passages: list[Any]
    texts: list[str]
    constraints: Constraints = field(default_factory=Constraints)

    def settle(self, order: Sequence[int]) -> list[int]:
        """The order with identical texts as they came in, unless the constraints forbid that."""
        settled = indices_in(self.texts, [self.texts[index] for index in order])
        return settled if self.constraints.allow(settled) else list(order)


def text_of(passage: Any, name: str = "passage") -> str:
    """A passage is a string, or a mapping that has one under `text` beside any other keys."""
    text = passage.get("text") if isinstance(passage, Mapping) else passage
    if not isinstance(text, str):
        raise InputError(
            f"{name} is {type(passage).__name__}, but each passage must be a string, or a dict with one under 'text'."
        )
    return text


def make_document(passages: Any, name: str = "passages", **constraints: Any) -> Document:
    """Check one document. `constraints` are `first`, `last`, `before` and `keep_source_order`."""
    given = check_length(check_series(passages, name), name)
    texts = [text_of(passage, f"{name}[{index}]") for index, passage in enumerate(given)]
    try:
        return Document(given, texts, make_constraints(given, **constraints))
    except InputError as error:
        raise InputError(str(error) if name == "passages" else f"{name}: {error}") from None


def make_documents(documents: Any, **constraints: Any) -> list[Document]:
    """Check several documents, each under the same constraints."""
    if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
        raise InputError(f"documents must be a list of lists of strings, not {type(documents).__name__}.")
    # An iterator would be used up by the first document.
    constraints = {key: list(x) if hasattr(x, "__next__") else x for key, x in constraints.items()}
    return [make_document(passages, f"documents[{index}]", **constraints) for index, passages in enumerate(documents)]
