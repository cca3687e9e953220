"""The one way from text to the model's inputs, for training and ordering alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

# Text past this many characters a token is not tokenised: the model would not read it.
CHARACTERS_A_TOKEN = 32


@dataclass
class Layout:
    """One document as the encoder reads it."""

    input_ids: list[int]
    passage_ids: list[int]  # each token's passage, or -1
    position_ids: list[int]  # back to 0 at the start of each window
    truncated: list[int]  # the passages that are here only in part


def normalize(passage: str) -> str:
    """The text as the model reads it: single spaces, and no lone surrogates, which cannot be tokenised."""
    return " ".join(passage.encode(errors="replace").decode().split())


def tokenize(passages: Sequence[str], tokenizer: Any, limit: int) -> list[tuple[list[int], bool]]:
    """Each passage's first `limit` tokens, and whether there was more. A literal `</s>` stays text."""
    if not passages:
        return []
    texts = [" " + normalize(passage) for passage in passages]  # the space spells a first word like any other
    reach = limit * CHARACTERS_A_TOKEN
    rows = tokenizer(
        [text[:reach] for text in texts], add_special_tokens=False, split_special_tokens=True, verbose=False
    )
    return [
        (row[:limit], len(row) > limit or len(text) > reach) for row, text in zip(rows["input_ids"], texts, strict=True)
    ]


def fair_share(lengths: Sequence[int], budget: int) -> int:
    """The largest cap on `lengths` that keeps their sum within `budget`."""
    for done, length in enumerate(sorted(lengths)):
        share = budget // (len(lengths) - done)
        if length > share:
            return share
        budget -= length
    return max(lengths, default=0)


def lay_out(passages: Sequence[tuple[list[int], bool]], config: Any) -> Layout:
    """Join tokenised passages, in the order given.

    `tokens`:   <s> p1 </s> <s> p2 </s> ... <s> </s>, where the empty passage is the end marker.
    `passages`: <s> p1 </s> p2 </s> ..., with the <s> again at the start of each window.
    """
    window, paper = config.max_position_embeddings, config.decoder_input == "tokens"
    bos, eos = config.bos_token_id, config.eos_token_id
    assert isinstance(bos, int) and isinstance(eos, int)
    markers = 2 * len(passages) + 2 if paper else len(passages) + 1
    share = fair_share([len(tokens) for tokens, _ in passages], window - markers)
    cap = min(max(share, config.min_passage_tokens), window - 2)

    pieces = [[*tokens[:cap], eos] for tokens, _ in passages]
    if paper:
        pieces = [[bos, *piece] for piece in (*pieces, [eos])]
    truncated = [index for index, (tokens, cut) in enumerate(passages) if cut or len(tokens) > cap]
    layout = Layout([], [], [], truncated)

    # Fill windows evenly, so that the last one is not left with a passage or two.
    total = sum(map(len, pieces))
    target = total / -(-total // (window if paper else window - 1)) if pieces else 0
    position = 0
    for index, piece in enumerate(pieces):
        if position + len(piece) > window or position > target:
            position = 0
        opening = [] if paper or position else [bos]
        layout.input_ids += opening + piece
        layout.passage_ids += [-1] * len(opening) + [index] * len(piece)
        layout.position_ids += range(position, position + len(opening) + len(piece))
        position = layout.position_ids[-1] + 1
    return layout


def invert(permutation: Sequence[int]) -> list[int]:
    """Where each item stands in `permutation`."""
    return sorted(range(len(permutation)), key=permutation.__getitem__)


def pad(rows: Iterable[Sequence[int]], value: int) -> Tensor:
    return pad_sequence([torch.tensor(row, dtype=torch.long) for row in rows], batch_first=True, padding_value=value)


def to_batch(layouts: Sequence[Layout], config: Any) -> dict[str, Tensor]:
    """The model's inputs for these documents."""
    return {
        "input_ids": pad((layout.input_ids for layout in layouts), config.pad_token_id or 0),
        "attention_mask": pad(([1] * len(layout.input_ids) for layout in layouts), 0),
        "passage_ids": pad((layout.passage_ids for layout in layouts), -1),
        "position_ids": pad((layout.position_ids for layout in layouts), 0),
    }
