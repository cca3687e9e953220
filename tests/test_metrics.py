import evaluate
import numpy as np
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from passage_ordering import metric_path
from passage_ordering.evaluation.measures import kendall_tau, longest_common_subsequence, measure

pairs = st.integers(2, 30).flatmap(lambda n: st.tuples(*[st.permutations(range(n))] * 2))


@pytest.fixture(scope="module", params=["kendall_tau", "pmr"])
def metric(request):
    return evaluate.load(metric_path(request.param))


@given(pairs)
def test_tau_agrees_with_scipy_on_positions(pair):
    assert kendall_tau(*pair) == pytest.approx(kendalltau(*map(np.argsort, pair)).statistic)


@given(pairs)
def test_lcs_agrees_with_the_textbook_table(pair):
    a, b = pair
    table = np.zeros((len(a) + 1, len(b) + 1))
    for i, j in np.ndindex(len(a), len(b)):
        table[i + 1, j + 1] = table[i, j] + 1 if a[i] == b[j] else max(table[i, j + 1], table[i + 1, j])
    assert longest_common_subsequence(a, b) == table[-1, -1] / len(a)


def test_every_measure_on_a_worked_example():
    assert list(measure("ACDBE", "ABCDE").values()) == pytest.approx([0.6, 0, 0.4, 0.8, 1, 1])
    assert set(measure("ABA", "ABA").values()) == set(measure("A", "A").values()) == {1}


def test_combined_by_relative_path_in_one_call_or_a_row_at_a_time(monkeypatch):
    monkeypatch.chdir(ROOT)
    both = evaluate.combine(["metrics/kendall_tau", "metrics/pmr"])
    predictions, references = [[1, 2, 0], [0], np.array([7, 5])], [[2, 0, 1], [0], [7, 5]]
    expected = pytest.approx({"kendall_tau": (-1 / 3 + 2) / 3, "pmr": 2 / 3})
    assert both.compute(predictions=predictions, references=references) == expected
    for prediction, reference in zip(predictions, references, strict=True):
        both.add(prediction=prediction, reference=reference)
    assert both.compute() == expected


@pytest.mark.parametrize("row", [[0, 0], [0], [0, 2], [0.5, 1], [True, False], ["0", "1"], [], None, 3, [0, 1, -100]])
def test_anything_but_a_permutation_is_refused_with_its_row(metric, row):
    with pytest.raises(ValueError, match="row 1 "):
        metric.compute(predictions=[[0, 1], row], references=[[0, 1], [0, 1]])


def test_unequal_and_empty_input_is_refused(metric):
    with pytest.raises(ValueError, match="1 predictions and 2 references"):
        metric.compute(predictions=[[0]], references=[[0], [0]])
    with pytest.raises(ValueError, match="no documents"):
        metric.compute(predictions=[], references=[])


def test_both_metrics_carry_the_same_checks():
    assert len({path.read_text() for path in (ROOT / "metrics").glob("*/checked.py")}) == 1
