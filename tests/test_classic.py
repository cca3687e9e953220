"""What every classic method promises, and then each one's own behaviour."""

import json
import shutil
from datetime import date
from itertools import permutations, product

import numpy as np
import pytest
from helpers import ROOT, STORY, python, stories, write_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_bart_pointer.document import make_document
from passage_ordering import InputError, ModelError, Orderer
from passage_ordering.methods.content_model import masked_words
from passage_ordering.methods.entity_grid import BASE, EntityGrid, Switches
from passage_ordering.methods.fitting import fit_method
from passage_ordering.methods.registry import load_method

METHODS = ["entity-grid", "lsa", "content-model", "classy", "chronological", "random"]
FIXTURES = ROOT / "tests" / "fixtures" / "methods-1"
POOL = [
    *STORY[:3],
    "She thanked Ada Quill.",
    "",
    "雨 \ud83d ☂",
    {"text": STORY[0], "source": "a", "position": 2, "date": "2001-05-06"},
    {"text": STORY[3], "source": "a", "position": 1},
]
LETTER = ["Mara Okafor wrote a letter.", "The letter was read by the mayor.", "She thanked the mayor."]


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    for name in METHODS:
        switches = {"topics": 6} if name == "content-model" else {}
        fit_method(name, [make_document(story) for story in stories(25)], folder / name, **switches)
    return folder


@pytest.fixture(scope="module", params=METHODS)
def orderer(request, fitted):
    return Orderer(fitted / request.param)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(POOL), max_size=10), st.randoms(use_true_random=False))
def test_the_input_order_changes_neither_result_nor_score(orderer, passages, rng):
    moves = rng.sample(range(len(passages)), len(passages))
    shuffled = [passages[index] for index in moves]
    result = orderer.order(passages)
    assert sorted(result.indices) == list(range(len(passages)))
    assert orderer.order(shuffled).texts == result.texts
    assert orderer.score_orders(passages, [moves]) == [orderer.score(shuffled)]


def test_the_order_scores_best_among_those_allowed(orderer):
    passages = [{"text": text, "date": f"200{n}"} for n, text in enumerate(STORY)]
    allowed = [order for order in permutations(range(5)) if order[0] == 3 and order.index(1) < order.index(4)]
    result = orderer.order(passages, first=3, before=[(1, 4)], alternatives=2)
    scores = dict(zip(allowed, orderer.score_orders(passages, allowed), strict=True))
    found = [scores[tuple(x.indices)] for x in [result, *result.alternatives]]
    assert found == pytest.approx(sorted(scores.values(), reverse=True)[: len(found)])


def test_constraints_hold_in_a_long_document_with_repeats(orderer):
    passages = [text for story in stories(6) for text in story] + [STORY[0]] * 2
    order = orderer.order(passages, first=len(passages) - 1, last=[0, 2], before=[(9, 4)]).indices
    assert sorted(order) == list(range(len(passages)))
    assert (order[0], order[-2:]) == (len(passages) - 1, [0, 2]) and order.index(9) < order.index(4)


@pytest.mark.parametrize("name", ["entity-grid", "content-model"])
def test_a_fitted_method_prefers_a_new_story_to_its_reverse(fitted, name):
    assert Orderer(fitted / name).score(STORY) > Orderer(fitted / name).score(STORY[::-1])


@pytest.mark.parametrize("name", METHODS)
def test_a_stored_method_gives_the_same_results(name):
    expected = json.loads((FIXTURES / "expected.json").read_text())
    orderer, passages = Orderer(FIXTURES / name), expected["passages"]
    assert orderer.order(passages, first=1).indices == expected[name]["indices"]
    assert orderer.score(passages) == pytest.approx(expected[name]["score"])


def edit(folder, **changes):
    settings = json.loads((folder / "method.json").read_text())
    (folder / "method.json").write_text(json.dumps(settings | changes))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("lsa", lambda folder: edit(folder, format_version=2), "Upgrade"),
        ("lsa", lambda folder: edit(folder, method="tarot"), "'tarot'"),
        ("lsa", lambda folder: edit(folder, method="classy"), "damaged"),
        ("lsa", lambda folder: edit(folder, vocabulary=["a"]), "shape"),
        ("lsa", lambda folder: (folder / "method.json").write_text("[1"), "damaged"),
        ("lsa", lambda folder: (folder / "method.safetensors").unlink(), "damaged"),
        ("lsa", lambda folder: shutil.copy(FIXTURES / "entity-grid" / "method.safetensors", folder), "not the file"),
        ("entity-grid", lambda folder: edit(folder, transition_length=2), "shape"),
        ("content-model", lambda folder: edit(folder, vocabulary=["a"]), "vocabulary"),
        ("classy", lambda folder: edit(folder, same_document_weight=-1), "positive"),
    ],
)
def test_a_damaged_folder_is_refused(tmp_path, name, damage, message):
    damage(shutil.copytree(FIXTURES / name, tmp_path / "copy"))
    with pytest.raises(ModelError, match=message):
        Orderer(tmp_path / "copy")


