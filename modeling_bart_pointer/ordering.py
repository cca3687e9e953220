"""From checked documents to results. `model.order`, the pipeline and the toolkit all come here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import inf, prod
from typing import Any

import torch
from torch import Tensor

from .architectures import Encoded
from .arrangement import Arranged, arrange, batch_by_length, model_inputs
from .checks import check_search
from .confidence import evidence, fitness, step_log_probabilities
from .document import Document
from .errors import PassageOrderingError
from .result import Alternative, Ordering
from .search import left_before_each_step, make_rules, placeable

SCORED_PASSAGES = 1024  # decoder inputs in one pass, when many orders of a document are scored

Candidate = tuple[list[int], list[float]]  # an order in the caller's numbering, and each step's probability


@contextmanager
def predicting(model: Any) -> Iterator[None]:
    """No dropout and no gradients, and the model's mode is put back afterwards."""
    was_training = model.training
    if was_training:
        model.eval()
    try:
        with torch.inference_mode():
            yield
    finally:
        if was_training:
            model.train()


def order_documents(
    model: Any,
    documents: Sequence[Document],
    tokenizer: Any,
    beam_size: int | None = None,
    alternatives: int = 0,
    votes: int = 1,
) -> list[Ordering]:
    """The results are in the order of `documents`."""
    check_search(beam_size, alternatives, votes)
    width = beam_size or model.config.beam_size
    arranged = arrange([document.texts for document in documents], tokenizer, model.config, votes)

    def order_batch(keys: list[int]) -> list[Ordering]:
        batch = _Batch(model, tokenizer, [documents[key] for key in keys], [arranged[key] for key in keys])
        return batch.order(width, alternatives)

    results: dict[int, Ordering] = {}
    layouts = {key: own.layout for key, own in enumerate(arranged) if len(own.shown) > 1}
    with predicting(model):
        for keys in batch_by_length(layouts, model.device, max(width, alternatives + 1)):
            results.update(zip(keys, _within_memory(order_batch, keys), strict=True))
    return [
        results.get(key) or _result(document, own, (own.shown, [1.0] * len(own.shown)))
        for key, (document, own) in enumerate(zip(documents, arranged, strict=True))
    ]


def _within_memory(run: Callable[[list[int]], list[Ordering]], keys: list[int]) -> list[Ordering]:
    """Halve a batch for as long as it does not fit the device."""
    try:
        return run(keys)
    except torch.OutOfMemoryError:
        pass  # the error holds the batch's tensors until this block ends
    if len(keys) == 1:
        raise PassageOrderingError(
            f"The device has too little memory for document {keys[0]}. Use a smaller beam_size, or device='cpu'."
        )
    half = len(keys) // 2
    return _within_memory(run, keys[:half]) + _within_memory(run, keys[half:])


def _result(document: Document, arranged: Arranged, best: Candidate) -> Ordering:
    order, steps = best
    return Ordering(
        indices=order,
        passages=[document.passages[index] for index in order],
        truncated=arranged.truncated,
        confidence=prod(steps, start=1.0),
        step_confidences=steps,
    )


class _Batch:
    """Documents of two or more passages, read once and searched as often as needed."""

    def __init__(self, model: Any, tokenizer: Any, documents: list[Document], arranged: list[Arranged]) -> None:
        self.model, self.documents, self.arranged = model, documents, arranged
        self.encoded: Encoded = model.encode(**model_inputs(model, arranged))
        self.numbers = [own.given_order for own in arranged]
        pairs = [
            [(number[a], number[b]) for a, b in document.constraints.pairs]
            for document, number in zip(documents, self.numbers, strict=True)
        ]
        self.rules = make_rules(pairs, self.encoded.classes.size(1), model.device)
        self.fitness = torch.tensor([fitness(document.texts, tokenizer, model.config) for document in documents])

    def order(self, beam_size: int, alternatives: int) -> list[Ordering]:
        results = [
            replace(_result(document, own, best), precedence=precedence)
            for document, own, (best,), precedence in zip(
                self.documents, self.arranged, self._search(beam_size, 1), self._precedence(), strict=True
            )
        ]
        if alternatives:  # a search of their own, so that asking for them never changes the result
            width = max(beam_size, 2 * alternatives + 1)
            for result, found in zip(results, self._search(width, width), strict=True):
                others = {tuple(order): prod(steps) for order, steps in found if order != result.indices}
                best_first = sorted(others.items(), key=lambda item: -item[1])[:alternatives]
                result.alternatives.extend(Alternative(indices=list(order), confidence=p) for order, p in best_first)
        return results

    def _search(self, beam_size: int, keep: int) -> list[list[Candidate]]:
        """Each document's best orders, `keep` at most."""
        found = self.model.search(self.encoded, beam_size, self.rules)
        candidates: list[list[Candidate]] = [[] for _ in self.documents]
        for beam in range(min(keep, found.scores.size(1))):
            orders = found.orders[:, beam]
            steps = self._step_probabilities(orders, found.logits[:, beam])
            rows = zip(orders.tolist(), steps.tolist(), found.scores[:, beam].tolist(), strict=True)
            for key, (order, probabilities, score) in enumerate(rows):
                if score > -inf:
                    shown = self.arranged[key].shown
                    indices = self.documents[key].settle([shown[k] for k in order[: len(shown)]])
                    candidates[key].append((indices, probabilities[: len(shown)]))
        return candidates

    def _step_probabilities(self, orders: Tensor, logits: Tensor) -> Tensor:
        """(B, N). A step is right if it takes the passage, or one with the same text."""
        left = left_before_each_step(orders, self.encoded.passages)
        weights = (self.fitness[:, None] * torch.tensor(self.model.config.confidence_weights)).to(logits.device)
        both = evidence(logits, left, self.encoded.pair_logits)
        probabilities = step_log_probabilities(both, weights, placeable(left, self.rules)).exp()
        kinds = []
        for document, own in zip(self.documents, self.arranged, strict=True):
            kind = {text: index for index, text in enumerate(document.texts)}
            kinds.append([kind[document.texts[i]] for i in own.shown] + [-1] * (left.size(2) - len(own.shown)))
        texts = orders.new_tensor(kinds)
        right = texts.gather(1, orders.clamp(min=0))[..., None] == texts[:, None]
        return (probabilities * right).sum(-1).clamp(max=1)

    def _precedence(self) -> list[list[list[float]] | None]:
        if self.encoded.pair_logits is None:
            return [None] * len(self.documents)
        matrices = (self.encoded.pair_logits.cpu() * self.fitness[:, None, None]).sigmoid().numpy()
        return [matrix[number][:, number].tolist() for matrix, number in zip(matrices, self.numbers, strict=True)]


def score_document(model: Any, document: Document, orders: Sequence[Sequence[int]], tokenizer: Any) -> list[float]:
    """The search's score for each order. The encoder reads the document once, and is shown none of them."""
    if len(document.texts) < 2:
        return [0.0] * len(orders)
    (arranged,) = arrange([document.texts], tokenizer, model.config)
    number = arranged.given_order
    rows = torch.tensor([[number[i] for i in document.settle(order)] for order in orders], device=model.device)
    cost = len(arranged.layout.input_ids if model.config.decoder_input == "tokens" else number)
    with predicting(model):
        encoded = model.encode(**model_inputs(model, [arranged]))
        blocks = rows.split(max(1, SCORED_PASSAGES // cost)) if orders else ()
        return [score for block in blocks for score in model.score_orders(encoded, block).tolist()]
