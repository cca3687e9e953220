"""Runs BART's own layers on packed tokens.

transformers' forward passes cannot serve here: they ignore `position_ids`, spend time on padding,
and shift positions when a cache is fed chunks of unequal length. The tests hold these passes to
transformers' results. R: rows, L: a row's length, M: real tokens, H: heads, D: width.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

# A CPU is faster on pieces that stay in its cache, and that the allocator does not hand back to the system.
CPU_GROUP_TOKENS = 512
CPU_BLOCK_TOKENS = 256


class Packing:
    """Moves between padded (R, L, D) and packed (M, D) tensors, so linear layers skip padding."""

    def __init__(self, mask: Tensor, dense: bool = False) -> None:
        self.mask = mask
        self.index = None if dense else mask.flatten().nonzero().squeeze(1)

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self.index is None else flat.index_select(0, self.index)

    def pad(self, packed: Tensor) -> Tensor:
        if self.index is not None:
            packed = packed.new_zeros(self.mask.numel(), packed.size(1)).index_copy(0, self.index, packed)
        return packed.unflatten(0, self.mask.shape)


def _heads(attention: Any, states: Tensor) -> Tensor:
    """(R, L, D) to (R, H, L, D / H)."""
    return states.unflatten(-1, (attention.num_heads, -1)).transpose(1, 2)


def _project(attention: Any, states: Tensor) -> tuple[Tensor, ...]:
    """Queries, keys and values, from one product if the three layers have been joined."""
    if hasattr(attention, "qkv_proj"):
        return attention.qkv_proj(states).chunk(3, -1)
    return attention.q_proj(states), attention.k_proj(states), attention.v_proj(states)


def _attend(attention: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None) -> Tensor:
    """Attention over tensors that are split into heads; returns (R, L, D)."""
    dropout = attention.dropout if attention.training else 0.0
    return F.scaled_dot_product_attention(query, key, value, mask, dropout).transpose(1, 2).flatten(2)


def _residual(layer: Any, norm: Any, states: Tensor, update: Tensor) -> Tensor:
    return norm(states + (F.dropout(update, layer.dropout) if layer.training else update))


def _feed_forward(layer: Any, states: Tensor) -> Tensor:
    hidden = layer.activation_fn(layer.fc1(states))
    if layer.training:
        hidden = F.dropout(hidden, layer.activation_dropout)
    return _residual(layer, layer.final_layer_norm, states, layer.fc2(hidden))


def _embed(stack: Any, embeddings: Tensor, positions: Tensor) -> Tensor:
    """Add positions. Those past the table's end share its last row."""
    table = stack.embed_positions
    rows = (positions + table.offset).clamp(max=table.num_embeddings - 1)
    states = stack.layernorm_embedding(embeddings + F.embedding(rows, table.weight))
    return F.dropout(states, stack.dropout) if stack.training else states


def run_encoder(encoder: Any, tokens: Tensor, positions: Tensor, padded: bool | None = None) -> Tensor:
    """Encode packed tokens (M,) to states (M, D). Each position 0 opens a window of its own.

    Attention runs a window at a time on a CPU, where padding costs more than a call, and on all
    windows at once (`padded`) elsewhere.
    """
    starts = (positions == 0).nonzero().squeeze(1)
    sizes = torch.diff(starts, append=starts.new_tensor([len(tokens)])).tolist()
    if not tokens.is_cpu if padded is None else padded:
        mask = torch.arange(max(sizes), device=tokens.device) < starts.new_tensor(sizes)[:, None]
        return _encode(encoder, tokens, positions, sizes, len(tokens), Packing(mask))
    if encoder.training:
        return _encode(encoder, tokens, positions, sizes, len(tokens))
    groups: list[list[int]] = []
    for size in sizes:
        if not groups or sum(groups[-1]) + size > CPU_GROUP_TOKENS:
            groups.append([])
        groups[-1].append(size)
    totals = [sum(group) for group in groups]
    parts = zip(tokens.split(totals), positions.split(totals), groups, strict=True)
    return _join([_encode(encoder, *part, CPU_BLOCK_TOKENS) for part in parts])


def _join(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts)