def test_a_name_serves_only_for_a_method_that_learns_nothing(fitted):
    assert Orderer("random").order(STORY) == Orderer(fitted / "random").order(STORY)
    with pytest.raises(ModelError, match="passage-order fit lsa"):
        Orderer("lsa")


@pytest.mark.slow
def test_the_methods_that_need_no_parser_import_no_torch(fitted):
    folders = [str(fitted / name) for name in METHODS[1:]]
    use = f"[Orderer(x).order(['a', 'b']) for x in {folders}]"
    done = python("-c", f"import sys; from passage_ordering import Orderer; {use}; print('torch' in sys.modules)")
    assert done.stdout == "False\n"


def rows_of(passages, **switches):
    return {line.split()[0]: "".join(line.split()[1:]) for line in str(grid_of(passages, **switches)).splitlines()[1:]}


def grid_of(passages, **switches):
    return Switches(**switches).grid(make_document(passages))


def test_the_grid_has_roles_passives_and_coreference():
    assert rows_of(LETTER) == {"okafor": "S-S", "letter": "OO-", "mayor": "-SO"}
    assert rows_of(LETTER[::-1])["okafor"] == "S-S"
    assert rows_of(LETTER, coreference=False) == {"mara": "X--", "okafor": "S--", "letter": "OO-", "mayor": "-SO"}
    assert rows_of(LETTER, syntax=False)["mayor"] == "-XX"


def test_supplied_coreference_overrides_the_rules():
    rows = rows_of([*LETTER[:2], {"text": LETTER[2], "coreference": {"She": "clerk", "the mayor": "Mara"}}])
    assert (rows["okafor"], rows["clerk"], rows["mayor"]) == ("S-O", "--S", "-S-")
    with pytest.raises(InputError, match="Map its mentions"):
        grid_of([{"text": "She left.", "coreference": [1]}])


def test_features_are_shares_of_transitions_by_salience():
    switches = Switches(coreference=False, transition_length=2)
    features = switches.features(switches.grid(make_document(LETTER)), np.array([[0, 1, 2]])).reshape(2, BASE, BASE)
    assert features.sum((1, 2)) == pytest.approx([0.5, 0.5])
    assert features[1, 2, 2] == pytest.approx(1 / 16)  # the letter's O O, of four entities' four transitions each
    assert features[0, 3, 0] == pytest.approx(1 / 16)  # Okafor's S -


@pytest.mark.parametrize("length", [2, 3, 4])
@pytest.mark.parametrize("passages", [LETTER + STORY[:1], LETTER[:2], ["Oh!", "Go."]])
def test_the_fast_score_is_the_svms(length, passages):
    switches, orders = Switches(transition_length=length), np.array(list(permutations(range(len(passages)))))
    features = switches.features(switches.grid(make_document(passages)), orders)
    weights = np.random.default_rng(0).normal(size=features.shape[1])
    assert EntityGrid(switches, weights).score(make_document(passages), orders) == pytest.approx(features @ weights)


def test_lsa_is_the_mean_cosine_and_ties_with_the_reverse(fitted):
    lsa = Orderer(fitted / "lsa")
    assert lsa.score([STORY[0], STORY[0], "zzz"]) == pytest.approx(1 / 2)
    assert lsa.score(STORY) == pytest.approx(lsa.score(STORY[::-1]))


def test_the_content_model_masks_and_sums_over_every_sequence_of_topics(fitted):
    assert " ".join(masked_words("On May 3, 1990 Ada Quill flew")) == "on <date> <number> <name> flew"
    topics = load_method(fitted / "content-model").topics
    moves = np.log(topics.transitions)
    emissions = np.random.default_rng(0).normal(size=(3, len(moves) - 1)) * 3
    paths = list(product(range(len(moves) - 1), repeat=3))
    travel, said = np.array([[moves[[-1, *x], [*x, -1]].sum(), emissions[range(3), x].sum()] for x in paths]).T
    total = np.logaddexp.reduce(travel + said * topics.smoothing.emission_weight)
    assert topics.log_probability(emissions, np.array([[0, 1, 2]])) == pytest.approx([total])
    assert tuple(topics.viterbi(emissions)) == paths[(travel + said).argmax()]


