"""The content model's hidden Markov model: a state for each topic, and last the "etcetera" state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

Bigrams = np.ndarray  # a passage's, each as first word * vocabulary size + second word
BACKOFF_WORDS = 300  # a topic's word counts are smoothed with this many words of the whole corpus


def count_matrix(passages: Sequence[Bigrams]) -> tuple[np.ndarray, sparse.csr_array]:
    """The distinct bigrams, sorted, and how often each passage has each."""
    bigrams, columns = np.unique(np.concatenate(passages), return_inverse=True)
    rows = np.repeat(np.arange(len(passages)), [len(passage) for passage in passages])
    return bigrams, sparse.csr_array((np.ones(len(rows)), (rows, columns)))


@dataclass(frozen=True)
class Smoothing:
    emission: float  # the paper's δ1
    transition: float  # δ2
    backoff: bool  # spread δ1 as the topic's own words are spread, and not evenly
    emission_weight: float  # below 1, it softens the certainty that comes of taking bigrams to be independent


@dataclass
class Topics:
    words: int  # in the vocabulary
    bigrams: np.ndarray  # sorted
    counts: sparse.csr_array  # (bigrams, topics)
    follows: np.ndarray  # (states + 1, states + 1): documents in which j follows i; the last index is the text's edge
    smoothing: Smoothing

    @cached_property
    def transitions(self) -> np.ndarray:
        smoothed = self.follows + self.smoothing.transition
        return smoothed / smoothed.sum(1, keepdims=True)

    @cached_property
    def word_counts(self) -> np.ndarray:
        """(words, topics). A passage begins and ends with the same mark, so either word of a bigram gives these."""
        first = sparse.eye_array(self.words, format="csr")[self.bigrams // self.words]
        return (first.T @ self.counts).toarray()

    @cached_property
    def _prior(self) -> np.ndarray:
        """(words, topics): what a topic expects after a word that it has never seen."""
        if not self.smoothing.backoff:
            return np.full(self.word_counts.shape, 1 / self.words)
        overall = self.word_counts.sum(1, keepdims=True) + 1
        counts = self.word_counts + BACKOFF_WORDS * overall / overall.sum()
        return counts / counts.sum(0)

    def emissions(self, passages: Sequence[Bigrams]) -> np.ndarray:
        """(passages, states): log p(passage | state)."""
        bigrams, held = count_matrix(passages)
        rows = np.searchsorted(self.bigrams, bigrams).clip(max=len(self.bigrams) - 1)
        counts = self.counts[rows].toarray() * (self.bigrams[rows] == bigrams)[:, None]
        first, second = np.divmod(bigrams, self.words)
        mass = self.smoothing.emission * self.words
        topics = (counts + mass * self._prior[second]) / (self.word_counts[first] + mass)
        # Over all next words, the numerator sums to between `words - topics` and `words - 1`.
        etcetera = (1 - topics.max(1)) / (self.words - 1)
        return held @ np.log(np.column_stack([topics, etcetera]))

    def log_probability(self, emissions: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """(orders,): the forward algorithm, rescaled at each step."""
        emissions = emissions * self.smoothing.emission_weight
        highest = emissions.max(1, keepdims=True)
        scaled, total = np.exp(emissions - highest), np.full(len(orders), highest.sum())
        ahead = self.transitions[-1:]
        for step in orders.T:
            state = ahead[:, :-1] * scaled[step]
            mass = state.sum(1)
            total += np.log(mass)
            ahead = state / mass[:, None] @ self.transitions[:-1]
        return total + np.log(ahead[:, -1])

    def links(self, emissions: np.ndarray) -> np.ndarray:
        """The gain when one passage follows another, with each one's state guessed from its words alone."""
        belief = np.pad(np.exp((emissions - emissions.max(1, keepdims=True)) * self.smoothing.emission_weight), (0, 1))
        belief[-1, -1] = 1
        belief /= belief.sum(1, keepdims=True)
        return np.log(belief @ self.transitions @ belief.T)

    def viterbi(self, emissions: np.ndarray) -> list[int]:
        """The likeliest state of each passage of one document."""
        moves = np.log(self.transitions)
        best = [moves[-1, :-1] + emissions[0]]
        for emission in emissions[1:]:
            best.append((best[-1][:, None] + moves[:-1, :-1]).max(0) + emission)
        path = [-1]
        for scores in reversed(best):
            path.append(int((scores + moves[:-1, path[-1]]).argmax()))
        return path[:0:-1]
