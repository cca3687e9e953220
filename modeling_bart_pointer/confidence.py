"""How likely an order is to be right. R: orders, S: steps, C: the pointer's classes.

A step's probabilities are a softmax, over the passages that may come next, of two weighted pieces of
evidence. Their product over the steps is a distribution over whole orders.
"""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .search import log_probabilities, weigh_pairs

WORD = re.compile(r"[^\W\d_]{3,}")
SAMPLE_CHARACTERS = 4000
COMMON_TOKENS = 1000  # BART's vocabulary is sorted by frequency
SPACE = "\u0120"  # how it spells the space before a word


def evidence(logits: Tensor, left: Tensor, pair_logits: Tensor | None) -> Tensor:
    """(R, S, C, 2): the pointer's log-probability, and the mean one of preceding each other passage left."""
    pointer = log_probabilities(logits, left).masked_fill(~left, 0)
    pairs = torch.zeros_like(pointer)
    if (precedence := weigh_pairs(pair_logits, 1.0)) is not None:
        pairs = left.to(precedence.dtype) @ precedence.transpose(1, 2) / (left.sum(-1, keepdim=True) - 1).clamp(min=1)
    return torch.stack([pointer, pairs], -1)


def step_log_probabilities(evidence: Tensor, weights: Tensor, among: Tensor) -> Tensor:
    """(R, S, C), for `weights` (R or 1, 2)."""
    return log_probabilities((evidence * weights[:, None, None]).sum(-1), among)


def common_share(texts: Sequence[str], tokenizer: Any) -> float:
    """The share of the words that are among the commonest. Others with a capital may be names, and do not count."""
    each = max(40, SAMPLE_CHARACTERS // len(texts))
    find = tokenizer.backend_tokenizer.token_to_id
    common = rare = 0
    for word in WORD.findall(" ".join(text[:each] for text in texts)):
        if (find(SPACE + word.lower()) or COMMON_TOKENS) < COMMON_TOKENS:
            common += 1
        elif not word.istitle():
            rare += 1
    return common / max(1, common + rare)


def fitness(texts: Sequence[str], tokenizer: Any, config: Any) -> float:
    """1 for text with `min_common_words` or more, falling to 0 at half of that."""
    if not config.min_common_words:
        return 1.0
    return min(1.0, max(0.0, 2 * common_share(texts, tokenizer) / config.min_common_words - 1))
