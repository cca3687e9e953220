"""BART with a pointer network, as a method."""

from collections.abc import Sequence
from pathlib import Path

import torch

from modeling_bart_pointer.document import Document
from modeling_bart_pointer.ordering import order_documents, score_document
from modeling_bart_pointer.result import Ordering

from .. import int8
from ..engine import Compiled, Engine, compile_model
from ..engine_cache import entry_for, read_entry, write_entry
from ..precision import choose_device, choose_precision

LEAST_WIDTH = 256  # in narrower layers, converting the numbers takes longer than it saves


class BartPointer:
    def __init__(self, name: str, precision: str, device: str | int | torch.device | None) -> None:
        self.device = choose_device(device)
        chosen = choose_precision(precision, self.device)
        variant = f"{precision} {chosen} {int8.pair_limit() if chosen == 'int8' else ''}"
        entry = entry_for(Path(name), variant)
        compiled = read_entry(entry) if entry else None
        if compiled is None:
            compiled = _compile(name, chosen, automatic=precision == "auto" and self.device.type == "cpu")
            if entry:
                write_entry(entry, compiled)
                compiled = read_entry(entry) or compiled  # mapped, so the fp32 model's memory is freed
        self.precision: str = compiled.config["precision"]
        self.engine = Engine(compiled, self.device)

    def order(
        self, documents: Sequence[Document], beam_size: int | None = None, alternatives: int = 0, votes: int = 1
    ) -> list[Ordering]:
        return order_documents(self.engine, documents, self.engine.tokenizer, beam_size, alternatives, votes)

    def score(self, document: Document, orders: Sequence[Sequence[int]]) -> list[float]:
        return score_document(self.engine, document, orders, self.engine.tokenizer)


def _compile(name: str, precision: str, automatic: bool) -> Compiled:
    from ..models import load_model  # it imports transformers

    model, tokenizer = load_model(name)
    narrow = model.config.hidden_size < LEAST_WIDTH
    return compile_model(model, tokenizer, "fp32" if automatic and narrow else precision)
