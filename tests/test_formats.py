"""What earlier releases stored must open in this one. Add a fixture for a new format; never remake one."""

import json
import shutil
from pathlib import Path

import pytest
from accelerate.state import AcceleratorState
from datasets import load_dataset
from helpers import ROOT, STORY
from safetensors.torch import load_file, save_file

from passage_ordering import ModelError, Orderer, prepare
from passage_ordering.training.main import main

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """What each fixture gave when it was written. They name each other by relative paths."""
    monkeypatch.chdir(shutil.copytree(FIXTURES, tmp_path / "fixtures"))
    return json.loads((FIXTURES / "expected.json").read_text())


@pytest.mark.parametrize("name", ["passages", "tokens", "adapter"])
def test_a_model_gives_the_same_results(stored, name):
    orderer = Orderer(name, precision="fp32")
    assert orderer.order(STORY).indices == stored[name]["indices"]
    assert orderer.score(STORY) == pytest.approx(stored[name]["score"], abs=1e-3)


@pytest.mark.parametrize("name", ["mixture", "adapter"])
def test_a_model_of_format_2_gives_the_same_results(monkeypatch, name):
    monkeypatch.chdir(FIXTURES.with_name("format-2"))
    expected, result = json.loads(Path("expected.json").read_text())[name], Orderer(name).order(STORY)
    assert result.indices == expected["indices"]
    assert result.step_confidences == pytest.approx(expected["step_confidences"], abs=1e-3)


def test_an_adapter_that_lacks_a_layer_is_refused(stored):
    tensors = {name: x.clone() for name, x in load_file("adapter/adapter.safetensors").items() if ".fc1." not in name}
    save_file(tensors, "adapter/adapter.safetensors")
    with pytest.raises(ModelError, match="damaged"):
        Orderer("adapter")


def test_a_training_checkpoint_resumes_to_the_same_model(stored):
    AcceleratorState._reset_state(reset_partial_state=True)
    main(["run.yaml", "--output_dir", "out", "--resume_from_checkpoint", "checkpoint-2"])
    assert Orderer("out", precision="fp32").score(STORY) == pytest.approx(stored["resumed"]["score"], abs=1e-2)


def test_a_prepared_dataset_opens_and_is_still_what_prepare_makes(stored):
    for dataset in (load_dataset("./dataset"), prepare("text", "documents.jsonl", "again")):
        assert {split: list(rows) for split, rows in dataset.items()} == stored["dataset"]
