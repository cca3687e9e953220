import pytest
from helpers import STORY
from hypothesis import given
from hypothesis import strategies as st

from modeling_bart_pointer import InputError
from modeling_bart_pointer.arrangement import arrange
from modeling_bart_pointer.tokenization import fair_share, lay_out, tokenize

AWKWARD = {
    "empty list": [],
    "one passage": ["Alone."],
    "repeats": ["Same.", "Other.", "Same.", "Same."],
    "blank passages": ["", " \n", "Text."],
    "scripts": ["今日は晴れです。", "مرحبا بالعالم", "Привет 🎈", "lone \ud800 surrogate\x00"],
    "special tokens": ["A literal </s> here.", "<mask>", "<s><pad>"],
    "9,000 words": ["Short.", "word " * 9000, "End."],
    "300 passages": [f"Then Ada bought lamp {n}." for n in range(300)],
}
documents = st.lists(st.sampled_from(STORY) | st.text(max_size=40), max_size=8)


@pytest.mark.parametrize("passages", AWKWARD.values(), ids=AWKWARD)
def test_awkward_input_comes_back_whole(model, tokenizer, passages):
    result = model.order(passages, tokenizer)
    assert sorted(result.indices) == list(range(len(passages)))
    assert result.passages == [passages[i] for i in result.indices]
    assert model.score(passages, tokenizer) <= 0


@given(documents, st.randoms())
def test_the_order_of_arrival_makes_no_difference(model, tokenizer, passages, rng):
    shuffled = rng.sample(passages, len(passages))
    first, second = model.order(passages, tokenizer), model.order(shuffled, tokenizer)
    assert first.passages == second.passages == [shuffled[i] for i in second.indices]
    assert sorted(second.indices) == list(range(len(passages)))
    assert sorted(passages[i] for i in first.truncated) == sorted(shuffled[i] for i in second.truncated)


def test_indices_point_into_the_input_on_a_three_cycle(model, tokenizer):
    a, b, c = model.order(STORY[:3], tokenizer).passages
    assert model.order([b, c, a], tokenizer).indices == [2, 0, 1]


def test_the_model_is_never_shown_the_callers_order(model, tokenizer):
    forwards, backwards = arrange([STORY, STORY[::-1]], tokenizer, model.config)
    assert forwards.layout == backwards.layout


def test_spacing_makes_no_difference_and_is_kept(model, tokenizer):
    spaced = [f"\t{passage.replace(' ', '  ')} " for passage in STORY]
    assert model.order(spaced, tokenizer).passages == [spaced[i] for i in model.order(STORY, tokenizer).indices]


def test_a_passage_read_in_part_is_named(model, tokenizer):
    assert model.order(STORY, tokenizer).truncated == []
    assert model.order(AWKWARD["9,000 words"], tokenizer).truncated == [1]


def test_special_tokens_in_text_stay_text(tokenizer):
    for tokens, _ in tokenize(AWKWARD["special tokens"], tokenizer, 100):
        assert not set(tokens) & set(tokenizer.all_special_ids)


@given(st.lists(st.integers(0, 300), min_size=1, max_size=60))
def test_every_passage_gets_a_place_inside_a_window(model, lengths):
    layout = lay_out([([9] * length, False) for length in lengths], model.config)
    assert max(layout.position_ids) < model.config.max_position_embeddings
    for index, length in enumerate(lengths):
        read = list(zip(layout.passage_ids, layout.input_ids, strict=True)).count((index, 9))
        assert min(length, model.config.min_passage_tokens) <= read <= length
        assert (index in layout.truncated) == (read < length)


@given(st.lists(st.integers(0, 50), min_size=1, max_size=10), st.integers(0, 200))
def test_fair_share_matches_trying_every_cap(lengths, budget):
    fitting = [cap for cap in range(max(lengths) + 1) if sum(min(cap, n) for n in lengths) <= budget]
    assert fair_share(lengths, budget) == max(fitting)


def test_ordering_turns_dropout_off_and_back_on(model, tokenizer):
    expected = model.score(STORY, tokenizer)
    model.train()
    try:
        assert model.score(STORY, tokenizer) == expected
        assert model.training
    finally:
        model.eval()


@pytest.mark.parametrize(
    ("passages", "message"),
    [
        ("One string.", "not one string"),
        (None, "not NoneType"),
        ({"a": "b"}, "not dict"),
        (["Fine.", 3], r"passages\[1\] is int"),
        (["x"] * 1001, "limit is 1,000"),
    ],
)
def test_bad_input_is_refused(model, tokenizer, passages, message):
    with pytest.raises(InputError, match=message):
        model.order(passages, tokenizer)


def test_order_many_refuses_a_single_document(model, tokenizer):
    with pytest.raises(InputError, match=r"documents\[0\] must be a list"):
        model.order_many(STORY, tokenizer)
