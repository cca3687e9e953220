"""News archives and topic files, on text written for the tests."""

import datetime
import gzip
import html
import io
import json
import re
import runpy
import sys
import tarfile
import tracemalloc

import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from passage_ordering.dataset_scripts import markup
from passage_ordering.dataset_scripts.articles import parse_article
from passage_ordering.dataset_scripts.sources import Member

from passage_ordering import InputError, prepare
from passage_ordering.news import Article, Topic, read_articles, read_topics

EXAMPLE = ROOT / "examples" / "news"
AQUAINT = """<DOC>
<DOCNO> APW19990421.0001 </DOCNO>
<DOCTYPE> NEWS STORY </DOCTYPE>
<DATE_TIME> 1999-04-21 00:12:30 </DATE_TIME>
<HEADER>
w1234 &Cx1f; wstm-
u i &Cx13; &Cx11; BC-Kites 04-21
</HEADER>
<BODY>
<SLUG> BC-Kites </SLUG>
<CATEGORY> sports </CATEGORY>
<HEADLINE>
&UR; Kites &AMP; wind &LR; &QC;
</HEADLINE>
<TEXT>
<P>
&HT; Kites flew over&QL;the
dunes. &QR;
</P>
<ANNOTATION>
(STORY CAN END HERE)
</ANNOTATION>
<P>
One <ANNOTATION>CHECK THIS</ANNOTATION> landed.
</P>
</TEXT>
</BODY>
<TRAILER>
AP-NY-04-21-99 0012EDT
</TRAILER>
</DOC>
<DOC>
<DOCNO> XIE19980601.0002 </DOCNO>
<DATE_TIME> 06/01/1998 7:05 </DATE_TIME>
<BODY>
<TEXT>
\t   The first paragraph is
wrapped.
\t   The second is not.
<ANNOTATION> (MORE) </ANNOTATION>

The third follows a gap.
</TEXT>
</BODY>
</DOC>
"""


def name(number):
    return f"EXA_ENG_20050307.{number:04}"


def doc(number, text=None, kind="story"):
    text = f"<P>Boat {number} left.</P>\n<P>It came back.</P>" if text is None else text
    return f'<DOC id="{name(number)}" type="{kind}" >\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n'


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(source, ids=None):
    problems = []
    return list(read_articles(source, ids, report=problems.append)), problems


def ids_of(articles):
    return [article.id for article in articles]


@pytest.mark.parametrize(
    ("file", "pack"),
    [("a", bytes), ("a.gz", gzip.compress), ("a", gzip.compress), ("a.txt", lambda x: x.replace(b"\n", b"\r\n"))],
)
def test_aquaint(tmp_path, file, pack):
    first = Article(
        id="APW19990421.0001",
        headline="Kites & wind",
        date=datetime.date(1999, 4, 21),
        time=datetime.time(0, 12, 30),
        paragraphs=["Kites flew over the dunes.", "One landed."],
        type="news story",
        slug="BC-Kites",
        category="sports",
    )
    second = Article(
        id="XIE19980601.0002",
        headline=None,
        date=datetime.date(1998, 6, 1),
        time=datetime.time(7, 5),
        paragraphs=["The first paragraph is wrapped.", "The second is not.", "The third follows a gap."],
    )
    assert read(write(tmp_path / file, pack(AQUAINT.encode()))) == ([first, second], [])


def test_aquaint_2_and_passages():
    (flood, library), problems = read(EXAMPLE / "archive" / "exa_eng_200503.xml")
    assert (flood.headline, flood.dateline, flood.type) == ("Flood closes harbour bridge", "NORTH QUAY", "story")
    assert (len(flood.passages("paragraphs")), len(library.paragraphs), problems) == (2, 1, [])
    assert flood.passages()[2] == {
        "text": "The river stood three metres above its usual level.",
        "id": f"{flood.id}:2",
        "source": flood.id,
        "position": 2,
        "date": "2005-03-07",
    }


@pytest.mark.parametrize(
    ("raw", "paragraphs"),
    [
        ("<P>I <3 AT&T &AMP; x<y, a > b ]]></P>", ["I <3 AT&T & x<y, a > b ]]>"]),
        ("<P>Buy <IBM> or <IBM.N>, says <jo@example.org></P>", ["Buy <IBM> or <IBM.N>, says <jo@example.org>"]),
        ("<P>&lt;P&gt; &amp;amp; &eacute; &#233;&#x41; &odd; &notation;</P>", ["<P> &amp; é éA &odd; &notation;"]),
        ("<P>a <b>bold</b> step<!-- x --></P><P><![CDATA[1 < 2 & <P>]]></P>", ["a bold step", "1 < 2 & <P>"]),
        ("<P>bell\x07rung <!-- open</P><P> </P>", ["bell rung <!-- open"]),
        ("before<P>one</P>between<DIV><P>two</P><P>three</P></DIV>", ["before", "one", "between", "two", "three"]),
        ("  one\n  line\n    two\n  lines", ["one line", "two lines"]),
        ("", []),
    ],
)
def test_text_that_is_not_well_formed_is_kept(tmp_path, raw, paragraphs):
    (article,), problems = read(write(tmp_path / "a", doc(1, raw)))
    assert (article.paragraphs, problems) == (paragraphs, [])


