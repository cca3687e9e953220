"""Each raw layout, in miniature."""

import csv
import hashlib
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import STORY

from passage_ordering import InputError, prepare

ABSTRACT = "  We study knots, e.g. the bowline,\nunder load. They hold\nwell.\n"
SENTENCES = ["We study knots, e.g. the bowline, under load.", "They hold well."]
INTRO = [
    "Elmford is a town on the river Elm, in the north.",
    "It has a weir, a mill and a market that meets on Fridays.",
]
BODY = "The mill was built beside the weir some three hundred years ago."
HEADER = ["storyid", "storytitle", *(f"sentence{n}" for n in range(1, 6))]
CLOZE = ["InputStoryid", *(f"InputSentence{n}" for n in range(1, 5))]
CLOZE += ["RandomFifthSentenceQuiz1", "RandomFifthSentenceQuiz2", "AnswerRightEnding"]
WIKITEXT = [
    "",
    " = Elmford = ",
    "",
    " Elmford ( well @-@ known ) has 1 @,@ 200 people . ",
    " = 2 and the speed v = ",
    ' Its motto is " Hold fast " . ',
    "",
    " = = History = = ",
    "",
    BODY,
    "",
    " = Stub = ",
    "",
    " One paragraph . ",
]
FROM_WIKITEXT = ["Elmford (well-known) has 1,200 people.", "= 2 and the speed v =", 'Its motto is "Hold fast".']


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def parquet(rows):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), stream)
    return stream.getvalue()


def vist(story, order):
    notes = [[{"story_id": "7", "worker_arranged_photo_order": n, "original_text": story[n]}] for n in order]
    return json.dumps({"annotations": notes}, indent=1)


def news(*passages):
    return "\n\n".join([*passages, "@highlight", "A summary."])


def sha(url):
    return hashlib.sha1(url.encode()).hexdigest()


@pytest.fixture
def build(tmp_path):
    def run(name, files, **options):
        for file, content in files.items():
            (tmp_path / "raw" / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "raw" / file).write_bytes(content if isinstance(content, bytes) else content.encode())
        dataset = prepare(name, tmp_path / "raw", tmp_path / "out", **options)
        manifest = json.loads((tmp_path / "out" / "preparation.json").read_text())
        return [(split, row["id"], row["passages"]) for split in dataset for row in dataset[split]], manifest

    return run


# The dataset, the file, its content, the official split or None, the id and the passages.
LAYOUTS = [
    ("arxiv", "valid.txt", "1.2\r\nmath\r\nOne .\r\nTwo .\r\n\r\n", "validation", "1.2", ["One .", "Two ."]),
    ("arxiv", "snapshot.json", json.dumps({"id": "0704.0010", "abstract": ABSTRACT}), None, "0704.0010", SENTENCES),
    ("arxiv", "api.csv", "\ufeff" + table([["paperId", "abstract"], ["1v1", ABSTRACT]]), None, "1v1", SENTENCES),
    ("arxiv", "train-0.parquet", parquet([{"id": "9", "abstract": ABSTRACT}]), None, "9", SENTENCES),
    ("vist", "val.story-in-sequence.json", vist(STORY, [3, 0, 4, 2, 1]), "validation", "7", STORY),
    ("rocstories", "spring2016.csv", table([HEADER, ["s", "Kite", *STORY]]), None, "s", STORY),
    ("rocstories", "ROCStory.test.csv", table([HEADER, ["s", "Kite", *STORY]]), "test", "s", STORY),
    ("rocstories", "a.TSV", "\t".join(HEADER) + '\ns\t"A" kite\t' + "\t".join(STORY), None, "s", STORY),
    ("rocstories", "b.csv", table([["Stories"], [], HEADER, [], ["s", "", *STORY]], ";"), None, "s", STORY),
    ("rocstories", "cloze_test.csv", table([CLOZE, ["s", *STORY[:4], "No.", STORY[4], 2]]), None, "s", STORY),
    ("rocstories", "train-0.parquet", parquet([{"storyid": "s", "sentences": STORY}]), None, "s", STORY),
    (
        "wikipedia",
        "valid.json",
        json.dumps({"title": "E", "Introduction": "\n\n".join(INTRO)}),
        "validation",
        "E",
        INTRO,
    ),
    ("wikipedia", "wiki.test.raw", "\n".join(WIKITEXT), "test", "Elmford", FROM_WIKITEXT),
    ("wikipedia", "test_crlf.txt", "\r\n\r\n".join(WIKITEXT), "test", "Elmford", FROM_WIKITEXT),
    ("wikipedia", "test-0.parquet", parquet([{"text": x} for x in WIKITEXT]), "test", "Elmford", FROM_WIKITEXT),
    (
        "wikipedia",
        "wiki_00",
        "\n".join(['<doc id="5">', "E", "", *INTRO, "History.", BODY, "</doc>"]),
        None,
        "5",
        INTRO,
    ),
    (
        "wikipedia",
        "train-0.parquet",
        parquet([{"id": 5, "text": "\n\n".join([*INTRO, "Mill", BODY])}]),
        None,
        "5",
        INTRO,
    ),
    ("cnn_dailymail", "cnn/stories/ab.story", news(*INTRO), None, "ab", INTRO),
    ("text", "knots.md", ABSTRACT.encode("utf-16"), None, "knots.md", SENTENCES),
    ("text", "test.jsonl", json.dumps({"id": 1, "passages": STORY}), "test", "1", STORY),
    ("text", "test_notes.json", json.dumps([{"id": 1, "text": ABSTRACT}], indent=1), None, "1", SENTENCES),
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=[f"{name}-{file}" for name, file, *_ in LAYOUTS])
def test_layout(build, layout):
    name, file, content, split, *document = layout
    ((found_split, *found),), manifest = build(name, {file: content})
    assert found == document
    assert manifest["hashed"] == (split is None)
    assert split in (None, found_split)


