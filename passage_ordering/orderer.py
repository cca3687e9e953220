"""The three-line interface."""

import os
from collections.abc import Iterable

import torch

from modeling_bart_pointer import Ordering

from .models import load_model
from .precision import apply_precision, choose_device, choose_precision


class Orderer:
    """Puts shuffled passages in order.

    Args:
        path_or_hub_id: A trained model's folder or Hub name. Default: the model in this package,
            which downloads `facebook/bart-base` on first use.
        precision: `auto` is `bf16` where the hardware has it, and otherwise `fp32`. `int8` is for CPUs.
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
        device: str | int | torch.device | None = None,
    ) -> None:
        self.device = choose_device(device)
        self.precision = choose_precision(precision, self.device)
        self._model, self._tokenizer = load_model(path_or_hub_id)
        apply_precision(self._model, self.precision, self.device)

    def order(self, passages: Iterable[str], *, beam_size: int | None = None) -> Ordering:
        """Put one document's passages in order. The order that they come in makes no difference.

        `beam_size` is the search's width: 1 is greedy, and the default is the model's own.
        """
        return self._model.order(passages, self._tokenizer, beam_size=beam_size)

    def order_many(self, documents: Iterable[Iterable[str]], *, beam_size: int | None = None) -> list[Ordering]:
        """Order each document. They are batched by length, and the results keep the caller's order."""
        return self._model.order_many(documents, self._tokenizer, beam_size=beam_size)

    def score(self, passages: Iterable[str]) -> float:
        """Rate the passages as they stand: at most 0, and higher for a more coherent order.

        Scores compare orders of the same passages. A longer text scores lower, however well it reads.
        """
        return self._model.score(passages, self._tokenizer)