def test_classy_weighs_terms_from_one_source():
    def score(first, second):
        return Orderer("classy").score([{"text": "red kite", "source": first}, {"text": "red boat", "source": second}])

    assert [score("a", "a"), score("a", "b"), score(None, None)] == pytest.approx([-0.5, *[0.5 / 1.6 - 1] * 2])


def test_classy_follows_a_chain_from_its_lead():
    chain = [f"w{n} w{n + 1}" for n in range(14)]
    assert Orderer("classy").order(chain, first=13).passages == chain[::-1]


def test_chronological_goes_by_date_then_position():
    passages = [
        {"text": "e"},
        {"text": "c", "source": "y", "position": 10},
        {"text": "d", "date": "2001-02-03T01:00+00:00"},
        {"text": "b", "source": "y", "position": 9, "date": date(2001, 2, 3)},
        {"text": "a", "source": "z", "date": "1999/9/1"},
    ]
    orderer = Orderer("chronological")
    assert orderer.order(passages).texts == list("abcde")
    assert orderer.score_orders(passages, [[4, 3, 1, 2, 0], [3, 4, 1, 2, 0], [0, 2, 1, 3, 4]]) == [0, -1, -10]
    with pytest.raises(InputError, match="year first"):
        orderer.order([{"text": "a", "date": "01/02/2024"}, "b"])


def test_chronological_says_when_it_has_nothing_to_go_by(caplog):
    assert Orderer("chronological").score(STORY) == 0
    assert "every order ties" in caplog.text


def test_random_is_even_and_follows_its_seed(cli, corpus, tmp_path):
    cli("fit", "random", corpus, "--output", tmp_path / "one", "--seed", 1)
    documents = [[f"{n} a", f"{n} b", f"{n} c"] for n in range(300)]
    zero, one = (
        [tuple(x.indices) for x in Orderer(name).order_many(documents)] for name in ("random", tmp_path / "one")
    )
    assert zero != one
    assert all(30 < zero.count(order) < 70 for order in permutations(range(3)))


def test_fit_stores_its_switches_and_describe_prints(cli, corpus, fitted, tmp_path):
    flags = ["--no-syntax", "--transition-length", 2, "--max-samples", 4]
    assert cli("fit", "entity-grid", corpus / "train.jsonl", "--output", tmp_path / "grid", *flags)[0] == 0
    assert load_method(tmp_path / "grid").switches == Switches(syntax=False, transition_length=2)
    (tmp_path / "text.txt").write_text("\n".join(LETTER))
    assert "letter X X -" in cli("describe", tmp_path / "grid", tmp_path / "text.txt")[1]
    assert any("saved" in x and "broke" not in x for x in cli("describe", fitted / "content-model")[1].splitlines())
    assert "a text file" in cli("describe", tmp_path / "grid")[2]


@pytest.mark.parametrize("name", METHODS[:3])
def test_one_tiny_document_is_enough_to_fit(tmp_path, name):
    fit_method(name, [make_document(["Go.", "Stop."])], tmp_path / "out")
    assert np.isfinite(Orderer(tmp_path / "out").score(STORY))


@pytest.mark.parametrize(
    ("words", "rows", "message"),
    [
        (["b-tsort"], [STORY], "train.py configs/baselines/b_tsort.yaml"),
        (["grid"], [STORY], "Use one of: entity-grid"),
        (["lsa", "--no-syntax"], [STORY], "lsa has no switch --syntax"),
        (["lsa"], [["Alone."]], "two or more"),
        (["lsa"], [["!", "?"]], "no words"),
        (["lsa"], [STORY, {"passages": "One."}], "line 2"),
    ],
)
def test_fit_refuses_bad_input_and_writes_nothing(cli, tmp_path, words, rows, message):
    code, _, err = cli("fit", *words, write_jsonl(tmp_path / "train.jsonl", rows), "--output", tmp_path / "out")
    assert code == 1 and message in err
    assert [path.name for path in tmp_path.iterdir()] == ["train.jsonl"]
