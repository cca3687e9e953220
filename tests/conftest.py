import sys

import pytest
import torch
from accelerate.state import AcceleratorState
from helpers import make_backbone, make_model, stories, write_jsonl
from hub_stand_in import Hub
from hypothesis import settings

from modeling_bart_pointer.loading import read_tokenizer
from passage_ordering.cli.app import main
from passage_ordering.training.arguments import parse_arguments
from passage_ordering.training.job import train

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _one_thread():
    """Tiny models only lose by more."""
    torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def _own_datasets_cache(tmp_path_factory):
    import datasets

    datasets.config.HF_DATASETS_CACHE = tmp_path_factory.mktemp("datasets_cache")
    datasets.config.DOWNLOADED_DATASETS_PATH = tmp_path_factory.mktemp("downloads")
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False


@pytest.fixture(scope="session", autouse=True)
def _own_engine_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", str(tmp_path_factory.mktemp("assets")))
        yield


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return make_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(scope="session")
def tokenizer(backbone):
    return read_tokenizer(backbone)


@pytest.fixture(scope="session", params=["passages", "tokens"])
def model(request, backbone):
    return make_model(backbone, decoder_input=request.param)


@pytest.fixture(scope="session")
def saved(backbone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    make_model(backbone, pointer_type="ensemble").save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for seed, (split, size) in enumerate([("train", 60), ("validation", 7), ("test", 9)]):
        rows = [{"id": f"{split}-{n}", "passages": story} for n, story in enumerate(stories(size, seed))]
        write_jsonl(folder / f"{split}.jsonl", rows)
    return folder


@pytest.fixture
def flags(backbone, corpus, tmp_path):
    def make(out="out", **settings):
        base = {"model_name_or_path": backbone, "dataset": corpus, "output_dir": tmp_path / out, "num_threads": 1}
        settings = {**base, "max_train_steps": 4, "max_batch_tokens": 200, "mixed_precision": "no", **settings}
        lists = {key: value if isinstance(value, list) else [value] for key, value in settings.items()}
        return [str(word) for key, value in lists.items() if value != [None] for word in (f"--{key}", *value)]

    return make


@pytest.fixture
def run(flags):
    def go(out="out", **settings):
        AcceleratorState._reset_state(reset_partial_state=True)
        return train(parse_arguments(flags(out, **settings)))

    yield go
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.fixture
def hub():
    with Hub() as stand_in:
        yield stand_in


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the program in this process, and returns its exit code, standard output and standard error."""

    def run(*words):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["passage-order", *map(str, words)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return (exit_.value.code, *capsys.readouterr())

    return run
