import io
import json
import sys

import pytest
from helpers import STORY, python, stories, write_jsonl

from passage_ordering import Orderer

LINES = ["Café au lait came first.", "[red]Then[/red] :smile: came “quotes”.", "  Last, an indented line."]


@pytest.fixture(scope="module")
def orderer(saved):
    return Orderer(saved)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
def test_text_in_any_encoding(cli, saved, orderer, tmp_path, encoding, end):
    (tmp_path / "in.txt").write_bytes(end.join(LINES).encode(encoding))
    code, out, _ = cli("order", tmp_path / "in.txt", "--model", saved)
    gap = "\n\n" if end == "\n\n" else "\n"
    assert (code, out) == (0, gap.join(orderer.order(LINES).passages) + "\n")


def test_standard_input_and_json(cli, saved, orderer, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(STORY).encode())))
    _, out, _ = cli("order", "-", "--model", saved, "--format", "json")
    assert json.loads(out) == orderer.order(STORY).to_dict()


def test_a_passage_read_in_part_is_printed_whole_with_a_notice(cli, saved, tmp_path):
    (tmp_path / "in.txt").write_text("Short.\n" + "word " * 9000)
    code, out, err = cli("order", tmp_path / "in.txt", "--model", saved)
    assert (code, out.count("word")) == (0, 9000)
    assert "only part of 1 of the 2" in err


def test_json_lines_keep_their_order_and_their_other_fields(cli, saved, orderer, tmp_path):
    documents = stories(150)
    path = write_jsonl(tmp_path / "in.JSONL", [{"id": n, "sentences": d} for n, d in enumerate(documents)])
    results = list(enumerate(orderer.order_many(documents)))
    _, out, _ = cli("order", path, "--model", saved, "--format", "json")
    assert list(map(json.loads, out.splitlines())) == [{"id": n, **result.to_dict()} for n, result in results]
    _, out, _ = cli("order", path, "--model", saved)
    assert [json.loads(line)["sentences"] for line in out.splitlines()] == [result.passages for _, result in results]


def test_a_bad_line_is_reported_and_costs_no_other(cli, saved, tmp_path):
    lines = [json.dumps(STORY), "{broken", '{"passages": "text"}', '{"x": 1}', "[" * 100_000, '["\\ud800", "b"]', "\0"]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    code, out, err = cli("order", tmp_path / "in.jsonl", "--model", saved)
    assert code == 1
    assert [sorted(json.loads(line)) for line in out.splitlines()] == [sorted(STORY), ["b", "\ud800"]]
    assert [n for n in range(1, 8) if f"line {n}:" in err] == [2, 3, 4, 5, 7]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.txt", b"", "is empty"),
        ("in.txt", b" \n\n", "is empty"),
        ("in.txt", b"PK\x03\x04\x00\x00", "binary"),
        ("in.txt", b"line\n" * 1001, "limit is 1,000"),
        ("in.csv", b"text\n", "is empty"),
        ("in.txt", None, "No such file"),
    ],
)
def test_bad_files_are_refused(cli, tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    code, out, err = cli("order", tmp_path / name)
    assert (code, out) == (1, "")
    assert message in err


def test_export_never_replaces_a_users_files(cli, saved, orderer, tmp_path):
    assert cli("export", tmp_path / "out", "--model", saved)[0] == 0
    assert Orderer(tmp_path / "out").order(STORY) == orderer.order(STORY)
    code, _, err = cli("export", tmp_path / "out", "--model", saved)
    assert (code, "not an empty folder" in err) == (1, True)


@pytest.mark.parametrize(("words", "code"), [(["--help"], 0), (["order", "-"], 1)])
def test_help_and_refusals_do_not_import_torch(words, code):
    done = python("-X", "importtime", "-m", "passage_ordering", *words, input="", check=False)
    assert done.returncode == code
    assert "typer" in done.stderr
    assert "torch" not in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_no_network_on_first_use(tmp_path):
    env = {"HF_HOME": tmp_path, "HF_HUB_CACHE": tmp_path, "HF_HUB_OFFLINE": 1}
    done = python("-m", "passage_ordering", "order", "-", input="One.\nTwo.", env=env, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "facebook/bart-base" in done.stderr and "network" in done.stderr
    assert "Traceback" not in done.stderr
