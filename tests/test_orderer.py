import json
import shutil

import pytest
import torch
from helpers import STORY, stories
from safetensors.torch import load_file, save_file

from passage_ordering import InputError, ModelError, Orderer


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "model")


@pytest.mark.parametrize("name", ["auto", "fp32", "bf16", "int8"])
def test_every_precision_orders_and_scores_near_fp32(saved, name):
    orderer, documents = Orderer(saved, precision=name, device="cpu"), stories(6)
    for passages, result in zip(documents, orderer.order_many(iter(documents)), strict=True):
        assert result.passages == [passages[i] for i in result.indices]
        assert sorted(result.indices) == list(range(len(passages)))
    assert orderer.score(STORY) == pytest.approx(Orderer(saved, precision="fp32").score(STORY), rel=0.05)


@pytest.mark.parametrize("options", [{"precision": "fp64"}, {"device": "abacus"}, {"device": "cuda:99"}])
def test_bad_options_are_named(saved, options):
    with pytest.raises(InputError, match=next(iter(options))):
        Orderer(saved, **options)


def test_passages_given_as_the_model():
    with pytest.raises(InputError, match=r"\.order\(\)"):
        Orderer(STORY)


def test_a_missing_model(tmp_path):
    with pytest.raises(ModelError, match="There is no model"):
        Orderer(tmp_path / "nothing")
    with pytest.raises(ModelError, match=r"no config\.json"):
        Orderer(tmp_path)


def test_a_bare_backbone(backbone):
    with pytest.raises(ModelError, match="no trained pointer"):
        Orderer(backbone)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_file_cut_short(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:300])
    with pytest.raises(ModelError, match="damaged"):
        Orderer(copy)


def test_missing_weights_are_not_filled_at_random(copy):
    weights = load_file(copy / "model.safetensors")
    save_file({k: v.clone() for k, v in weights.items() if "pointer" not in k}, copy / "model.safetensors")
    with pytest.raises(ModelError, match="lacks 5 of the model's weights"):
        Orderer(copy)


def test_a_missing_tokenizer(copy):
    for path in copy.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ModelError, match="tokenizer"):
        Orderer(copy)


def test_pickled_weights_are_not_opened(copy):
    torch.save(load_file(copy / "model.safetensors"), copy / "pytorch_model.bin")
    (copy / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="safetensors"):
        Orderer(copy)


def test_a_checkpoints_code_is_not_run(copy, saved):
    (copy / "configuration_bart_pointer.py").write_text("raise SystemExit")
    assert Orderer(copy).order(STORY) == Orderer(saved).order(STORY)


def test_a_newer_format(copy):
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps({**config, "format_version": 99}))
    with pytest.raises(ModelError, match="Upgrade"):
        Orderer(copy)
