import json
from dataclasses import asdict
from math import prod

import numpy as np
import pytest
import torch
from helpers import STORY, make_model, stories
from scipy.stats import mannwhitneyu

from modeling_bart_pointer import InputError, confidence
from modeling_bart_pointer.arrangement import arrange, model_inputs
from passage_ordering.evaluation.reliability import auroc, calibration_error
from passage_ordering.training.calibration import fit_confidence


@pytest.mark.parametrize("options", [{}, {"first": 2}, {"before": [(3, 0)]}])
def test_the_probabilities_of_all_orders_add_up_to_one(model, tokenizer, monkeypatch, options):
    monkeypatch.setattr(model.config, "confidence_weights", [0.7, 0.4])
    result = model.order(STORY[:4], tokenizer, alternatives=30, **options)
    others = [other.confidence for other in result.alternatives]
    assert result.confidence + sum(others) == pytest.approx(1, abs=1e-4)
    assert others == sorted(others, reverse=True)
    assert result.confidence == pytest.approx(prod(result.step_confidences))
    assert result == model.order(STORY[:4], tokenizer, **options)


def test_uncalibrated_confidence_is_the_pointers_own(backbone, tokenizer):
    model = make_model(backbone, pairwise_weight=0.0)
    result = model.order(STORY, tokenizer, beam_size=3)
    assert torch.tensor(result.confidence).log() == pytest.approx(model.score(result.passages, tokenizer), abs=1e-4)


def test_confidence_does_not_depend_on_the_batch_or_the_input_order(model, tokenizer):
    alone = model.order(STORY[:3], tokenizer, beam_size=2)
    _, batched = model.order_many([STORY, STORY[2::-1]], tokenizer, beam_size=2)
    assert batched.step_confidences == pytest.approx(alone.step_confidences, abs=1e-4)
    json.dumps(asdict(batched))


def test_identical_passages_are_not_rivals(model, tokenizer):
    assert model.order(["Same."] * 3, tokenizer).confidence == pytest.approx(1, abs=1e-5)
    assert len(model.order(["Same.", "Same.", "Other."], tokenizer, alternatives=9).alternatives) == 2
    assert [model.order(own, tokenizer).step_confidences for own in ([], ["One."])] == [[], [1.0]]


def test_precedence_is_in_the_callers_numbering(backbone, tokenizer):
    model = make_model(backbone)
    forwards, backwards = (torch.tensor(model.order(own, tokenizer).precedence) for own in (STORY, STORY[::-1]))
    torch.testing.assert_close(forwards, backwards.flip(0, 1))
    torch.testing.assert_close(forwards + forwards.T, torch.ones(5, 5))
    led = make_model(backbone, pairwise_weight=1e4).order(STORY[:2], tokenizer)
    assert led.precedence[led.indices[0]][led.indices[1]] > 0.5


@pytest.mark.parametrize("text", [["Er ging heim.", "Dann schlief er.", "Morgens regnete es."], ["雨", "晴れ", "12"]])
def test_text_of_unknown_words_gets_the_confidence_of_chance(backbone, tokenizer, text):
    guarded, plain = make_model(backbone, min_common_words=0.25), make_model(backbone)
    assert guarded.order(text, tokenizer).confidence == pytest.approx(1 / 6)
    assert plain.order(text, tokenizer).confidence != pytest.approx(1 / 6, abs=0.02)
    assert guarded.order(STORY, tokenizer).confidence == plain.order(STORY, tokenizer).confidence
    assert confidence.common_share(["Zbigniew wanted xqz."], tokenizer) == 0.5


def test_calibration_trusts_a_pointer_as_far_as_it_is_right(backbone, tokenizer):
    model, documents = make_model(backbone), stories(200)
    own_orders = [result.passages for result in model.order_many(documents, tokenizer)]
    doubted, trusted = (fit_confidence(model, tokenizer, own) for own in (documents, own_orders))
    assert sum(doubted) < 1 < sum(trusted)
    assert fit_confidence(model, tokenizer, [["One."]]) == [1.0, 0.0]


def test_calibration_ignores_how_an_order_goes_on_after_its_first_mistake(backbone, tokenizer):
    model = make_model(backbone)
    found = [result.passages for result in model.order_many([own for own in stories(50) if own[2:]], tokenizer)]
    right, missed = found[:20], found[20:]

    def fit(*true):
        return fit_confidence(model, tokenizer, right + [[own[k] for k in true] + own[3:] for own in missed])

    assert fit(1, 0, 2) == fit(1, 2, 0) != fit(0, 2, 1)


def test_votes_average_a_passages_states_over_shuffles(backbone, tokenizer):
    model = make_model(backbone)
    (once,), (thrice,) = (arrange([STORY], tokenizer, model.config, votes) for votes in (1, 3))
    for k in range(5):
        one, three = (
            [t for t, p in zip(x.input_ids, x.passage_ids, strict=True) if p == k] for x in (once.layout, thrice.layout)
        )
        assert three == one * 3
    assert thrice.layout.input_ids != once.layout.input_ids * 3
    assert not model.encode(**model_inputs(model, [once])).vectors.allclose(
        model.encode(**model_inputs(model, [thrice])).vectors
    )
    assert model.order(STORY, tokenizer, votes=3).passages == model.order(STORY[::-1], tokenizer, votes=3).passages
    with pytest.raises(InputError, match="votes"):
        make_model(backbone, decoder_input="tokens").order(STORY, tokenizer, votes=2)


def test_calibration_error_and_auroc():
    said, right = np.array([0.15, 0.15, 0.95, 0.95, 1.0]), np.array([0, 1, 1, 0, 1])
    assert calibration_error(said, right) == pytest.approx((2 * 0.35 + 3 * 0.3) / 5)
    assert auroc(said, right) == pytest.approx(mannwhitneyu(said[right == 1], said[right == 0]).statistic / 6)
