"""The search that the scoring methods share, against brute force."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_bart_pointer.constraints import Constraints, make_constraints
from passage_ordering.methods import search as searching
from passage_ordering.methods.search import Objective, search


def problem(size, seed, pairs, by_links):
    """Random scores, and constraints that some hidden order keeps."""
    rng = np.random.default_rng(seed)
    links, places, hidden = rng.random((size + 1, size + 1)), rng.random((size, size)), rng.permutation(size)
    before = [hidden[np.sort(rng.choice(size, 2, replace=False))].tolist() for _ in range(pairs)]

    def whole(orders):
        return Objective(links)(orders) + places[orders, np.arange(size)].sum(1)

    return Objective(links, None if by_links else whole), make_constraints([""] * size, before=before)


def brute_force(objective, constraints):
    orders = [order for order in permutations(range(len(objective.links) - 1)) if constraints.allow(order)]
    return [list(orders[index]) for index in np.argsort(-objective(np.array(orders)))]


@given(st.integers(2, 6), st.integers(0, 999), st.integers(0, 4), st.booleans())
def test_short_documents_get_the_best_orders(size, seed, pairs, by_links):
    case = problem(size, seed, pairs, by_links)
    assert search(*case, count=3) == brute_force(*case)[:3]


@given(st.integers(2, 6), st.integers(0, 999), st.integers(0, 4))
def test_the_search_over_subsets_is_exact(size, seed, pairs):
    case = problem(size, seed, pairs, True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(searching, "EXHAUSTIVE", 1)
        assert search(*case) == brute_force(*case)[:1]


@pytest.mark.parametrize("by_links", [True, False])
@pytest.mark.parametrize(("size", "pairs"), [(9, 0), (18, 0), (18, 12), (25, 100)])
def test_no_allowed_move_improves_a_long_order(size, pairs, by_links):
    objective, constraints = problem(size, 0, pairs, by_links)
    best, *others = search(objective, constraints, count=3)
    assert all(sorted(order) == list(range(size)) and constraints.allow(order) for order in [best, *others])
    assert others and best not in others
    moved = [np.insert(np.delete(best, at), to, best[at]) for at in range(size) for to in range(size)]
    allowed = np.array([order for order in moved if constraints.allow(order)])
    assert objective(allowed).max() == pytest.approx(objective(np.array([best]))[0])


def test_the_work_is_bounded_and_constraints_hold_at_a_thousand_passages(monkeypatch):
    monkeypatch.setattr(searching, "BUDGET", 100_000)
    objective, _ = problem(1000, 0, 0, False)
    scored = []
    counting = Objective(objective.links, lambda orders: scored.append(len(orders)) or objective(orders))
    constraints = make_constraints([""] * 1000, first=[7, 3], last=0, before=[(900, 5), (5, 40)])
    (order,) = search(counting, constraints)
    assert sorted(order) == list(range(1000)) and constraints.allow(order)
    assert sum(scored) < 1200


def test_a_planted_path_is_found():
    path = np.random.default_rng(0).permutation(60)
    links = np.random.default_rng(1).random((61, 61))
    links[path[:-1], path[1:]] += 3
    assert search(Objective(links), Constraints()) == [path.tolist()]