def test_news_follows_the_url_lists_and_the_papers_filters(build):
    stories = {"a": news(*["x"] * 20), "b": news("x " * 1023, "y"), "c": news(*["x"] * 21), "d": news("x " * 1024, "y")}
    files = {f"cnn/stories/{sha(url)}.story": text for url, text in {**stories, "e": news("x", "y")}.items()}
    rows, manifest = build("cnn_dailymail", {**files, "url/all_val.txt": "a\r\nc\r\n", "url/all_test.txt": "b\nd"})
    assert [row[:2] for row in rows] == [("validation", sha("a")), ("test", sha("b"))]
    assert set(manifest["dropped"]) == {"more than 20 passages", "more than 1,024 words", "in none of the URL lists"}


def test_a_source_that_gives_nothing_says_why(build):
    with pytest.raises(InputError, match="1 dropped: incomplete"):
        build("vist", {"test.story-in-sequence.json": vist(STORY, [0, 1, 2, 3, 3])})


def test_own_text_by_paragraphs_from_a_named_column(build):
    files = {"rows.csv": table([["Body"], ["One\nwrapped.\n\nTwo."], ["Line.\nAnother."]])}
    rows, _ = build("text", files, unit="paragraphs", field="body")
    assert sorted(row[2] for row in rows) == [["Line.", "Another."], ["One wrapped.", "Two."]]


@pytest.mark.parametrize(
    ("name", "file", "content", "message"),
    [
        ("arxiv", "a.jsonl", json.dumps({"abstract": ABSTRACT}) + "\n\n{oops", "a.jsonl, line 3: this is not valid"),
        ("arxiv", "a.jsonl", '{"title": "Knots"}', "a.jsonl, line 1: there is no text under 'abstract'"),
        ("arxiv", "a.csv", 'id,abstract\n1,"One.\nTwo."\n2,"never closed', "a.csv, line 4: the quoting"),
        ("arxiv", "train.txt", "1\nmath\nOne .\n\n2\nmath\n", "train.txt, line 5"),
        ("arxiv", "a.parquet", "not Parquet", "not a sound Parquet file"),
        ("arxiv", "a.zip", "not an archive", "Cannot read a.zip"),
        ("rocstories", "a.csv", table([HEADER, ["s", "t", *STORY[:4]]]), "a.csv, line 2: there are 6 cells"),
        ("rocstories", "a.csv", "one,two\n1,2", "no column named sentence1"),
        ("vist", "a.json", '{\n"annotations": [', "a.json, line 2"),
        ("wikipedia", "wiki_00", '<doc id="1">\nTitle', "wiki_00, line 1: this <doc> is never closed"),
        ("text", "a.txt", "One.\n\0", "a.txt, line 2: this is binary"),
        ("text", "a.jsonl", '{"passages": ["\\ud800", "b"]}', "not valid Unicode"),
    ],
)
def test_a_broken_record_is_placed_and_nothing_is_written(build, tmp_path, name, file, content, message):
    with pytest.raises(InputError, match=message):
        build(name, {file: content})
    assert [path.name for path in tmp_path.iterdir()] == ["raw"]
