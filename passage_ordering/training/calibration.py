"""Fits `confidence_weights` by maximum likelihood, along the true orders of validation documents."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from modeling_bart_pointer.arrangement import arrange, batch_by_length, model_inputs
from modeling_bart_pointer.confidence import evidence, step_log_probabilities
from modeling_bart_pointer.network import Decoding
from modeling_bart_pointer.ordering import predicting
from modeling_bart_pointer.search import left_before_each_step
from modeling_bart_pointer.tokenization import pad

UNCALIBRATED = (1.0, 0.0)
PRIOR = 2.0  # the pull towards those weights, in documents: a handful cannot move them far
MOST_DOCUMENTS = 2000


def fit_confidence(model: Any, tokenizer: Any, documents: Sequence[list[str]]) -> list[float]:
    """Each document weighs the same, so that long ones, which are never wholly right, do not decide."""
    documents = [passages for passages in documents if len(passages) > 1]
    arranged = arrange(documents[:: len(documents) // MOST_DOCUMENTS + 1], tokenizer, model.config)
    batches = []
    with predicting(model):
        for keys in batch_by_length({key: own.layout for key, own in enumerate(arranged)}, model.device):
            encoded = model.encode(**model_inputs(model, [arranged[key] for key in keys]))
            orders = pad((arranged[key].given_order for key in keys), -1).to(model.device)
            left = left_before_each_step(orders, encoded.passages)
            batches.append((evidence(Decoding(model, encoded).follow(orders), left, encoded.pair_logits), left, orders))
    # Copies made out here may take part in autograd.
    batches = [(both.cpu().clone(), left.cpu().clone(), orders.cpu().clone()) for both, left, orders in batches]

    start = torch.tensor([UNCALIBRATED])
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = PRIOR * (weights - start).square().sum()
        for both, left, orders in batches:
            steps = step_log_probabilities(both, weights, left).gather(2, orders.clamp(min=0)[..., None]).squeeze(2)
            total = total - (steps.masked_fill(orders < 0, 0).sum(1) / ((orders >= 0).sum(1) - 1)).sum()
        total.backward()
        return total.detach()

    optimizer.step(loss)
    return [round(weight, 3) for weight in weights[0].tolist()]
