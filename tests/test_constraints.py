from itertools import pairwise, permutations

import pytest
from helpers import STORY, stories
from hypothesis import given
from hypothesis import strategies as st

from passage_ordering import InputError, Orderer


@pytest.fixture(scope="module")
def orderer(saved):
    return Orderer(saved)


@given(st.data())
def test_any_constraints_that_some_order_meets_are_met(model, tokenizer, data):
    passages = data.draw(st.lists(st.sampled_from([*STORY, ""]), min_size=1, max_size=20))
    witness = data.draw(st.permutations(range(len(passages))))
    first, last = witness[: data.draw(st.integers(0, 2))], witness[len(witness) - data.draw(st.integers(0, 1)) :]
    places = st.integers(0, len(passages) - 1)
    before = [
        (witness[min(x)], witness[max(x)]) for x in data.draw(st.lists(st.tuples(places, places))) if x[0] != x[1]
    ]
    options = {"beam_size": data.draw(st.sampled_from([1, 3])), "alternatives": 2}
    result = model.order(passages, tokenizer, first=first, last=last, before=before, **options)
    for order in (result.indices, *(other.indices for other in result.alternatives)):
        assert sorted(order) == sorted(witness)
        assert order[: len(first)] == first and order[len(order) - len(last) :] == last
        assert all(order.index(a) < order.index(b) for a, b in before)


def test_a_wide_search_finds_the_best_order_that_is_allowed(orderer):
    allowed = [order for order in permutations(range(5)) if order[-1] == 0 and order.index(3) < order.index(1)]
    scores = orderer.score_orders(STORY, allowed)
    assert (
        tuple(orderer.order(STORY, last=0, before=[(3, 1)], beam_size=24).indices) == allowed[scores.index(max(scores))]
    )


def test_constraints_hold_across_windows_and_in_bulk(orderer):
    long = [sentence for story in stories(60) for sentence in story]
    for result in orderer.order_many([long, STORY], first=iter([4, 2]), last=0, before=zip([3], [1], strict=True)):
        assert result.indices[:2] == [4, 2] and result.indices[-1] == 0
        assert result.indices.index(3) < result.indices.index(1)


def test_metadata_comes_back_and_sources_keep_their_order(orderer):
    chunks = [{"id": n, "text": text, "source": "ab"[n % 2], "position": -n} for n, text in enumerate(STORY)]
    result = orderer.order(chunks, keep_source_order=True)
    assert all(result.passages[k] is chunks[i] for k, i in enumerate(result.indices))
    assert result.texts == [STORY[i] for i in result.indices]
    assert [i for i in result.indices if i % 2 == 0] == [4, 2, 0] and [i for i in result.indices if i % 2] == [3, 1]
    assert orderer.order(chunks).indices == orderer.order(STORY).indices
    unnumbered = [{"text": text, "source": 7} for text in STORY[::-1]]
    assert orderer.order(unnumbered, keep_source_order=True).passages == unnumbered


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"before": [(0, 1), (1, 2), (2, 0)]}, r"cycle (0 -> 1 -> 2 -> 0|1 -> 2 -> 0 -> 1|2 -> 0 -> 1 -> 2)"),
        ({"before": [(1, 1)]}, "cycle 1 -> 1"),
        ({"first": 1, "before": [(0, 1)]}, r"1 before 0 \(first\)"),
        ({"first": 2, "last": 2}, "contradict"),
        ({"first": [1, 1]}, "twice"),
        ({"first": 5}, "from 0 to 4"),
        ({"last": -1}, "from 0 to 4"),
        ({"last": True}, "from 0 to 4"),
        ({"first": "0"}, "from 0 to 4"),
        ({"before": (0, 1)}, "list of pairs"),
        ({"keep_source_order": True}, "name their source"),
        ({"alternatives": -1}, "alternatives"),
        ({"votes": 0}, "votes"),
    ],
)
def test_what_cannot_be_met_is_refused(orderer, options, message):
    with pytest.raises(InputError, match=message):
        orderer.order(STORY, **options)


def test_a_refusal_in_bulk_names_the_document(orderer):
    with pytest.raises(InputError, match=r"documents\[1\]: last has 4"):
        orderer.order_many([STORY, STORY[:2]], last=4)
    with pytest.raises(InputError, match=r"passages\[1\] is dict.*'text'"):
        orderer.order(["One.", {"body": "Two."}])


def test_an_order_that_is_wholly_given_is_certain(orderer):
    result = orderer.order(STORY, before=list(pairwise([3, 1, 0, 4, 2])), alternatives=3)
    assert (result.indices, result.confidence, result.alternatives) == ([3, 1, 0, 4, 2], 1.0, [])
