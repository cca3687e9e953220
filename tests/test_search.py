from copy import deepcopy
from itertools import permutations
from math import factorial

import pytest
import torch
from helpers import STORY, make_model, stories
from torch.utils._pytree import tree_map_only

from modeling_bart_pointer import ModelError, network
from modeling_bart_pointer.architectures import Encoded
from modeling_bart_pointer.arrangement import arrange
from modeling_bart_pointer.layers import CachedDecoder
from modeling_bart_pointer.search import beam_search, make_rules, weigh_pairs
from modeling_bart_pointer.tokenization import pad, to_batch

DOCUMENTS = [STORY[:4], STORY[3:], STORY, STORY[1:4]]


def inputs(model, tokenizer, documents):
    return to_batch([document.layout for document in arrange(documents, tokenizer, model.config)], model.config)


def uncached_scores(model, tokenizer, document, orders):
    batch = inputs(model, tokenizer, [document] * len(orders))
    return model.score_orders(model.encode(**batch), torch.tensor(orders))


@pytest.mark.parametrize("beam_size", [1, 3])
def test_cached_scores_match_uncached_ones(model, tokenizer, beam_size):
    batch = inputs(model, tokenizer, DOCUMENTS)
    found = model.search(model.encode(**batch), beam_size)
    for beam in range(min(beam_size, 2)):
        torch.testing.assert_close(
            model.score_orders(model.encode(**batch), found.orders[:, beam]), found.scores[:, beam]
        )


def test_greedy_search_matches_a_plain_loop_with_no_cache(model, tokenizer):
    batch, placed = inputs(model, tokenizer, [STORY]), []
    while left := [i for i in range(5) if i not in placed]:
        output = model(**batch, labels=pad([placed + left], -100))
        gains = output.logits[0, len(placed), left]
        if output.pair_logits is not None:
            gains = gains + torch.nn.functional.logsigmoid(output.pair_logits[0][left][:, left]).sum(1)
        placed.append(left[gains.argmax()])
    assert model.search(model.encode(**batch)).orders[0, 0].tolist() == placed


@pytest.mark.parametrize("beam_size", [1, 2, 7])
def test_batched_matches_single(model, tokenizer, beam_size):
    documents = [*stories(12), [], ["One."], STORY * 8]
    alone = [model.order(document, tokenizer, beam_size=beam_size) for document in documents]
    assert model.order_many(documents, tokenizer, beam_size=beam_size) == alone


def test_a_full_beam_matches_brute_force(model, tokenizer):
    beams = model.search(model.encode(**inputs(model, tokenizer, DOCUMENTS)), factorial(5))
    for document, found, found_scores in zip(DOCUMENTS, beams.orders, beams.scores, strict=True):
        every = list(permutations(range(len(document))))
        brute = uncached_scores(model, tokenizer, document, every)
        assert tuple(found[0, : len(document)].tolist()) == every[brute.argmax()]
        assert sorted(map(tuple, found[: len(every), : len(document)].tolist())) == every
        torch.testing.assert_close(found_scores[: len(every)], brute.sort(descending=True).values, atol=1e-4, rtol=0)
        assert not found_scores[len(every) :].isfinite().any()


def test_score_is_what_the_search_maximises(model, tokenizer):
    best = max(permutations(STORY[:4]), key=lambda order: model.score(order, tokenizer))
    assert model.order(STORY[:4], tokenizer, beam_size=24).passages == list(best)


@pytest.mark.parametrize("beam_size", [1, 4])
def test_one_decoder_pass_a_passage(model, tokenizer, monkeypatch, beam_size):
    calls, run = [], CachedDecoder.__call__
    monkeypatch.setattr(CachedDecoder, "__call__", lambda *args: calls.append(1) or run(*args))
    model.order_many([STORY, STORY[:3]], tokenizer, beam_size=beam_size)
    assert len(calls) == len(STORY) - 1


@pytest.mark.parametrize("config", [{}, {"pointer_type": "ensemble", "head_combination": "probabilities"}])
def test_drafting_gives_the_plain_steps_in_fewer_passes(backbone, tokenizer, monkeypatch, config):
    model = make_model(backbone, **config)
    calls, run = [], CachedDecoder.__call__
    monkeypatch.setattr(CachedDecoder, "__call__", lambda *args: calls.append(1) or run(*args))
    encoded = [model.encode(**inputs(model, tokenizer, [story])) for story in [*stories(20), STORY * 2]]
    drafted, passes = [model.search(own) for own in encoded], len(calls)
    monkeypatch.setattr(network, "MOST_DRAFTED", 0)
    for own, found in zip(encoded, drafted, strict=True):
        plain = model.search(own)
        assert plain.orders.equal(found.orders)
        torch.testing.assert_close(plain.scores, found.scores, atol=1e-4, rtol=0)
    assert len(encoded) < passes < len(calls) - passes  # some guesses failed, and some held


@pytest.mark.parametrize("beam_size", [1, 3])
def test_no_step_waits_for_the_device(model, tokenizer, beam_size):
    """Tensors on the meta device have no values, so reading one on the host raises."""
    encoded = model.encode(**inputs(model, tokenizer, DOCUMENTS))
    moved = Encoded(**tree_map_only(torch.Tensor, lambda x: x.to("meta"), vars(encoded)))
    rules = make_rules([[(1, 0)]] * len(DOCUMENTS), moved.classes.size(1), torch.device("meta"))
    stepper = network.Decoding(deepcopy(model).to("meta"), moved)
    found = beam_search(stepper, moved.passages, moved.longest, beam_size, weigh_pairs(moved.pair_logits, 1), rules)
    assert found.orders.shape == (len(DOCUMENTS), beam_size, 5)


def test_weights_that_are_not_numbers_give_an_error_and_no_order(model, tokenizer, monkeypatch):
    monkeypatch.setattr(model.pointer, "scale", float("nan"))
    with pytest.raises(ModelError, match="not numbers"):
        model.order(STORY, tokenizer)
