"""Fits `confidence_weights` by maximum likelihood, along the orders that the model finds for validation documents."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from modeling_bart_pointer.arrangement import arrange, batch_by_length, model_inputs
from modeling_bart_pointer.confidence import evidence, step_log_probabilities
from modeling_bart_pointer.ordering import predicting
from modeling_bart_pointer.search import left_before_each_step
from modeling_bart_pointer.tokenization import pad

UNCALIBRATED = (1.0, 0.0)
PRIOR = 2.0  # the pull towards those weights, in documents: a handful cannot move them far
MOST_DOCUMENTS = 2000
NEARLY_CERTAIN = -1e-6  # as a log-probability


def fit_confidence(model: Any, tokenizer: Any, documents: Sequence[list[str]]) -> list[float]:
    """Documents that repeat a passage have several right orders, and are not used."""
    documents = [passages for passages in documents if len(set(passages)) == len(passages) > 1]
    arranged = arrange(documents[:: len(documents) // MOST_DOCUMENTS + 1], tokenizer, model.config)
    batches = []
    with predicting(model):
        for keys in batch_by_length({key: own.layout for key, own in enumerate(arranged)}, model.device):
            encoded = model.encode(**model_inputs(model, [arranged[key] for key in keys]))
            found = model.search(encoded)
            left = left_before_each_step(found.orders[:, 0], encoded.passages)
            true = pad((arranged[key].given_order for key in keys), -1)
            batches.append([evidence(found.logits[:, 0], left, encoded.pair_logits), left, found.orders[:, 0], true])
    # Copies made out here may take part in autograd.
    batches = [[tensor.cpu().clone() for tensor in batch] for batch in batches]

    start = torch.tensor([UNCALIBRATED])
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = PRIOR * (weights - start).square().sum()
        for both, left, orders, true in batches:
            total = total - _log_likelihood(step_log_probabilities(both, weights, left), orders, true)
        total.backward()
        return total.detach()

    optimizer.step(loss)
    return [round(weight, 3) for weight in weights[0].tolist()]


def _log_likelihood(steps: Tensor, orders: Tensor, true: Tensor) -> Tensor:
    """Of what a result claims: that its whole order is right, and that each step is, if those before it were.

    Steps after the first wrong one bear on neither claim. `steps` (B, N, C) follow `orders` (B, N).
    """

    def along(order: Tensor) -> Tensor:
        return steps.gather(2, order.clamp(min=0)[..., None]).squeeze(2).masked_fill(order < 0, 0)

    wrong = orders != true
    whole = along(orders).sum(1).clamp(max=NEARLY_CERTAIN)
    of_orders = torch.where(wrong.any(1), (-whole.expm1()).log(), whole)
    return of_orders.sum() + along(true).masked_fill(wrong.cumsum(1) != wrong, 0).sum()