@given(st.lists(st.text(st.characters(exclude_categories=["C"]), min_size=1), max_size=4), st.integers(1, 70))
def test_any_text_comes_back_however_the_stream_is_cut(paragraphs, block):
    class Trickle(io.BytesIO):
        def read1(self, size):
            return self.read(block)

    text = doc(1, "".join(f"<P>{html.escape(paragraph)}</P>" for paragraph in paragraphs))
    found = list(markup.records(Member("a", Trickle(f"{text}\n<!-- {doc(2)} -->{text}".encode())), "DOC"))
    assert [record.where for record in found] == ["a, line 1", "a, line 13"]
    expected = [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip()]
    assert [parse_article(record).paragraphs for record in found] == [expected] * 2


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (doc(2).replace("</DOC>", ""), f"line 7, document {name(2)}: it has no </DOC>"),
        (doc(2).replace("<DOC", "<DO"), "line 12: this </DOC> has no <DOC>"),
        (doc(2).replace("</P>", "", 1), f"line 7, document {name(2)}: the markup is damaged"),
        (doc(2).replace("Boat", "\0\0"), "binary data"),
        (doc(2).replace("id=", "di="), "neither an id nor a DOCNO"),
        (doc(2).replace("TEXT", "TEST"), "in no TEXT"),
        (doc(2, "<P>" * 300 + "</P>" * 300), "the markup is damaged"),
    ],
    ids=range(7),
)
def test_a_damaged_document_is_reported_and_loses_no_other(tmp_path, damaged, cause):
    path = write(tmp_path / "a", doc(1) + damaged + doc(3))
    articles, (problem,) = read(path)
    assert ids_of(articles) == [name(1), name(3)]
    assert cause in problem
    with pytest.warns(UserWarning, match="^a, line") as caught:
        assert list(read_articles(path)) == articles
    assert caught[0].filename == __file__


@given(st.integers(1, len(doc(2)) - 2), st.binary(max_size=8), st.integers(0, 30))
def test_any_damage_leaves_the_neighbours_whole(tmp_path_factory, start, junk, lost):
    middle = doc(2).encode()
    content = doc(1).encode() + middle[:start] + junk + middle[start + lost :] + doc(3).encode()
    articles, problems = read(write(tmp_path_factory.getbasetemp() / "damaged", content))
    assert [articles[k].paragraphs[0] for k in (0, -1)] == ["Boat 1 left.", "Boat 3 left."]
    assert len(articles) == 3 or problems


def test_an_endless_document_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(markup, "LONGEST_RECORD", 1 << 20)
    articles, problems = read(write(tmp_path / "a", '<DOC id="long">' + "word " * 400_000 + doc(1) + doc(2)[:-20]))
    assert ids_of(articles) == [name(1)]
    assert ["within 1 MB" in problems[0], "the file ends" in problems[1]] == [True, True]


def test_a_cut_download_gives_what_it_holds_and_the_next_file_is_read(tmp_path):
    write(tmp_path / "a.gz", gzip.compress("".join(map(doc, range(1000))).encode())[:-200])
    write(tmp_path / "b", doc(5000))
    articles, (problem,) = read(tmp_path)
    assert 900 < len(articles) < 1000
    assert ids_of(articles) == [*map(name, range(len(articles) - 1)), name(5000)]
    assert problem.startswith("a.gz: documents from the damage")


def test_no_dtd_or_external_entity_is_loaded(tmp_path):
    secret, dtd = write(tmp_path / "secret", "LOADED"), write(tmp_path / "x.dtd", '<!ENTITY dtd "LOADED">')
    head = f'<!DOCTYPE x SYSTEM "{dtd}" [<!ENTITY file SYSTEM "{secret}"><!ENTITY own "LOADED">]>'
    text = "&dtd; &file; &own;"
    (first, second), _ = read(write(tmp_path / "a.xml", f"{head}<x>{doc(1, text)}{doc(2, head + text)}</x>"))
    assert (first.paragraphs, second.paragraphs) == ([text], [head + text])
    topics = write(tmp_path / "t.xml", f'{head}<x><topic id="T"><title>{text}</title></topic></x>')
    assert read_topics(topics)["T"].title == text


