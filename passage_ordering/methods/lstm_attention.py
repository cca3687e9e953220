"""LSTM + Attention, the baseline of Calizzano, Ostendorff and Rehm (2021).

An LSTM over word vectors gives a vector for each passage. A self-attention encoder without positions and a
decoder run over those, and a simple pointer picks. B: documents, N: passages, K: orders, T: steps, D: width.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from modeling_bart_pointer.search import score_orders
from modeling_bart_pointer.tokenization import pad

from ..precision import choose_device
from .neural import Network, NeuralMethod, Reading, Tokens, restore

SETTINGS = ("words", "width", "heads", "layers", "max_passage_tokens", "beam_size")
MARK = 0  # the token that ends every passage, so that an empty one has a vector too


class _Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key_value, self.out = (nn.Linear(width, width * size) for size in (1, 2, 1))

    def forward(self, states: Tensor, keys_values: Tensor, mask: Tensor | None) -> Tensor:
        """`states` (..., T, D) attend to `self.key_value` (..., S, 2D) of other states."""
        parts = (self.query(states), *keys_values.chunk(2, -1))
        query, key, value = (x.unflatten(-1, (self.heads, -1)).transpose(-2, -3) for x in parts)
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, mask)
        return self.out(mixed.transpose(-2, -3).flatten(-2))


class _DecoderLayer(nn.Module):
    """torch's own keeps no cache, without which a search takes the cube of the document's length."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.own, self.cross = _Attention(width, heads), _Attention(width, heads)
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.norms, self.dropout = nn.ModuleList(nn.LayerNorm(width) for _ in range(3)), nn.Dropout(0.0)

    def forward(self, states: Tensor, past: Tensor | None, memory: Tensor, passages: Tensor) -> tuple[Tensor, Tensor]:
        """`states` (B, K, T, D) are whole orders, or one step after `past`. Returns them and the new `past`."""
        normed, steps = self.norms[0](states), states.size(2)
        seen = self.own.key_value(normed) if past is None else torch.cat([past, self.own.key_value(normed)], 2)
        causal = passages.new_ones(steps, steps).tril() if steps > 1 else None
        states = states + self.dropout(self.own(normed, seen, causal))
        crossed = self.cross(self.norms[1](states).flatten(1, 2), memory, passages[:, None, None])
        states = states + self.dropout(crossed.view_as(states))
        return states + self.dropout(self.feed(self.norms[2](states))), seen


class LstmAttention(Network):
    name = "lstm-attention"

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__()
        self.settings = {key: settings[key] for key in SETTINGS}
        width, heads, layers = settings["width"], settings["heads"], settings["layers"]
        self.words, self.dropout = nn.Embedding(settings["words"], width), nn.Dropout(0.0)  # training sets the rate
        nn.init.normal_(self.words.weight, std=0.1)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.encoder = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, 2 * width, 0.0, batch_first=True, norm_first=True)
            for _ in range(layers)
        )
        self.decoder = nn.ModuleList(_DecoderLayer(width, heads) for _ in range(layers))
        self.start = nn.Parameter(torch.randn(width))
        self.passage_norm, self.encoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.query, self.key = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width)), nn.Linear(width, width)

    def forward(self, documents: Sequence[Tokens], orders: Sequence[Sequence[int]]) -> Tensor:
        """The mean over the documents of -log P(true order)."""
        reading, true = self.read(documents), pad(orders, -1).to(self.device)
        return -score_orders(reading.follow(true[:, None])[:, 0], true, reading.passages, None).mean()

    def read(self, documents: Sequence[Tokens]) -> "_Decoding":
        sizes = [len(document) for document in documents]
        vectors = self._passage_vectors([passage for document in documents for passage in document])
        states = pad_sequence(list(vectors.split(sizes)), batch_first=True)
        passages = (torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]).to(self.device)
        for layer in self.encoder:
            states = layer(states, src_key_padding_mask=~passages)
        return _Decoding(self, self.encoder_norm(states), passages)

    def _passage_vectors(self, passages: Tokens) -> Tensor:
        tokens = pad(([*passage, MARK] for passage in passages), MARK).to(self.device)
        lengths = torch.tensor([len(passage) + 1 for passage in passages])
        packed = nn.utils.rnn.pack_padded_sequence(tokens, lengths, batch_first=True, enforce_sorted=False)
        states, _ = self.lstm(packed._replace(data=self.dropout(self.words(packed.data))))
        padded, _ = nn.utils.rnn.pad_packed_sequence(states, batch_first=True, padding_value=-1.0)  # a state's least
        return self.passage_norm(padded.amax(1).float())


class _Decoding(Reading):
    def __init__(self, network: LstmAttention, vectors: Tensor, passages: Tensor) -> None:
        self.network, self.vectors, self.passages = network, vectors, passages
        self.keys = network.key(vectors).transpose(1, 2) / vectors.size(-1) ** 0.5
        self.memories = [layer.get_submodule("cross.key_value")(vectors) for layer in network.decoder]
        self.documents = torch.arange(len(vectors), device=vectors.device)[:, None]
        self.pasts: list[Any] = []

    def follow(self, orders: Tensor) -> Tensor:
        """Logits (B, K, T, N) at each step of `orders` (B, K, T)."""
        placed = self.vectors[self.documents[..., None], orders[..., :-1].clamp(min=0)]
        start = self.network.start.expand(*orders.shape[:2], 1, -1)
        return self._run(torch.cat([start, placed], 2), [None] * len(self.memories))

    def open(self, left: Tensor) -> Tensor:
        return self.follow(self.documents.new_zeros(len(left), 1, 1))[:, :, 0]

    def advance(self, parents: Tensor, placed: Tensor, left: Tensor) -> Tensor:
        states = self.vectors[self.documents, placed.clamp(min=0), None]
        return self._run(states, [past[self.documents, parents] for past in self.pasts])[:, :, 0]

    def score(self, orders: Tensor) -> Tensor:
        return score_orders(self.follow(orders[None])[0], orders, self.passages, None)

    def _run(self, states: Tensor, pasts: list[Any]) -> Tensor:
        self.pasts = []
        for layer, past, memory in zip(self.network.decoder, pasts, self.memories, strict=True):
            states, seen = layer(states, past, memory, self.passages)
            self.pasts.append(seen)
        return (self.network.query(states) @ self.keys[:, None]).float()


def load(folder: Path, settings: dict[str, Any], device: str | None) -> NeuralMethod:
    with torch.random.fork_rng(devices=[]):  # new weights would move the caller's generator
        return restore(LstmAttention(settings), folder, settings, choose_device(device))
