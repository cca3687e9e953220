import gzip
import json
import shutil
import tracemalloc
from collections import Counter

import pytest
from datasets import load_dataset
from helpers import STORY, python, stories, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from passage_ordering.dataset_scripts import writer
from passage_ordering.dataset_scripts.documents import Document, hashed_split, to_row
from passage_ordering.dataset_scripts.rocstories import RocStories
from passage_ordering.dataset_scripts.text import Text

from passage_ordering import InputError, PassageOrderingError, extras, prepare
from passage_ordering.corpora import open_split


def rows_of(dataset):
    return {split: list(dataset[split]) for split in dataset}


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "raw" / "rows.jsonl", [{"id": n, "passages": s} for n, s in enumerate(stories(60))])


@given(st.text(), st.lists(st.text(), max_size=12))
def test_the_label_undoes_the_shuffle(name, passages):
    row = to_row(Document(name, passages))
    assert [row["shuffled"][k] for k in row["label"]] == passages
    assert sorted(row["label"]) == list(range(len(passages)))


def test_shuffles_are_uniform_and_splits_are_80_10_10():
    labels = Counter(tuple(to_row(Document(str(n), STORY[:3]))["label"]) for n in range(6000))
    assert list(labels.values()) == pytest.approx([1000] * 6, abs=100)
    splits = Counter(hashed_split(str(n)) for n in range(6000))
    assert splits == pytest.approx({"train": 4800, "validation": 600, "test": 600}, abs=100)


def test_load_dataset_streaming_the_builder_and_training_all_read_the_same(cli, source, tmp_path):
    code, out, err = cli("prepare", "text", "--source", source, "--output", tmp_path / "out")
    assert (code, out) == (0, "")
    loaded = rows_of(load_dataset(str(tmp_path / "out")))
    assert list(loaded) == ["train", "validation", "test"]
    assert list(loaded["train"][0]) == ["id", "passages", "shuffled", "label"]
    assert f"{len(loaded['train'])} train" in err
    assert rows_of(load_dataset(str(tmp_path / "out"), streaming=True)) == loaded
    builder = Text(source)
    builder.download_and_prepare()
    assert rows_of(builder.as_dataset()) == loaded
    assert open_split(str(tmp_path / "out"), "validation").passages(0) == loaded["validation"][0]["passages"]


def test_a_changed_source_never_returns_stale_rows(tmp_path):
    for word in ("old", "new"):
        source = write_jsonl(tmp_path / "train.jsonl", [{"id": 1, "passages": [word, "end"]}])
        builder = Text(source)
        builder.download_and_prepare()
        for dataset in (prepare("text", source, tmp_path / "out"), builder.as_dataset()):
            assert dataset["train"][0]["passages"] == [word, "end"]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar", "gz"])
def test_archives_give_the_same_rows(source, tmp_path, kind):
    if kind == "gz":
        (archive := tmp_path / "rows.jsonl.gz").write_bytes(gzip.compress(source.read_bytes()))
    else:
        archive = shutil.make_archive(tmp_path / "download", kind, source.parent)
    assert rows_of(prepare("text", archive, tmp_path / "a")) == rows_of(prepare("text", source, tmp_path / "b"))


def test_an_archive_cut_short_is_refused(source, tmp_path):
    shutil.make_archive(tmp_path / "a", "gztar", source.parent)
    (tmp_path / "a.tgz").write_bytes((tmp_path / "a.tar.gz").read_bytes()[:-20])
    with pytest.raises(InputError, match="fetch it again"):
        prepare("text", tmp_path / "a.tgz", tmp_path / "out")


def test_the_card_accounts_for_every_record(tmp_path):
    good = {"id": 1, "passages": STORY}
    write_jsonl(tmp_path / "raw" / "train.jsonl", [good, good, {"passages": ["One."]}, {"oops": 1}])
    (tmp_path / "raw" / "photo.png").touch()
    prepare("text", tmp_path / "raw", tmp_path / "out", skip_broken=True)
    card = (tmp_path / "out" / "README.md").read_text()
    for part in (
        "| train | 1 |",
        "1 dropped: fewer",
        "1 dropped: the same",
        "train.jsonl, line 4",
        "photo.png",
        "Terms",
    ):
        assert part in card


def test_an_interrupted_run_leaves_the_earlier_dataset(source, tmp_path, monkeypatch):
    before = rows_of(prepare("text", source, tmp_path / "out"))
    monkeypatch.setattr(writer._SplitFile, "flush", lambda self: (_ for _ in ()).throw(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        prepare("text", source, tmp_path / "out")
    assert {path.name for path in tmp_path.iterdir()} == {"raw", "out"}
    assert rows_of(load_dataset(str(tmp_path / "out"))) == before


def test_a_users_files_are_never_replaced(source, tmp_path):
    prepare("text", source, tmp_path / "out")
    (tmp_path / "out" / "notes.txt").write_text("Mine.")
    with pytest.raises(InputError, match="not an empty folder"):
        prepare("text", source, tmp_path / "out")
    with pytest.raises(InputError, match="inside"):
        prepare("text", source, source.parent)


def test_documents_are_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "GROUP_CHARACTERS", 200_000)
    source = write_jsonl(tmp_path / "big.jsonl", [{"id": n, "passages": ["x" * 10_000, "y"]} for n in range(2000)])
    builder = Text(source)
    tracemalloc.start()
    report = builder.write(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.counts.total() == 2000
    assert peak < source.stat().st_size / 4


def test_a_download_by_address_and_a_failed_one(hub, tmp_path, monkeypatch):
    hub.repos["site/files"] = {"stories.jsonl": json.dumps({"sentences": STORY}).encode()}
    monkeypatch.setattr(RocStories, "HUB_FILES", None)
    monkeypatch.setattr(RocStories, "URLS", (f"{hub.url}/site/files/resolve/main/stories.jsonl",))
    assert [rows[0]["passages"] for rows in prepare("rocstories", output=tmp_path / "a").values()] == [STORY]
    monkeypatch.setattr(RocStories, "URLS", (f"{hub.url}/site/files/resolve/main/gone.jsonl",))
    with pytest.raises(InputError, match=r"cs\.rochester\.edu"):
        prepare("rocstories", output=tmp_path / "b")


@pytest.mark.slow
def test_a_download_from_the_hub_and_an_upload_to_it(hub, tmp_path):
    abstract = json.dumps({"id": "1", "abstract": "Knots hold. They also slip."}).encode()
    hub.repos["gfissore/arxiv-abstracts-2021"] = {"abstracts.jsonl.gz": gzip.compress(abstract), "README.md": b""}
    words = ["prepare", "arxiv", "--output", tmp_path / "out", "--push-to-hub", "ada/knots", "--private"]
    python("-m", "passage_ordering", *words, env=hub.environment(tmp_path / "home"))
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert hub.repos["ada/knots"] == {str(path.relative_to(tmp_path / "out")): path.read_bytes() for path in files}
    assert len(files) == 3
    assert "private" in json.dumps(hub.created[0])


def test_a_hub_name_and_its_config_go_to_load_dataset(monkeypatch):
    monkeypatch.setattr("datasets.load_dataset", lambda *asked: {"dev": [{"sentences": list(asked)}]})
    assert open_split("ada/knots:en", "validation").passages(0) == ["ada/knots", "en"]


def test_a_missing_extra_names_the_install_command():
    with pytest.raises(PassageOrderingError, match=r'needs no_such_library.*pip install "\.\[data\]"'):
        extras.require("data", "json", "no_such_library")
