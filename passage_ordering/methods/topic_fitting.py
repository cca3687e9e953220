"""Learns the content model's topics: clustering, then Viterbi re-estimation."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from .topics import Bigrams, Smoothing, Topics, count_matrix

MOST_CLUSTERED = 4000  # passages, since clustering takes the square in memory; re-estimation reads them all
MOST_ROUNDS = 10
ETCETERA = -1


class Learner:
    """Holds what fits with different settings on the same documents share."""

    def __init__(self, documents: Sequence[Sequence[Bigrams]], words: int) -> None:
        self.words = words
        self.passages = [passage for document in documents for passage in document]
        self.spans = [slice(*span) for span in pairwise(np.cumsum([0, *map(len, documents)]))]
        self.bigrams, self.held = count_matrix(self.passages)

        self.clustered = np.sort(np.random.default_rng(0).permutation(len(self.passages))[:MOST_CLUSTERED])
        held = self.held[self.clustered]
        unit = held / np.sqrt((held**2).sum(1))[:, None]
        self.tree = linkage(squareform(1 - (unit @ unit.T).toarray(), checks=False).clip(0, 1), "complete")

    def clusters(self, most: int, smallest: int) -> np.ndarray:
        """Each passage's topic: one of the `most` largest clusters that have `smallest` passages, or etcetera.

        Clusters whose farthest members share no bigram are all equally far apart, so those are never merged.
        """
        height = self.tree[max(len(self.tree) - most, 0), 2]
        clusters = fcluster(self.tree, min(height, 1 - 1e-9), "distance")
        sizes = np.bincount(clusters)
        kept = np.argsort(-sizes, kind="stable")[: np.clip((sizes >= smallest).sum(), 1, most)]
        topic_of = np.full(len(sizes), ETCETERA)
        topic_of[kept] = np.arange(len(kept))
        labels = np.full(len(self.passages), ETCETERA)
        labels[self.clustered] = topic_of[clusters]
        return labels

    def learn(self, most: int, smallest: int, smoothing: Smoothing) -> Topics:
        labels = self.clusters(most, smallest)
        count = labels.max() + 1
        states = np.where(labels == ETCETERA, count, labels)
        for _ in range(MOST_ROUNDS):
            counts, follows = self._count(states, count)
            topics = Topics(self.words, self.bigrams, counts, follows, smoothing)
            emissions = topics.emissions(self.passages)
            before, states = states, np.concatenate([topics.viterbi(emissions[span]) for span in self.spans])
            if (before == states).all():
                break
        return topics

    def _count(self, states: np.ndarray, count: int) -> tuple[sparse.csr_array, np.ndarray]:
        members = sparse.eye_array(count + 1, count, format="csr")[states]
        edge = count + 1
        follows = np.zeros((edge + 1, edge + 1))
        for span in self.spans:
            follows[[edge, *states[span]], [*states[span], edge]] += 1  # once, however often a pair occurs
        return sparse.csr_array(self.held.T @ members), follows
