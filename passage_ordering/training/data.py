"""The training data: an endless, seeded stream of shuffled documents, cut into batches by tokens."""

import random
import sys
from pathlib import Path
from typing import Any

import numpy as np

from modeling_bart_pointer import InputError

from ..corpora import Corpus, open_split
from .arguments import Arguments
from .teacher import Lesson
from .trainee import Trainee

HELD_OUT_SHARE, HELD_OUT_MOST = 0.05, 1000
MOST_SKIPS = 100_000


def open_datasets(args: Arguments) -> tuple[list[Corpus], list[Corpus]]:
    """The train and the validation split of each dataset. Test splits are never opened for use."""
    trains, validations = [], []
    for name in args.datasets:
        train = open_split(name, "train", args.column)
        if train is None:
            raise InputError(f"'{name}' has no training documents. A folder needs a train.jsonl, a document a line.")
        validation = None if Path(name).is_file() else open_split(name, "validation", args.column)
        if validation is None:
            if len(train) < 2:
                raise InputError(f"'{name}' has one document. Training and validation need at least one each.")
            size = min(HELD_OUT_MOST, max(1, int(len(train) * HELD_OUT_SHARE)))
            shuffled = random.Random(0).sample(range(len(train)), len(train))
            train, validation = train.subset(shuffled[size:]), train.subset(shuffled[:size])
            print(f"'{name}' has no validation split, so {size} of its documents serve as one.", file=sys.stderr)
        trains.append(train)
        validations.append(validation.sample(args.max_eval_samples))
    return trains, validations


class BatchStream:
    """One process's batches. Its whole state is `drawn`, so a resumed run sees the same ones.

    Each dataset is walked in a new order every epoch, and the processes take turns along that walk.
    """

    def __init__(self, corpora: list[Corpus], args: Arguments, trainee: Trainee, rank: int, world: int) -> None:
        self.corpora, self.args, self.trainee = corpora, args, trainee
        self.rank, self.world = rank, world
        self.weights = args.dataset_weights or [len(corpus) for corpus in corpora]
        self.drawn = [0] * len(corpora)
        self._walks: dict[int, tuple[int, np.ndarray]] = {}

    def next_batch(self) -> list[Any]:
        batch: list[Any] = []
        tokens = skips = 0
        while len(batch) != self.args.per_device_train_batch_size:
            source, example = self._peek()
            if example is not None:
                tokens += self.trainee.tokens(example)
                if batch and tokens > self.args.max_batch_tokens:
                    break
                batch.append(example)
            elif (skips := skips + 1) > MOST_SKIPS:
                raise InputError("The training documents have fewer than two passages each. Split them into more.")
            self.drawn[source] += 1
        return batch

    def _peek(self) -> tuple[int, Any]:
        """The next document and its dataset; None for one with nothing to order."""
        args = self.args
        rng = random.Random(f"{args.seed} {self.rank} {sum(self.drawn)}")
        (source,) = rng.choices(range(len(self.corpora)), self.weights)
        corpus = self.corpora[source]
        epoch, place = divmod(self.drawn[source] * self.world + self.rank, len(corpus))
        if source not in self._walks or self._walks[source][0] != epoch:
            self._walks[source] = epoch, np.random.default_rng([args.seed, source, epoch]).permutation(len(corpus))
        passages = corpus.passages(int(self._walks[source][1][place]))
        if len(passages) < 2:
            return source, None

        size = min(len(passages), args.max_train_passages or len(passages))
        if args.short_run_probability and rng.random() < args.short_run_probability:
            size = rng.randint(2, size)
        start = rng.randint(0, len(passages) - size)
        passages = whole = passages[start : start + size]
        if rng.random() < args.lowercase_probability:
            passages = [passage.lower() for passage in passages]
        if args.word_dropout:
            rate = rng.uniform(0, 2 * args.word_dropout)  # some documents stay nearly whole, as the user's will be
            passages = [_drop_words(passage, rate, rng) for passage in passages]
        example = self.trainee.example(passages, rng.sample(range(size), size))
        if args.teacher:
            example = Lesson(example.layout, example.label, whole, args.teacher_weight(source))
        return source, example


def _drop_words(passage: str, rate: float, rng: random.Random) -> str:
    """A passage that would lose every word keeps them all."""
    return " ".join(word for word in passage.split() if rng.random() >= rate) or passage
