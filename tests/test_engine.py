"""The fast paths, each against the plain one."""

import os
import pickle
import shutil

import pytest
import torch
from datasets import Dataset
from helpers import STORY, make_backbone, make_model, python, stories

from passage_ordering import Orderer, PassageOrderingError, engine_cache, int8, precision
from passage_ordering.engine import Engine
from passage_ordering.methods import bart_pointer
from passage_ordering.training.frozen import run_in_int8

needs_int8 = pytest.mark.skipif(not int8.is_available(), reason="int8 needs an x86 processor with AVX2")


@pytest.mark.parametrize(
    "config",
    [
        {"pointer_type": "deep", "activation_function": "relu", "scale_embedding": True},
        {"pointer_type": "ensemble", "head_combination": "probabilities"},
        {"decoder_input": "tokens"},
    ],
)
def test_the_engine_gives_the_models_results(backbone, tokenizer, tmp_path, config):
    model, documents = make_model(backbone, **config), [*stories(8), ["</s> <mask>", "é 雨", ""], STORY * 9]
    model.save_pretrained(tmp_path)
    state = torch.get_rng_state()
    orderer = Orderer(tmp_path, precision="fp32")
    for fast, plain in zip(orderer.order_many(documents), model.order_many(documents, tokenizer), strict=True):
        assert fast == plain and fast.step_confidences == pytest.approx(plain.step_confidences, abs=1e-3)
    assert state.equal(torch.get_rng_state())


@needs_int8
def test_int8_is_close_and_one_token_does_not_affect_another():
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(255, 64).requires_grad_(False), torch.randn(5, 255)
    quantized = int8.Int8Linear(*int8.quantize(linear.weight), linear.bias)
    torch.testing.assert_close(quantized(rows), linear(rows), atol=0.03, rtol=0)
    assert quantized(torch.cat([rows, 1000 * rows]))[:5].equal(quantized(rows))
    torch.testing.assert_close(quantized(torch.zeros(1, 255))[0], linear.bias)


@needs_int8
def test_int8_does_not_overflow_on_the_largest_inputs():
    torch.manual_seed(0)
    weight, rows = torch.rand(48, 128) ** 4, torch.ones(9, 128).index_fill(1, torch.tensor([0]), 0)
    codes, scales = int8.quantize(weight)
    torch.testing.assert_close(int8.Int8Linear(codes, scales)(rows), rows @ codes.float().T * scales)


@needs_int8
def test_int8_training_follows_the_fp32_gradient():
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(64, 96).requires_grad_(False), torch.randn(7, 64, requires_grad=True)
    (plain,) = torch.autograd.grad(linear(rows).square().sum(), rows)
    run_in_int8(linear)
    (fast,) = torch.autograd.grad(linear(rows).square().sum(), rows)
    assert 0 < (fast - plain).norm() / plain.norm() < 0.03


@pytest.mark.parametrize(
    ("device", "has_int8", "has_bf16", "chosen"),
    [
        ("cpu", True, True, "int8"),
        ("cpu", False, True, "bf16"),
        ("cpu", False, False, "fp32"),
        ("cuda", True, True, "bf16"),
        ("cuda", True, False, "fp16"),
    ],
)
def test_auto_follows_the_hardware(monkeypatch, device, has_int8, has_bf16, chosen):
    monkeypatch.setattr(int8, "is_available", lambda: has_int8)
    monkeypatch.setattr(precision, "gains_from_bf16", lambda device: has_bf16)
    assert precision.choose_precision("auto", torch.device(device)) == chosen


@needs_int8
def test_auto_leaves_a_narrow_model_in_fp32(saved, tmp_path):
    make_model(make_backbone(tmp_path / "backbone", width=256)).save_pretrained(tmp_path / "wide")
    assert [Orderer(own, device="cpu").precision for own in (saved, tmp_path / "wide")] == ["fp32", "int8"]


