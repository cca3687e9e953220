import json

import pytest
from helpers import STORY, make_model, write_jsonl

from passage_ordering import Orderer
from passage_ordering.evaluation.heads import analyse_heads
from passage_ordering.evaluation.systems import load_cases

ROWS = [
    {"id": "a", "passages": ["A", "B", "C"], "shuffled": ["B", "C", "A"]},
    {"id": "b", "passages": ["A", "B", "A"], "shuffled": ["A", "A", "B"]},
    {"id": "c", "passages": ["A", "B"], "shuffled": ["B", "A"]},
]
RIGHT = [[2, 0, 1], [1, 2, 0], [1, 0]]


@pytest.fixture
def score(cli, tmp_path):
    def run(*files, words=("--format", "json")):
        paths = [write_jsonl(tmp_path / f"[b]{n}.jsonl", rows) for n, rows in enumerate(files)]
        flags = [word for path in paths for word in ("--predictions", path)]
        return cli("evaluate", "--dataset", write_jsonl(tmp_path / "test.jsonl", ROWS), *flags, *words)

    return run


@pytest.mark.parametrize(
    "predictions",
    [
        RIGHT,
        [{"id": row["id"], "indices": indices} for row, indices in zip(ROWS, RIGHT, strict=True)][::-1],
        [{"passages": row["passages"]} for row in ROWS],
    ],
)
def test_right_predictions_in_each_form_get_full_marks(score, predictions):
    (system,) = json.loads(score(predictions)[1])["systems"]
    assert (system["kendall_tau"], system["pmr"], system["intervals"]["pmr"]) == (1, 1, [1, 1])
    assert system["read_in_part"] is None


def test_two_systems_get_a_paired_difference(score):
    summary = json.loads(score(RIGHT, [*RIGHT[:2], [0, 1]])[1])
    (difference,), worse = summary["differences"], summary["systems"][1]
    assert difference["kendall_tau"] == pytest.approx(-2 / 3)
    assert difference["intervals"]["kendall_tau"] == [-2, 0]
    assert [(x["passages"], x["documents"], x["pmr"]) for x in worse["by_length"]] == [("2", 1, 0), ("3", 2, 1)]


def test_the_same_mistakes_differ_by_nothing(score):
    summary = json.loads(score(*[[*RIGHT[:2], [0, 1]]] * 2)[1])
    assert summary["differences"][0]["intervals"]["kendall_tau"] == [0, 0]


def test_the_table_and_the_plot(score, tmp_path, monkeypatch):
    code, out, _ = score(RIGHT, words=("--plot", tmp_path / "plot.png"))
    assert code == 0
    assert "1.000 [1.000, 1.000]" in out and "[b]0.jsonl" in out
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (RIGHT[:2], "2 predictions for 3 documents"),
        ([RIGHT[0], [0, 0, 1], RIGHT[2]], "line 2: `indices` must hold each number"),
        ([{"id": "a", "indices": RIGHT[0]}], "lacks 2 of the documents, such as 'b'"),
        ([{"id": "a", "indices": RIGHT[0]}] * 3, "more than one prediction"),
        ([["A", "B", "X"], *RIGHT[1:]], "line 1: these are not the passages"),
        ([{**ROWS[0], "indices": [1, 0, 2]}, *RIGHT[1:]], "give different orders"),
    ],
)
def test_bad_predictions_are_refused(score, predictions, message):
    code, out, err = score(predictions)
    assert (code, out) == (1, "")
    assert message in err


def test_a_model_its_saved_predictions_and_the_order_command_agree(cli, saved, corpus, tmp_path):
    common = ["evaluate", "--dataset", corpus, "--model", saved, "--format", "json"]
    cli(*common, "--save-predictions", tmp_path / "saved.jsonl")
    (tmp_path / "ordered.jsonl").write_text(cli("order", corpus / "test.jsonl", "--model", saved)[1])
    _, out, _ = cli(*common, "--predictions", tmp_path / "saved.jsonl", "--predictions", tmp_path / "ordered.jsonl")
    summary = json.loads(out)
    assert summary["documents"] == 9
    assert summary["systems"][0]["pmr"] < 1
    assert [difference["intervals"]["lcs"] for difference in summary["differences"]] == [[0, 0], [0, 0]]


def test_documents_read_in_part_are_counted(cli, saved, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", [STORY, ["Short.", "word " * 500]])
    _, out, _ = cli("evaluate", "--dataset", path, "--model", saved, "--format", "json")
    assert json.loads(out)["systems"][0]["read_in_part"] == 1


def test_the_oracle_beats_every_head_and_the_model_is_put_back(saved, corpus):
    orderer = Orderer(saved)
    before = orderer.score(STORY)
    analysis = analyse_heads("tiny", orderer, load_cases(str(corpus), "test").chosen)
    taus = [head["kendall_tau"] for head in analysis["heads"]]
    assert len(taus) == 4 and len(set(taus)) > 1
    assert analysis["oracle"]["kendall_tau"] > max(taus)
    assert analysis["sampled_oracle"]["head"] == taus.index(max(taus))
    assert analysis["sampled_oracle"]["kendall_tau"] > max(taus)
    assert orderer.score(STORY) == before


def test_heads_marks_the_oracle_and_needs_an_ensemble(cli, saved, backbone, corpus, tmp_path):
    assert "oracle (uses the answer)" in cli("evaluate", "--dataset", corpus, "--model", saved, "--heads")[1]
    make_model(backbone).save_pretrained(tmp_path)
    assert "needs an ensemble" in cli("evaluate", "--dataset", corpus, "--model", tmp_path, "--heads")[2]
