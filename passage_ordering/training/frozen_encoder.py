"""An encoder that does not learn gives a document the same vectors every time, so it need read each only once."""

import hashlib
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from modeling_bart_pointer.architectures import Encoded
from modeling_bart_pointer.layers import run_encoder
from modeling_bart_pointer.ordering import predicting

MOST_BYTES = 2**31  # past this, new documents are read every time


def key_of(tokens: Tensor) -> bytes:
    return hashlib.sha256(tokens.cpu().numpy().tobytes()).digest()


class FrozenEncoder:
    """Takes the place of a model's `encode`. What it remembers changes the time taken and no result."""

    def __init__(self, model: Any, dropout: float) -> None:
        self.model, self.dropout = model, dropout
        self.means: dict[bytes, Tensor] = {}
        self.bytes = 0
        for weight in (*model.model.encoder.parameters(), *model.model.shared.parameters()):
            weight.requires_grad_(False)
        vars(model)["encode"] = self

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, passage_ids: Tensor, position_ids: Tensor) -> Encoded:
        rows = zip(input_ids, passage_ids, position_ids, attention_mask.bool(), strict=True)
        means = [self._means(tokens[real], owners[real], positions[real]) for tokens, owners, positions, real in rows]
        classes = max(map(len, means))
        slots = torch.cat([row * classes + torch.arange(len(own)) for row, own in enumerate(means)])
        states = F.dropout(torch.cat(means).to(input_ids.device), self.dropout, self.model.training)
        return self.model.passages.pool(states, input_ids, slots.to(input_ids.device), (len(means), classes))

    def _means(self, tokens: Tensor, owners: Tensor, positions: Tensor) -> Tensor:
        """(passages, width): the mean of each passage's states."""
        if (means := self.means.get(key := key_of(tokens))) is None:
            with predicting(self.model):
                states = run_encoder(self.model.model.encoder, tokens, positions).float()
                means = torch.stack([states[owners == k].mean(0) for k in range(int(owners.max()) + 1)]).cpu()
            if self.bytes < MOST_BYTES:
                self.means[key] = means
                self.bytes += means.nbytes
        return means