def test_a_batch_that_does_not_fit_is_halved(saved, monkeypatch):
    orderer, documents, encode = Orderer(saved), stories(11), Engine.encode
    expected, room = orderer.order_many(documents), 2

    def cramped(self, input_ids, **rest):
        if len(input_ids) > room:
            raise torch.OutOfMemoryError
        return encode(self, input_ids, **rest)

    monkeypatch.setattr(Engine, "encode", cramped)
    assert orderer.order_many(documents) == expected
    room = 0
    with pytest.raises(PassageOrderingError, match="too little memory"):
        orderer.order(STORY)


def test_an_orderer_can_be_sent_to_a_worker(saved):
    orderer = Orderer(saved, precision="bf16")
    copy = pickle.loads(pickle.dumps(orderer))
    assert (copy.precision, copy.order(STORY)) == ("bf16", orderer.order(STORY))


class TestCache:
    @pytest.fixture(autouse=True)
    def folder(self, monkeypatch, tmp_path):
        monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
        monkeypatch.setattr(engine_cache, "LEAST_BYTES", 0)
        return engine_cache.cache_folder()

    @pytest.mark.parametrize("name", ["fp32", "bf16", pytest.param("int8", marks=needs_int8)])
    def test_a_second_load_compiles_nothing_and_gives_the_same(self, saved, monkeypatch, name):
        monkeypatch.setattr(engine_cache, "LEAST_BYTES", 2**40)
        uncached = Orderer(saved, precision=name).score(STORY)
        monkeypatch.setattr(engine_cache, "LEAST_BYTES", 0)
        Orderer(saved, precision=name)
        monkeypatch.delattr(bart_pointer, "_compile")
        assert Orderer(saved, precision=name).score(STORY) == pytest.approx(uncached, abs=1e-5)

    def test_other_weights_in_the_same_place_are_noticed(self, saved, tokenizer, backbone, tmp_path):
        copy = shutil.copytree(saved, tmp_path / "model")
        before, stamp = Orderer(copy).score(STORY), (copy / "model.safetensors").stat()
        model = make_model(backbone, pointer_type="ensemble")
        model.pointer.head_weights.data *= -1
        model.save_pretrained(copy)
        os.utime(copy / "model.safetensors", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
        assert before != Orderer(copy).score(STORY) == pytest.approx(model.score(STORY, tokenizer), abs=1e-3)

    def test_a_damaged_entry_is_remade(self, saved, folder):
        expected = Orderer(saved).score(STORY)
        (entry,) = folder.iterdir()
        whole = entry.read_bytes()
        entry.write_bytes(whole[:-100])
        assert Orderer(saved).score(STORY) == expected and len(entry.read_bytes()) == len(whole)

    def test_a_cache_that_cannot_be_written_is_no_error(self, saved, folder):
        folder.parent.write_text("a file is in the way")
        assert sorted(Orderer(saved).order(STORY).passages) == sorted(STORY)

    def test_old_entries_go(self, saved, folder, monkeypatch):
        monkeypatch.setattr(engine_cache, "KEEP", 2)
        for name in ("auto", "fp32", "bf16"):
            Orderer(saved, precision=name)
        assert len(list(folder.iterdir())) == 2

    @pytest.mark.slow
    def test_a_cached_model_needs_no_transformers(self, saved):
        expected = Orderer(saved).order(STORY).indices
        ordering = f"po.Orderer({str(saved)!r}).order({STORY}).indices"
        script = f"import sys, passage_ordering as po; print({ordering}, 'transformers' in sys.modules)"
        assert python("-c", script).stdout.strip() == f"{expected} False"


def test_datasets_map(saved):
    orderer, documents = Orderer(saved), stories(5)

    def in_order(rows):
        return {"ordered": [result.passages for result in orderer.order_many(rows["passages"])]}

    dataset = Dataset.from_dict({"passages": documents}).map(in_order, batched=True, batch_size=2)
    assert list(dataset["ordered"]) == [orderer.order(own).passages for own in documents]
