"""The shuffle test, and agreement with ratings."""

import json
from math import factorial

import numpy as np
import pytest
from helpers import STORY, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from passage_ordering.evaluation.ratings import Rated, summarize_ratings
from passage_ordering.evaluation.shuffles import draw_shuffles

CHAIN = ["ant bee", "bee cow", "cow doe", "doe elk", "elk fox"]


@pytest.fixture
def run(cli, tmp_path):
    def evaluate(task, rows, *words):
        return cli("evaluate", "--task", task, "--dataset", write_jsonl(tmp_path / "rows.jsonl", rows), *words)

    return evaluate


@given(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=8), st.integers(0, 9))
def test_shuffles_differ_from_the_text_and_from_each_other(texts, seed):
    shuffles = draw_shuffles(texts, seed=seed)
    assert all(sorted(order) == list(range(len(texts))) for order in shuffles)
    assert len({tuple(texts), *(tuple(texts[index] for index in order) for order in shuffles)}) == len(shuffles) + 1
    if len(set(texts)) == len(texts):
        assert len(shuffles) == min(20, factorial(len(texts)) - 1)


def test_a_tie_is_not_a_win(run):
    rows = [
        {"sentences": CHAIN[:3], "permutations": [[2, 1, 0], [1, 0, 2], [0, 2, 1]]},  # the reverse ties
        {"sentences": [CHAIN[1], CHAIN[0], CHAIN[2]], "permutations": [[1, 0, 2]]},  # the shuffle is better
        {"sentences": ["Alone."]},
    ]
    summary = json.loads(run("shuffle", rows, "--model", "classy", "--model", "chronological", "--format", "json")[1])
    assert (summary["documents"], summary["pairs"]) == (2, 4)
    assert [(x["accuracy"], x["ties"]) for x in summary["systems"]] == [(0.5, 0.25), (0, 1)]
    assert summary["differences"][0]["intervals"]["accuracy"] == pytest.approx([-2 / 3, 0])
    assert "2 documents, 10 pairs" in run("shuffle", rows, "--model", "classy", "--permutations", 9)[1]


def test_a_bart_model_takes_the_shuffle_test_beside_a_method(run, saved):
    words = ["--model", saved, "--model", "random", "--precision", "int8", "--format", "json"]
    summary = json.loads(run("shuffle", [STORY], *words)[1])
    assert summary["pairs"] == 20 and [x["ties"] for x in summary["systems"]] == [0, 0]


@pytest.mark.parametrize(("task", "key"), [("shuffle", "accuracy"), ("order", "pmr")])
def test_metadata_reaches_the_method(run, task, key):
    rows = [{"passages": [{"text": text, "date": f"199{n}"} for n, text in enumerate(STORY)], "shuffled": STORY[::-1]}]
    assert json.loads(run(task, rows, "--model", "chronological", "--format", "json")[1])["systems"][0][key] == 1


def test_length_does_not_decide_agreement_with_ratings(run):
    rows = [
        {"doc_id": 1, "summary": "Ant bee. Bee cow. Cow doe. Doe elk. Elk fox.", "coherence": 5},
        {"doc_id": 1, "passages": [CHAIN[0], CHAIN[2], CHAIN[1]], "coherence": 2},
    ]
    (system,) = json.loads(run("ratings", rows, "--model", "classy", "--format", "json")[1])["systems"]
    assert (system["spearman"], system["pair_agreement"], system["raw_spearman"]) == (1, 1, -1)
    assert system["raw_same_length_agreement"] is None
    assert "undefined" in run("ratings", rows, "--model", "classy")[1]


def test_the_correlation_is_scipys_and_pairs_stay_within_a_source():
    scores, ratings = np.array([[1, 3, 3, 0, 2, 2], [5, 1, 2, 4, 4, 0]]).T, [1, 2, 3, 3, 1, 1]
    texts = [Rated(["a"], rating, index // 3) for index, rating in enumerate(ratings)]
    summary = summarize_ratings([("mine", scores)], texts)
    (system,) = summary["systems"]
    assert system["spearman"] == pytest.approx(spearmanr(scores[:, 0], ratings).statistic)
    assert (summary["pairs"], system["pair_agreement"]) == (5, 2.5 / 5)


@pytest.mark.parametrize(
    ("task", "rows", "words", "message"),
    [
        ("shuffle", [{"passages": CHAIN[:2], "permutations": [[0, 0]]}], [], "Row 1: each of its `permutations`"),
        ("shuffle", [["Same.", "Same."]], [], "nothing to shuffle"),
        ("shuffle", [CHAIN], ["--heads"], "takes none of"),
        ("order", [CHAIN], ["--permutations", 3], "--task shuffle"),
        ("ratings", [{"text": "One."}], [], "line 1: there is no rating"),
        ("ratings", [{"body": "One.", "coherence": 1}], [], "no 'text' field"),
        ("ratings", [], [], "is empty"),
    ],
)
def test_bad_input_is_refused(run, task, rows, words, message):
    code, out, err = run(task, rows, *words)
    assert (code, out) == (1, "") and message in err
