import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_bart_pointer.document import text_of
from passage_ordering import InputError
from passage_ordering.files import read_passages, source
from passage_ordering.files.detection import open_form
from passage_ordering.files.form import Arranged, Options

TEXTS = ["It rained, and rained.", 'We said "stay in".', "Then the sun; at last."]


def table(rows, separator=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **options).writerows(rows)
    return out.getvalue()


def numbered(*header):
    return [header, *enumerate(TEXTS)]


def read(path, content, **options):
    """The texts of each document, and the errors."""
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with open_form(path, Options(**options)) as form:
        found = list(form.entries())
    errors = [str(entry) for entry in found if isinstance(entry, InputError)]
    return [list(map(text_of, entry.passages)) for entry in found if not isinstance(entry, InputError)], errors


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(("a.CSV", table(numbered("ID", " Text "), separator)) for separator in ",;\t|~:"),
        ("a.csv", table([["Sentences", ""], [], ["Made by", "Ada"], *numbered("id", "text"), ["", ""]])),
        ("a.csv", "sep=;\n" + table(numbered("id", "text"), ";", quoting=csv.QUOTE_ALL)),
        ("a.csv", table(numbered("sentence", "text"))),
        ("a.csv", table(numbered("n", "What happened"), ";")),
        ("a.csv", table([["My story"], *numbered("n", "What happened")], ";")),
        ("a.csv", table([["My story"], *numbered("No.", "Text")])),
        ("a.csv", table([("kind", "body"), *(("text", text) for text in TEXTS)])),
        ("a.csv", table(enumerate(TEXTS))),
        ("a.csv", table([[text] for text in TEXTS])),
        ("a.csv", "\n".join(["Text", *TEXTS])),
        ("a.csv", "\n".join(["Sentences", "", "Text", *TEXTS])),
        ("a.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(TEXTS))),
        ("a.txt", table(numbered("id", "text"), "\t").encode("utf-16")),
        ("a.json", json.dumps(TEXTS, indent=2)),
        ("a.txt", json.dumps(TEXTS, indent=2)),
        ("a.json", json.dumps({"title": "Rain", "sentences": TEXTS}, indent=1)),
        ("a.json", json.dumps([{"page_content": text, "metadata": {}} for text in TEXTS])),
        ("a.jsonl", json.dumps([{"passages": TEXTS}], indent=2)),
        ("a.jsonl", json.dumps({"passages": [{"text": text, "id": 1} for text in TEXTS]})),
        ("a.jsonl", "\n".join(json.dumps({"id": 1, "text": text}) for text in TEXTS)),
    ],
)
def test_every_form_gives_the_same_passages(tmp_path, name, content):
    assert read(tmp_path / name, content) == ([TEXTS], [])


@pytest.mark.parametrize(
    "first", ["[1] Ada wrote.", '["Hello," she said]', "[[Ada]] wrote.", "{{name}} wrote.", "[1, 2]"]
)
def test_prose_in_brackets_is_not_json(tmp_path, first):
    assert read(tmp_path / "a.txt", f"{first}\nBo read.") == ([[first, "Bo read."]], [])


def test_a_bad_row_costs_no_other(tmp_path):
    rows = ["a,One.", 'a,"Open.', "b,Two.", 'b,"Three\nlines\nlong."', "a,Too,many", "a,", ",Whose?", "a,\0", "a,Four."]
    documents, errors = read(tmp_path / "a.csv", "\n".join(["doc,text", *rows]), group="DOC")
    assert documents == [["One.", "Four."], ["Two.", "Three\nlines\nlong."]]
    assert [error.split("line ")[1].split(":")[0] for error in errors] == ["3", "8", "9", "10", "11"]


def test_a_column_with_no_name_goes_by_its_number(tmp_path):
    rows = [(n, "Why was that?", text) for n, text in enumerate(TEXTS, 1)]
    assert read(tmp_path / "a.csv", table(rows), field="3") == ([TEXTS], [])


def test_a_bare_quote_in_tsv_is_text(tmp_path):
    texts = ['"Stay in," we said.', '"It rained.', "It stopped."]
    assert read(tmp_path / "a.tsv", "text\tid\n" + "\t1\n".join(texts)) == ([texts], [])


def test_limits_refuse_a_line_or_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_CHARACTERS", 20)
    documents, errors = read(tmp_path / "a.jsonl", f'["a"]\n["{"b" * 70}"]\n["c"]')
    assert documents == [["a"], ["c"]]
    assert len(errors) == 1 and "line 2: the limit is 20 characters" in errors[0]
    with pytest.raises(InputError, match="too large"):
        read(tmp_path / "a.txt", "One line.\n" * 3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,Text\na,b\n", "ambiguous"),
        ("a.csv", "text,text\na,b\n", "ambiguous"),
        ("a.csv", "text,sentence\na,b\n", "ambiguous: 'text', 'sentence'"),
        ("a.csv", "question,answer\nWhy is that?,It just is.\n", "ambiguous: 'question', 'answer'"),
        ("a.csv", "x,y\n1,2\n", "it has 'x', 'y'"),
        ("a.csv", "text\n" + "One.\n" * 1001, "--group"),
        ("a.jsonl", '{"lines": ["a"]}\n' * 100, "a.jsonl: there is no 'passages' field; it has 'lines'"),
        ("a.json", "[]", "is empty"),
        ("a.json", '[\n"a",\n"b"\n"c"]', "line 4: this is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.txt", "[" * 200 + "]" * 200, "nested too deeply"),
        ("a.json", '["a", 1]', "must be a list of strings"),
        ("a.json", '[["a"], ["b"]]', "several documents"),
        ("a.jsonl", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary|not valid JSON"),
        ("a.txt", bytes(range(1, 32)) * 9, "binary"),
        ("a.txt", "%PDF-1.7\n1 0 obj", "a PDF"),
        ("a.txt", "word " * 500_000, "too long to cut into sentences"),
        ("a.txt", "a\n" * 200_001, "200,000 lines"),
        ("a.parquet", "PAR1 and no more", "cannot be read as Parquet"),
        ("a.parquet", "", "is empty"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_refusals_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=message):
        read_passages(tmp_path / name)


CELLS = st.text(st.sampled_from(list("ab ,;\t\n\"'=+-@1é")), max_size=8)


@given(st.lists(st.tuples(CELLS, CELLS.map(lambda cell: cell + "z")), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_cells_come_back_whole_and_never_as_formulas(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_text(table([("note", "text"), *rows], separator), encoding="utf-8", newline="")
    out = io.StringIO()
    with open_form(path, Options()) as form:
        entry = form.only_entry()
        form.write([Arranged(entry, entry.items)], out)
    written = list(csv.reader(io.StringIO(out.getvalue()), delimiter=separator))[1:]
    for row, given_row in zip(written, rows, strict=True):
        assert all(cell in (given_cell, "'" + given_cell) for cell, given_cell in zip(row, given_row, strict=True))
        assert row[1].lstrip()[0] not in "=+-@"
    path.write_text(out.getvalue(), encoding="utf-8")
    assert read_passages(path) == entry.passages
