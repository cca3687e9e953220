"""The examples that order text. `fine_tune.py` runs in test_default_model.py, and the Space in test_demo.py."""

import runpy
import sys

from helpers import ROOT


def run(name, model, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, str(model)])
    return runpy.run_path(str(ROOT / "examples" / name)), capsys.readouterr().out


def test_the_summary_is_the_central_sentences_in_the_models_order(saved, monkeypatch, capsys):
    names, printed = run("extractive_summary.py", saved, monkeypatch, capsys)
    summary = printed.split("In reading order:\n  ")[1].strip().split("\n  ")
    assert summary == [names["extract"][index] for index in names["result"].indices]
    assert set(summary) == {sentence for report in names["REPORTS"] for sentence in report if "bridge" in sentence}


def test_chunks_keep_their_metadata_and_their_sources_order(saved, monkeypatch, capsys):
    names, printed = run("retrieved_chunks.py", saved, monkeypatch, capsys)
    lines = printed.splitlines()
    assert sorted(lines) == sorted(f"[{hit['id']}] {hit['text']} ({hit['source']})" for hit in names["HITS"])
    assert [line[1:3] for line in lines if "ticket.md" in line] == ["t2", "t4", "t9"]
    assert [line[1:3] for line in lines if "alerts.md" in line] == ["a1", "a5"]
