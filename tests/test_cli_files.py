import datetime
import html
import json
import socket
from dataclasses import asdict

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import STORY, python, stories, write_jsonl

from passage_ordering import Orderer, Ordering
from passage_ordering.cli import stream

ROWS = [{"id": f"r{n}", "text": text} for n, text in enumerate(STORY)]


@pytest.fixture(scope="module")
def orderer(saved):
    return Orderer(saved)


@pytest.fixture
def run(cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: cli(*words, "--model", saved)


def as_csv(rows):
    return "My story\nID;Text\n" + "".join(f"{row.get('id', '')};{row['text']}\n" for row in rows)


FORMS = {
    "lines.txt": lambda rows: "".join(row["text"] + "\n" for row in rows),
    "paragraphs.md": lambda rows: "# Kite\n\n" + "\n\n".join(row["text"] for row in rows) + "\n",
    "list.MD": lambda rows: "".join(f"{n}. {row['text']}\n" for n, row in enumerate(rows, 1)),
    "sentences.txt": lambda rows: " ".join(row["text"] for row in rows) + "\n",
    "a.json": lambda rows: json.dumps(rows, indent=2) + "\n",
    "a.jsonl": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "a.csv": as_csv,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_order_and_keeps_its_form(run, orderer, tmp_path, name):
    (tmp_path / name).write_text(FORMS[name](ROWS))
    expected = orderer.order(ROWS)
    assert expected.passages != ROWS
    code, out, err = run("order", name)
    assert (code, out) == (0, FORMS[name](expected.passages))
    assert f"Reading {name} as" in err
    assert json.loads(run("order", name, "--format", "json")[1])["indices"] == expected.indices
    assert run("order", name, "--format", "text")[1].strip().splitlines() == expected.texts


@pytest.mark.parametrize("name", FORMS)
def test_insert_keeps_the_form(run, orderer, tmp_path, name):
    (tmp_path / name).write_text(FORMS[name](ROWS[1:]))
    expected = orderer.insert(ROWS[1:], {"text": STORY[0]})
    assert json.loads(run("insert", name, STORY[0], "--format", "json")[1])["position"] == expected.position
    assert run("insert", name, STORY[0], "--output", name)[:2] == (0, "")
    assert (tmp_path / name).read_text() == FORMS[name](expected.passages)


def test_score(run, orderer, tmp_path):
    review = orderer.review(STORY)
    write_jsonl(tmp_path / "in.jsonl", [{"id": 7, "score": "A", "passages": STORY}, {"id": 8}, ["Alone."]])
    code, out, err = run("score", "in.jsonl", "--format", "json")
    assert (code, "line 2" in err, len(out.splitlines())) == (1, True, 2)
    assert json.loads(out.splitlines()[0]) == {**asdict(review), "id": 7, "score": "A", "result_score": review.score}
    out, worst = run("score", "in.jsonl")[1], review.misplaced[0]
    assert f"line 1: scores {review.score:.2f}" in out and "No single passage" in out
    assert f"Passage {worst.index} would read better at {worst.position}" in out.splitlines()[1]


def test_constraints_alternatives_and_votes(run, orderer, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(STORY))
    flags = ["order", "in.txt", "--first", "3", "--last", "1", "--before", "4,2", "--alternatives", 2, "--votes", 2]
    expected = orderer.order(STORY, first=3, last=1, before=[(4, 2)], alternatives=2, votes=2)
    assert json.loads(run(*flags, "--format", "json")[1]) == expected.to_dict()
    assert str(expected.alternatives[1].indices) in run(*flags)[2]
    out = run("order", "in.txt", "--first", "4,3", "--first", 2, "--before", "1,0")[1]
    assert out.splitlines() == STORY[::-1]


def test_the_order_within_a_source_is_kept(run, tmp_path):
    pages = [10, 9, 30, 2, 4]
    rows = "".join(f"a,{page},{text.replace(',', '')}\n" for page, text in zip(pages, STORY, strict=True))
    (tmp_path / "in.csv").write_text("File,Page,Body\n" + rows)
    chunks = [{"text": text, "meta": {"file": "a", "page": page}} for page, text in zip(pages, STORY, strict=True)]
    (tmp_path / "in.json").write_text(json.dumps(chunks))
    for name, prefix in (("in.csv", ""), ("in.json", "meta.")):
        names = ["--source-field", prefix + "file", "--position-column", prefix + "page"]
        result = json.loads(run("order", name, "--keep-source-order", *names, "--format", "json")[1])
        assert result["indices"] == [3, 4, 1, 0, 2]
    assert result["passages"] == [chunks[index] for index in result["indices"]]


def test_groups_and_a_spreadsheets_encoding(run, tmp_path):
    rows = ["Story,Text,Gain", "a,Café.,-1.5", "b,=1+1,@x", "a,Then.,+2", "b,Last.,"]
    (tmp_path / "in.csv").write_bytes("\r\n".join(rows).encode("cp1252"))
    code, _, err = run("order", "in.csv", "--group", "story", "--first", 1, "--output", "out.csv")
    assert (code, "open with ': 2" in err) == (0, True)
    expected = [rows[0], rows[3], rows[1], rows[4], "b,'=1+1,'@x", ""]
    assert (tmp_path / "out.csv").read_bytes() == "\r\n".join(expected).encode("utf-8-sig")
    first = json.loads(run("order", "in.csv", "--group", "story", "--first", 1, "--format", "json")[1].splitlines()[0])
    assert (first["Story"], first["passages"], first["rows"][0]["Gain"]) == ("a", ["Then.", "Café."], "+2")


def test_parquet_keeps_its_columns_and_their_types(run, orderer, tmp_path):
    day, expected = datetime.date(2020, 1, 2), orderer.order(STORY)
    documents = pa.table({"n": pa.array([1, 2, 3], pa.int8()), "day": [day] * 3, "sentences": [STORY, None, ["A."]]})
    pq.write_table(documents, tmp_path / "in.parquet")
    code, _, err = run("order", "in.parquet", "--output", "out.parquet")
    assert (code, "row 2" in err) == (1, True)
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.schema.types[:2] == documents.schema.types[:2]
    assert written["sentences"].to_pylist() == [expected.passages, ["A."]]
    assert written["indices"].to_pylist() == [expected.indices, [0]]
    assert json.loads(run("order", "in.parquet")[1].splitlines()[0])["day"] == "2020-01-02"

    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "rows.parquet")
    assert run("order", "rows.parquet", "--output", "rows.parquet")[0] == 0
    assert pq.read_table(tmp_path / "rows.parquet").to_pylist() == orderer.order(ROWS).passages
    assert run("insert", "rows.parquet", "New.", "--output", "rows.parquet")[0] == 0
    assert {"id": None, "text": "New."} in pq.read_table(tmp_path / "rows.parquet").to_pylist()


def test_output_through_a_link_keeps_the_link_and_the_mode(run, orderer, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(STORY))
    (tmp_path / "in.txt").chmod(0o600)
    (tmp_path / "link.txt").symlink_to("in.txt")
    assert run("order", "in.txt", "--output", "link.txt")[0] == 0
    assert (tmp_path / "in.txt").read_text().splitlines() == orderer.order(STORY).passages
    assert (tmp_path / "link.txt").is_symlink() and (tmp_path / "in.txt").stat().st_mode & 0o777 == 0o600


def test_a_failure_halfway_leaves_the_output_as_it_was(run, tmp_path, monkeypatch):
    def fail_later(self, documents, plain=Orderer.order_many, **options):
        if documents == [["b"]]:
            raise OSError("No space left")
        return plain(self, documents, **options)

    monkeypatch.setattr(Orderer, "order_many", fail_later)
    monkeypatch.setattr(stream, "DOCUMENTS", 1)
    before = write_jsonl(tmp_path / "in.jsonl", [STORY, ["b"]]).read_text()
    assert run("order", "in.jsonl", "--output", "in.jsonl")[0] == 1
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("in.jsonl", before)]


