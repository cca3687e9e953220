"""What `Orderer` needs of a method. Its input has been checked, and may hold 0 to 1,000 passages."""

from collections.abc import Sequence
from typing import Protocol

from modeling_bart_pointer.document import Document
from modeling_bart_pointer.result import Ordering


class Method(Protocol):
    def order(
        self, documents: Sequence[Document], beam_size: int | None = None, alternatives: int = 0
    ) -> list[Ordering]:
        """Each document's best order among those that its constraints allow."""

    def score(self, document: Document, orders: Sequence[Sequence[int]]) -> list[float]:
        """Rate orders of one document, each a list of positions in it. Higher is more coherent.

        The score of an order must not depend on the order in which the document holds its passages.
        """
