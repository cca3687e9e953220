"""The three-line interface."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling_bart_pointer import InputError, Ordering
from modeling_bart_pointer.checks import check_orders, check_search, check_series
from modeling_bart_pointer.document import Document, Passage, make_document, make_documents, text_of

from . import revision
from .locations import locate
from .methods.protocol import Method
from .methods.registry import is_method, load_method

if TYPE_CHECKING:
    import torch

Positions = int | Sequence[int] | None
Pairs = Iterable[tuple[int, int]] | None


class Orderer:
    """Puts shuffled passages in order. A passage is a string, or a dict with `text` and any other keys.

    Args:
        path_or_hub_id: A trained model's or fitted method's folder, or a Hub name. Default: the model in
            this package, which downloads `facebook/bart-base` on first use. "large" is more accurate and
            slower, and downloads `facebook/bart-large-mnli`.
        precision: `auto` takes what the hardware does fastest: `int8`, `bf16`, `fp16` or `fp32`.
        device: A torch device. Default: a CUDA GPU if there is one, and otherwise the CPU.

    Raises:
        ModelError: The model cannot be found or read, or has no trained pointer.
        InputError: An argument cannot be used as given.
    """

    def __init__(
        self,
        path_or_hub_id: str | os.PathLike[str] | None = None,
        *,
        precision: str = "auto",
        device: "str | int | torch.device | None" = None,
    ) -> None:
        self._arguments = locate(path_or_hub_id), precision, device
        self._method = _load(*self._arguments)
        self.precision: str = getattr(self._method, "precision", "fp32")

    @property
    def device(self) -> "torch.device":
        import torch

        return torch.device(getattr(self._method, "device", "cpu"))

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, such as a worker of `datasets.map`, loads the model for itself."""
        return _reopen, self._arguments

    def order(
        self,
        passages: Iterable[Passage],
        *,
        beam_size: int | None = None,
        first: Positions = None,
        last: Positions = None,
        before: Pairs = None,
        keep_source_order: bool = False,
        alternatives: int = 0,
        votes: int = 1,
    ) -> Ordering:
        """Put one document's passages in order. The order that they come in makes no difference.

        Args:
            beam_size: The search's width: 1 is greedy, and the default is the model's own.
            first: The position in `passages` of the one that opens the text, or a list for a fixed opening.
            last: The same for its end.
            before: Pairs of positions `(a, b)`: `a` comes somewhere before `b`.
            keep_source_order: Dicts with the same `source` stay in the order of their `position`, or as given.
            alternatives: How many of the next best orders to give.
            votes: How many shuffles of the input the model reads. Each costs a pass.
        """
        document = make_document(passages, first=first, last=last, before=before, keep_source_order=keep_source_order)
        return self._order([document], beam_size, alternatives, votes)[0]

    def order_many(
        self,
        documents: Iterable[Iterable[Passage]],
        *,
        beam_size: int | None = None,
        first: Positions = None,
        last: Positions = None,
        before: Pairs = None,
        keep_source_order: bool = False,
        alternatives: int = 0,
        votes: int = 1,
    ) -> list[Ordering]:
        """`order` for each document. They are batched by length, and the results keep the caller's order."""
        checked = make_documents(documents, first=first, last=last, before=before, keep_source_order=keep_source_order)
        return self._order(checked, beam_size, alternatives, votes)

    def score(self, passages: Iterable[Passage]) -> float:
        """Rate the passages as they stand: higher for a more coherent order, and at most 0 from BART.

        Scores compare orders of the same passages. A longer text scores lower, however well it reads.
        """
        document = make_document(passages)
        return self._method.score(document, [range(len(document.texts))])[0]

    def score_orders(self, passages: Iterable[Passage], orders: Iterable[Iterable[int]]) -> list[float]:
        """`score` for several orders, each a list of positions in `passages`, from one reading of the text."""
        document = make_document(passages)
        return self._method.score(document, check_orders(orders, len(document.texts)))

    def insert(self, passages: Iterable[Passage], new: Passage) -> revision.Insertion:
        """Find the best place for `new` among `passages`, which keep their order."""
        text_of(new, "new")
        return revision.insert(self._method, make_document([*check_series(passages), new]))

    def review(self, passages: Iterable[Passage]) -> revision.Review:
        """Rate the passages as they stand, and find those that would read better elsewhere."""
        return revision.review(self._method, make_document(passages))

    def _order(self, documents: list[Document], beam_size: int | None, alternatives: int, votes: int) -> list[Ordering]:
        check_search(beam_size, alternatives, votes)
        if votes == 1:
            return self._method.order(documents, beam_size, alternatives)
        from .methods.bart_pointer import BartPointer

        if not isinstance(self._method, BartPointer):
            raise InputError("votes is for BART models. Leave it out for this method.")
        return self._method.order(documents, beam_size, alternatives, votes)


def _load(name: str, precision: str, device: Any) -> Method:
    if not is_method(name):
        from .methods.bart_pointer import BartPointer

        return BartPointer(name, precision, device)
    if precision not in ("auto", "fp32"):
        raise InputError(f"precision is {precision!r}, but '{name}' is not a BART model. Use 'auto'.")
    return load_method(Path(name), device)


def _reopen(name: str, precision: str, device: Any) -> Orderer:
    return Orderer(name, precision=precision, device=device)