def test_json_lines_are_read_only_as_they_are_needed(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [STORY] * 5000)
    with stream.open_stream(str(path), stream.Options(), None) as opened:
        results = opened.results(lambda documents: [Ordering(indices=[], passages=[])] * len(documents))
        next(results)
        assert sum(1 for _ in opened.form.records) == 5000 - stream.DOCUMENTS


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("order bad.jsonl --output bad.jsonl", "left as it was"),
        ("order bad.jsonl --first 9 --output out.jsonl", "Nothing could be read"),
        ("order in.txt --before 0,1 --before 1,0", "cycle"),
        ("order in.txt --before 1", "as in --before 2,0"),
        ("order in.txt --first 5", "from 0 to 4"),
        ("order in.txt --keep-source-order", "names no sources"),
        ("order in.txt --report in.txt", "would replace"),
        ("order in.txt --output out.json", "Give --format json"),
        ("order in.txt --output .", "is a folder"),
        ("order in.csv --unit lines", "Leave it out"),
        ("order in.csv --column body", "it has 'ID', 'Text'"),
        ("order in.csv --group story", "it has 'ID', 'Text'"),
        ("order in.csv --keep-source-order", "--source-field"),
        ("order in.csv --source-field id --position-field page", "--position-field"),
        ("order in.csv --source-field id --position-field id", "line 3: the position is 'r0'"),
        ("score in.txt --output in.txt", "would replace"),
        ("insert bad.jsonl New.", "several documents"),
    ],
)
def test_refusals_change_no_file(run, tmp_path, words, message):
    (tmp_path / "in.txt").write_text("\n".join(STORY))
    (tmp_path / "in.csv").write_text(as_csv(ROWS))
    write_jsonl(tmp_path / "bad.jsonl", [STORY, STORY, 3])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, out, err = run(*words.split())
    assert (code, out) == (1, "")
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_report(run, orderer, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(STORY))
    page = orderer.order(STORY).to_html()
    assert run("order", "in.txt", "--report", "out.html")[0] == 0
    assert (tmp_path / "out.html").read_text(encoding="utf-8") == page

    write_jsonl(tmp_path / "<b>.jsonl", [STORY] + [["<script>"]] * 24)
    assert "first 20 of the 25" in run("order", "<b>.jsonl", "--report", "out.html")[2]
    bulk = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert bulk.count("<iframe") == 20 and STORY[0] in html.unescape(bulk)
    assert "<script>" not in bulk and "<b>" not in bulk


@pytest.mark.slow
def test_two_processes_order_as_one(run, saved, tmp_path):
    records = [{"id": n, "passages": story} for n, story in enumerate(stories(257))]
    write_jsonl(tmp_path / "in.jsonl", [*records[:9], "bad", *records[9:]])
    (tmp_path / "script.py").write_text(COUNTING)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    words = ["--main_process_ip", "127.0.0.1", "script.py", "order", "in.jsonl", "--model", saved, "-o", "out.jsonl"]
    done = python(*launch.split(), *words, env={"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}, check=False)

    assert done.returncode and done.stderr.count("in.jsonl, line 10:") == 1, done.stderr
    assert (tmp_path / "out.jsonl").read_text() == run("order", "in.jsonl")[1]
    assert [(tmp_path / f"rank{rank}").read_text().split() for rank in range(2)] == [["128", "1"], ["128"]]


COUNTING = """
import os
from passage_ordering import Orderer
from passage_ordering.cli.app import main

def order_many(self, documents, plain=Orderer.order_many, **options):
    with open(f"rank{os.environ['RANK']}", "a") as log:
        print(len(documents), file=log)
    return plain(self, documents, **options)

Orderer.order_many = order_many
main()
"""