def _encode(
    encoder: Any, tokens: Tensor, positions: Tensor, sizes: list[int], block: int, packing: Packing | None = None
) -> Tensor:
    """Windows of `sizes`. What treats each token alone takes at most `block` of them at a time."""
    states = _embed(encoder, encoder.embed_tokens(tokens), positions)
    count = -(-len(tokens) // block)
    for layer in encoder.layers:
        attention = layer.self_attn
        qkv = _project(attention, states)
        if packing is None:
            windows = zip(*(_heads(attention, x[None]).split(sizes, dim=2) for x in qkv), strict=True)
            mixed = _join([_attend(attention, *window)[0] for window in windows])
        else:
            query, key, value = (_heads(attention, packing.pad(x)) for x in qkv)
            mixed = packing.pack(_attend(attention, query, key, value, packing.mask[:, None, None]))
        blocks = zip(states.chunk(count), mixed.chunk(count), strict=True)
        norm = layer.self_attn_layer_norm
        states = _join([_feed_forward(layer, _residual(layer, norm, x, attention.out_proj(y))) for x, y in blocks])
    return states


@dataclass
class _LayerCache:
    memory_key: Tensor  # (B, H, N, D / H), shared by a document's rows
    memory_value: Tensor
    key: Tensor | None = None  # (R, H, columns so far, D / H)
    value: Tensor | None = None


class CachedDecoder:
    """BART's decoder over the passage vectors of B documents, fed a chunk at a time.

    Each document has the same number of consecutive rows, one for each order being explored.
    """

    def __init__(self, decoder: Any, memory: Tensor, memory_mask: Tensor) -> None:
        self.decoder = decoder
        self.memory_mask = memory_mask[:, None, None]
        self.seen: Tensor | None = None  # (R, columns so far): which columns are not padding
        packing = Packing(memory_mask, dense=len(memory) == 1 or not memory.is_cpu)
        packed = packing.pack(memory)
        self.caches = []
        for layer in decoder.layers:
            cross = layer.encoder_attn
            key, value = (_heads(cross, packing.pad(project(packed))) for project in (cross.k_proj, cross.v_proj))
            self.caches.append(_LayerCache(key, value))

    def select(self, rows: Tensor) -> None:
        """Continue from these rows, in this order."""
        self._keep(rows, slice(None))

    def forget(self, columns: int) -> None:
        """Take back the last columns that were fed."""
        self._keep(slice(None), slice(-columns or None))

    def _keep(self, rows: Tensor | slice, columns: slice) -> None:
        assert self.seen is not None
        self.seen = self.seen[rows, columns]
        for cache in self.caches:
            assert cache.key is not None and cache.value is not None
            cache.key, cache.value = cache.key[rows, :, columns], cache.value[rows, :, columns]

    def __call__(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        """States (R, L, D) for the next chunk (R, L, D); `mask` is False at its padding."""
        length = mask.size(1)
        packing = Packing(mask, dense=1 in mask.shape or not mask.is_cpu)  # packing would make a GPU wait
        self.seen = mask if self.seen is None else torch.cat([self.seen, mask], dim=1)
        positions = self.seen.cumsum(1)[:, -length:] - 1
        columns = torch.arange(self.seen.size(1), device=mask.device)
        visible = self.seen[:, None, None] & (columns <= columns[-length:, None])

        states = _embed(self.decoder, packing.pack(embeddings), packing.pack(positions))
        for layer, cache in zip(self.decoder.layers, self.caches, strict=True):
            own, cross = layer.self_attn, layer.encoder_attn
            query, key, value = (_heads(own, packing.pad(x)) for x in _project(own, states))
            if cache.key is not None and cache.value is not None:
                key, value = torch.cat([cache.key, key], dim=2), torch.cat([cache.value, value], dim=2)
            cache.key, cache.value = key, value
            mixed = packing.pack(_attend(own, query, key, value, visible))
            states = _residual(layer, layer.self_attn_layer_norm, states, own.out_proj(mixed))

            by_document = packing.pad(cross.q_proj(states)).reshape(len(self.memory_mask), -1, states.size(-1))
            mixed = _attend(cross, _heads(cross, by_document), cache.memory_key, cache.memory_value, self.memory_mask)
            mixed = packing.pack(mixed.reshape(*mask.shape, -1))
            states = _residual(layer, layer.encoder_attn_layer_norm, states, cross.out_proj(mixed))
            states = _feed_forward(layer, states)
        return packing.pad(states)
