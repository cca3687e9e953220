from itertools import combinations

import pytest
from helpers import STORY, stories
from hypothesis import given
from hypothesis import strategies as st

from modeling_bart_pointer import Ordering
from modeling_bart_pointer.document import make_document
from passage_ordering import InputError, Orderer, revision


class Alphabetical:
    """A method for which the right order is the sorted one."""

    def order(self, documents):
        return [Ordering(indices=sorted(range(len(d.texts)), key=d.texts.__getitem__), passages=[]) for d in documents]

    def score(self, document, orders):
        return [-sum(document.texts[a] > document.texts[b] for a, b in combinations(order, 2)) for order in orders]


@given(st.integers(0, 11), st.integers(0, 11))
def test_a_moved_passage_is_found_and_sent_back(source, target):
    texts = list("abcdefghijkl")
    texts.insert(target, texts.pop(source))
    review = revision.review(Alphabetical(), make_document(texts))
    assert (review.score, review.best_score, len(review.misplaced)) == (-abs(source - target), 0, source != target)
    for move in review.misplaced:
        texts.insert(move.position, texts.pop(move.index))
        assert move.gain == -review.score
    assert texts == sorted(texts)


@pytest.mark.parametrize("taken", range(5))
def test_insert_takes_the_place_that_scores_best(saved, taken):
    orderer, rest = Orderer(saved), STORY[:taken] + STORY[taken + 1 :]
    candidates = [[*rest[:place], STORY[taken], *rest[place:]] for place in range(5)]
    insertion = orderer.insert(rest, STORY[taken])
    assert insertion.passages == max(candidates, key=orderer.score) == candidates[insertion.position]


def test_long_and_empty_texts(saved):
    orderer, long = Orderer(saved), [sentence for story in stories(30) for sentence in story]
    insertion = orderer.insert(long, {"text": "New.", "id": 1})
    assert insertion.passages.pop(insertion.position) == {"text": "New.", "id": 1} and insertion.passages == long
    review = orderer.review(long)
    assert review.score == pytest.approx(orderer.score(long), rel=1e-4)
    assert review.misplaced and all(move.gain > 0 for move in review.misplaced)
    assert orderer.insert([], "One.").passages == ["One."] and orderer.review([]).misplaced == []


def test_many_orders_score_as_each_does_alone(model, tokenizer, tmp_path):
    model.save_pretrained(tmp_path)
    orders = [[0, 1, 2, 3, 4], [4, 2, 0, 1, 3], [1, 0, 4, 3, 2]]
    alone = [model.score([STORY[i] for i in order], tokenizer) for order in orders]
    assert Orderer(tmp_path).score_orders(STORY, orders) == pytest.approx(alone, abs=1e-3)


def test_bad_arguments(saved):
    orderer = Orderer(saved)
    with pytest.raises(InputError, match="new is list"):
        orderer.insert(STORY, ["One."])
    with pytest.raises(InputError, match="each number from 0 to 4"):
        orderer.score_orders(STORY, [[0, 1, 2, 3, 3]])
    with pytest.raises(InputError, match="list of lists"):
        orderer.score_orders(STORY, [0, 1, 2, 3, 4])