def test_picking_by_id(tmp_path):
    write(tmp_path / "a_200401.gz", "Not gzip, so it is reported if it is opened.")
    write(tmp_path / "exa_eng_200503", doc(1) + doc(2).replace("</P>", "") + doc(3) + doc(1) + doc(4))
    articles, problems = read(tmp_path, (name(n) for n in (4, 1, 1)))
    assert (ids_of(articles), problems) == ([name(1), name(4)], [])
    assert ids_of(read(tmp_path, name(3))[0]) == [name(3)]
    assert read(tmp_path, []) == ([], [])
    articles, (damaged, unzipped, missing) = read(tmp_path, [name(2), name(3)])
    assert ids_of(articles) == [name(3)]
    assert [name(2) in damaged, "a_200401.gz" in unzipped, f"no readable document {name(2)}" in missing] == [True] * 3


def test_picking_by_topic_from_a_tar_of_all_three_formats(tmp_path):
    with tarfile.open(tmp_path / "all.tgz", "w:gz") as tar:
        tar.add(EXAMPLE / "archive", "archive")
    topic = read_topics(EXAMPLE / "topics.xml")["D0001A"]
    articles, problems = read(tmp_path / "all.tgz", topic.ids)
    assert (sorted(ids_of(articles)), len(articles), problems) == (sorted(topic.ids), 4, [])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_topics(tmp_path, pack):
    text = (EXAMPLE / "topics.xml").read_text().replace("The flooded harbour bridge", "Café & crème")
    text = text.replace("<topic id", '<topic id = "bad"><docsetA><doc /></docsetA></topic>\n<topic id')
    problems = []
    topics = read_topics(write(tmp_path / "t.xml", pack(text.encode("latin-1"))), report=problems.append)
    docsets = {"A": [name(1), "EXB_ENG_20050308.0001", "EXC20050412.0001"], "B": ["EXC20050430.0001"]}
    assert topics == {"D0001A": Topic(id="D0001A", title="Café & crème", docsets=docsets, category="1")}
    assert len(problems) == 1 and problems[0].endswith("line 8: a <doc> has no id.")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: read_articles(EXAMPLE / "nowhere"), "There is no file or folder"),
        (lambda: list(read_articles(EXAMPLE / "topics.xml")), "holds no news documents"),
        (lambda: read_articles(EXAMPLE, read_topics(EXAMPLE)["D0001A"]), "give topic.ids"),
        (lambda: read_topics(EXAMPLE / "archive"), "no readable <topic>"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_memory_does_not_grow_with_the_archive(tmp_path):
    def peak(count):
        path = write(tmp_path / "a", "".join(doc(n, f"<P>{'long' * 2000}</P>") for n in range(count)))
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_articles(path)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1200) < 1.2 * peak(120)


def test_prepare_news(cli, tmp_path):
    repeat, broken = doc(3, "<P>Boat 1 left.</P><P>It came back.</P>"), doc(4).replace("</TEXT>", "")
    two = doc(6, "<P>It rained. It poured.</P><P>It stopped.</P>")
    write(tmp_path / "raw" / "a", doc(1) + doc(2, kind="advis") + repeat + broken + doc(5, "Alone.") + two)
    write(tmp_path / "raw" / "a.dtd", "<!ELEMENT DOC (TEXT)>")
    code, _, said = cli("prepare", "news", "--source", tmp_path / "raw", "--output", tmp_path / "out")
    report = json.loads((tmp_path / "out" / "preparation.json").read_text())
    assert (code, sum(report["counts"].values()), report["ignored"]) == (0, 2, ["a.dtd"])
    assert list(report["dropped"].values()) == [1] * 4
    assert f"document {name(4)}" in said
    for unit, last in (("sentences", "It poured."), ("paragraphs", "It stopped.")):
        dataset = prepare("news", tmp_path / "raw", tmp_path / "out", unit=unit)
        rows = {row["id"]: row["passages"][1] for split in dataset.values() for row in split}
        assert rows == {name(1): "It came back.", name(6): last}


def test_the_example_goes_from_topics_to_an_ordered_summary(saved, monkeypatch, capsys):
    words = [EXAMPLE / "topics.xml", EXAMPLE / "archive", "--model", saved, "--words", 60]
    monkeypatch.setattr(sys, "argv", ["summarise_topic.py", *map(str, words)])
    runpy.run_path(str(ROOT / "examples" / "summarise_topic.py"), run_name="__main__")
    title, *lines = capsys.readouterr().out.splitlines()
    ids = [line.rsplit("[", 1)[1].rstrip("]") for line in lines]
    assert title == "D0001A: The flooded harbour bridge"
    assert sorted(ids) == [f"{name(1)}:0", f"{name(1)}:1", "EXB_ENG_20050308.0001:0", "EXC20050412.0001:0"]
    assert ids.index(f"{name(1)}:0") < ids.index(f"{name(1)}:1")


def test_the_manuals_examples_print_what_they_show(saved, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "news-archives.md").read_text(), re.DOTALL))
    names = {}
    exec(code.replace("Orderer()", f"Orderer({str(saved)!r})"), names)
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*\)\s+# (.*)", code, re.MULTILINE)
    assert (len(names["summary"]), names["problems"]) == (6, [])
