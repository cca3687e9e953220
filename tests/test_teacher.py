"""Training from a teacher's probabilities, and on a frozen encoder."""

import json

import pytest
import torch
from helpers import STORY, make_model, stories, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from modeling_bart_pointer.collator import collate, make_example
from passage_ordering import Orderer
from passage_ordering.training import frozen_encoder
from passage_ordering.training.teacher import Lesson, Teacher

SHUFFLES = st.integers(2, len(STORY)).flatmap(lambda size: st.permutations(range(size)))


@pytest.fixture(scope="module")
def teacher(saved):
    return Teacher(str(saved), torch.device("cpu"))


@pytest.fixture(scope="module")
def student(backbone):
    return make_model(backbone).eval()


def batch_of(shuffles, tokenizer, config, weight=0.0):
    examples = [make_example(STORY[: len(own)], own, tokenizer, config) for own in shuffles]
    lessons = [Lesson(own.layout, own.label, STORY[: len(own.label)], weight) for own in examples]
    return lessons, collate(lessons, config)


@given(shuffles=st.lists(SHUFFLES, min_size=1, max_size=3))
def test_at_a_weight_of_0_the_loss_is_the_models_own(teacher, student, tokenizer, shuffles):
    lessons, batch = batch_of(shuffles, tokenizer, student.config)
    output = student(**batch)
    torch.testing.assert_close(teacher.loss(lessons, output.logits, output.pair_logits), output.loss)


@given(shuffle=SHUFFLES)
def test_a_student_that_agrees_with_its_teacher_has_nothing_to_learn(teacher, student, tokenizer, shuffle):
    lessons, _ = batch_of([shuffle], tokenizer, student.config, weight=1.0)
    steps, pairs = teacher.beliefs(lessons[0].passages)
    torch.testing.assert_close(steps.triu().sum(1), torch.ones(len(shuffle)))
    logits = steps.clamp(min=1e-30).log()[None, :, shuffle].requires_grad_()
    pair_logits = pairs.logit()[shuffle][None, :, shuffle].requires_grad_()
    teacher.loss(lessons, logits, pair_logits).backward()
    assert max(logits.grad.abs().max(), pair_logits.grad.abs().max()) < 1e-5


def test_the_teacher_outweighs_wrong_labels_only_where_it_is_asked_to(run, corpus, tmp_path):
    fast = {"learning_rate": 5e-3, "max_train_steps": 120, "eval_steps": 120}
    run("teacher", **fast)
    backwards = write_jsonl(tmp_path / "backwards.jsonl", [{"passages": story[::-1]} for story in stories(60)])
    for out, weights, expected in (("taught", [0, 1], STORY), ("untaught", [1, 0], STORY[::-1])):
        data = {"dataset": [corpus, backwards], "dataset_weights": [0, 1]}
        run(out, teacher=tmp_path / "teacher", teacher_weights=weights, **data, **fast)
        assert Orderer(tmp_path / out).order(STORY).passages[0] == expected[0]


@given(shuffles=st.lists(SHUFFLES, min_size=1, max_size=3))
def test_a_frozen_encoder_gives_the_plain_ones_results(backbone, tokenizer, shuffles):
    model = make_model(backbone).eval()
    _, batch = batch_of(shuffles, tokenizer, model.config)
    plain = model(**batch).loss
    frozen_encoder.FrozenEncoder(model, dropout=0.5)
    for _ in range(2):
        torch.testing.assert_close(model(**batch).loss, plain)


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_a_frozen_encoder_reads_a_document_once_and_stays_as_it_was(run, backbone, tmp_path, monkeypatch, lora_rank):
    reads, plain = [], frozen_encoder.run_encoder
    monkeypatch.setattr(frozen_encoder, "run_encoder", lambda *args: reads.append(1) or plain(*args))
    results = run(frozen_layers="encoder", decoder_layers=0, lora_rank=lora_rank, max_train_steps=60, dropout=0.1)
    assert 0 < len(reads) <= 60 + 7 < results["train_documents"]
    after, before = (load_file(folder / "model.safetensors") for folder in (tmp_path / "out", backbone))
    names = [name for name in before if name.startswith("encoder.layers.")]
    assert names and all(torch.equal(after[f"model.{name}"], before[name]) for name in names)
    assert json.loads((tmp_path / "out" / "config.json").read_text())["decoder_layers"] == 0
    whole = Orderer(tmp_path / "out")
    assert sorted(whole.order(STORY, beam_size=3).indices) == list(range(len(STORY)))
    if lora_rank:
        assert Orderer(tmp_path / "out" / "adapter").score(STORY) == pytest.approx(whole.score(STORY), rel=1e-2)


def test_a_frozen_encoders_memory_changes_no_weight(run, tmp_path, monkeypatch):
    settings = {"frozen_layers": "encoder", "dropout": 0.2, "max_train_steps": 30}
    run("kept", **settings)
    monkeypatch.setattr(frozen_encoder, "MOST_BYTES", 0)
    run("forgotten", **settings)
    kept, forgotten = (load_file(tmp_path / name / "model.safetensors") for name in ("kept", "forgotten"))
    torch.testing.assert_close(kept, forgotten, atol=0, rtol=0)
