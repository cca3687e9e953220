"""LSTM + Attention and B-TSort, from `train.py` to `Orderer`."""

import json
import shutil
from itertools import combinations, permutations

import pytest
import torch
from accelerate.state import AcceleratorState
from helpers import NAMES, ROOT, STORY, THINGS, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import BertConfig, BertModel, BertTokenizer

from modeling_bart_pointer.search import beam_search
from passage_ordering import InputError, ModelError, Orderer
from passage_ordering.methods.b_tsort import BTSort, Verdicts
from passage_ordering.methods.registry import TRAINED, load_method
from passage_ordering.training.arguments import parse_arguments
from passage_ordering.training.job import train

FIXTURES = ROOT / "tests" / "fixtures" / "baselines-1"


def make_bert(folder, width=32):
    words = " ".join([*STORY, *NAMES, *THINGS]).lower().replace(".", " .").replace(",", " ,").split()
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(words))]
    BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": width, "intermediate_size": width, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, initializer_range=0.2, **shape)
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return make_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def run(bert, corpus):
    def go(method, output, **settings):
        base = {"method": method, "dataset": corpus, "output_dir": output, "num_threads": 1, "mixed_precision": "no"}
        start = {"model_name_or_path": bert} if method == "b-tsort" else {}
        settings = {**base, **start, "max_train_steps": 4, "max_batch_tokens": 200, **settings}
        AcceleratorState._reset_state(reset_partial_state=True)
        return train(parse_arguments([f"--{key}={value}" for key, value in settings.items()]))

    yield go
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.fixture(scope="module", params=TRAINED)
def trained(request, run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    budget = {"max_train_steps": 120, "learning_rate": 5e-3} if request.param == "b-tsort" else {"max_train_steps": 40}
    return folder, run(request.param, folder, metric_for_best_model="loss", **budget)


@pytest.fixture(scope="module")
def orderer(trained):
    return Orderer(trained[0])


def test_it_learns_and_what_is_saved_is_what_was_validated(trained, orderer, run, tmp_path):
    folder, results = trained
    assert results["eval_kendall_tau"] > 0.9
    assert orderer.order(STORY[::-1]).passages == STORY
    method = results["arguments"]["method"]
    again = run(method, tmp_path, model_name_or_path=folder, learning_rate=0, metric_for_best_model="loss")
    assert again["eval_loss"] == pytest.approx(results["eval_loss"], abs=1e-4)


@given(st.lists(st.sampled_from([*STORY, "", "[SEP] unheard", "\ud800"]), max_size=6), st.randoms())
def test_the_order_of_the_input_makes_no_difference(orderer, passages, rng):
    shuffle = rng.sample(range(len(passages)), len(passages))
    shuffled = [passages[i] for i in shuffle]
    result = orderer.order(passages)
    assert sorted(result.indices) == sorted(shuffle)
    assert orderer.order(shuffled).passages == result.passages
    assert orderer.score_orders(passages, [shuffle]) == [orderer.score(shuffled)]


@pytest.mark.parametrize("before", [[], [(3, 0)], [(3, 1), (2, 1)]])
def test_a_wide_search_finds_the_best_allowed_orders(orderer, before):
    passages = ["A kite.", "Then Bo.", "The lamp broke.", "Week after week."]
    allowed = [list(x) for x in permutations(range(4)) if all(x.index(a) < x.index(b) for a, b in before)]
    scores = dict(zip(map(tuple, allowed), orderer.score_orders(passages, allowed), strict=True))
    result = orderer.order(passages, before=before, beam_size=24, alternatives=30)
    found = [result.indices, *(other.indices for other in result.alternatives)]
    assert [scores[tuple(order)] for order in found] == pytest.approx(sorted(scores.values())[::-1], abs=1e-4)
    assert orderer.order(passages, before=before, beam_size=1).indices in allowed


def test_a_batch_gives_each_document_its_own_result(orderer):
    documents = [STORY[::-1], [], STORY[3::-2], STORY[:1], [*STORY[1:], "kite " * 500], STORY[:2]]
    results = orderer.order_many(documents)
    assert results == [orderer.order(passages) for passages in documents]
    assert [result.truncated for result in results] == [[], [], [], [], [4], []]


def test_the_lstm_learns_the_scores_that_it_gives_whatever_the_padding():
    network = load_method(FIXTURES / "lstm-attention").network
    documents, orders = [[[2, 3], [4]], [[5], [], [6, 7, 8]]], [[1, 0], [2, 0, 1]]
    scores = [network.read([x]).score(torch.tensor([order])) for x, order in zip(documents, orders, strict=True)]
    torch.testing.assert_close(network(documents, orders), -torch.cat(scores).mean())


def sort(logits):
    verdicts = Verdicts((logits - logits.T)[None])
    everything = torch.ones(1, len(logits), dtype=torch.bool)
    return beam_search(verdicts, everything, len(logits), 1, verdicts.precedence).orders[0, 0].tolist()


@given(st.permutations(range(7)), st.randoms())
def test_verdicts_without_a_cycle_are_sorted_topologically(order, rng):
    logits = torch.zeros(7, 7)
    for a, b in combinations(order, 2):
        logits[a, b] = 10 ** rng.uniform(-2, 1)
    assert sort(logits) == order


@pytest.mark.parametrize("numbers", list(permutations(range(3))))
def test_a_cycle_breaks_at_its_weakest_verdict_whatever_the_numbers(numbers):
    a, b, c = numbers
    logits = torch.zeros(3, 3)
    logits[a, b], logits[b, c], logits[c, a] = 2, 3, 1
    assert sort(logits) == [a, b, c]


def test_b_tsort_reads_each_pair_once_and_refuses_too_many(monkeypatch):
    orderer, read, judge = Orderer(FIXTURES / "b-tsort"), [], BTSort._judge
    monkeypatch.setattr(BTSort, "_judge", lambda self, pairs: read.append(len(pairs)) or judge(self, pairs))
    assert len(set(orderer.score_orders(STORY, list(permutations(range(5))) * 5))) > 100
    with pytest.raises(InputError, match=r"documents\[1\] has 65 passages, which make 2,080 pairs"):
        orderer.order_many([STORY, STORY * 13])
    with pytest.raises(InputError, match="limit is 64"):
        orderer.score(STORY * 13)
    orderer.insert(STORY[::-1], "A kite.")
    assert read == [10, 5]


def test_b_tsort_forgets_its_verdicts_when_it_trains_on(run, tmp_path):
    results = run("b-tsort", tmp_path, model_name_or_path=FIXTURES / "b-tsort", eval_steps=1, learning_rate=0.05)
    assert len({entry["eval_kendall_tau"] for entry in results["history"]}) > 1


def test_b_tsort_spells_a_pair_as_its_tokenizer_does(bert):
    method, expected = load_method(FIXTURES / "b-tsort"), BertTokenizer.from_pretrained(bert)(*STORY[:2])
    pair = method.tokenizer(STORY[:2], add_special_tokens=False)["input_ids"]
    assert method.network._spell(pair) == (expected["input_ids"], expected["token_type_ids"])


@pytest.mark.parametrize("method", TRAINED)
def test_a_run_resumes_to_the_same_weights(run, tmp_path, method):
    settings = {"checkpointing_steps": 2, "dropout": 0.1, "gradient_accumulation_steps": 2}
    run(method, tmp_path / "a", **settings)
    run(method, tmp_path / "b", resume_from_checkpoint=tmp_path / "a" / "checkpoint-2", **settings)
    torch.testing.assert_close(*(load_file(tmp_path / x / "method.safetensors") for x in "ab"), atol=0, rtol=0)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("lstm-attention", {"mixed_precision": "bf16"}),
        ("b-tsort", {"mixed_precision": "bf16", "lora_rank": 0}),
    ],
)
def test_other_precisions_and_awkward_documents(run, tmp_path, method, settings):
    for split in ("train", "validation"):
        write_jsonl(tmp_path / "data" / f"{split}.jsonl", [STORY * 14, STORY[:1], ["", "kite " * 500]])
    results = run(method, tmp_path / "out", dataset=tmp_path / "data", metric_for_best_model="loss", **settings)
    assert results["eval_samples"] == 3
    assert Orderer(tmp_path / "out").score(STORY) < 0


def test_refusals(run, backbone, bert, tmp_path):
    for method, settings, message in [
        ("lstm-attention", {"lora_rank": 4}, "--lora_rank does not apply to lstm-attention"),
        ("lstm-attention", {"model_name_or_path": bert}, "has no backbone"),
        ("lstm-attention", {"mixed_precision": "int8"}, "needs LoRA"),
        ("b-tsort", {"pointer_type": "deep"}, "--pointer_type does not apply to b-tsort"),
        ("b-tsort", {"model_name_or_path": backbone}, "starts from an encoder"),
        ("b-tsort", {"model_name_or_path": "default"}, "starts from an encoder"),
        ("b-tsort", {"model_name_or_path": FIXTURES / "lstm-attention"}, "another method"),
        ("bart-pointer", {"model_name_or_path": FIXTURES / "b-tsort"}, "--method"),
    ]:
        with pytest.raises(InputError, match=message):
            run(method, tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("method", TRAINED)
def test_the_stored_format_and_the_config(method, tmp_path):
    expected = json.loads((FIXTURES / "expected.json").read_text())[method]
    orderer = Orderer(FIXTURES / method)
    assert orderer.order(STORY).indices == expected["indices"]
    assert orderer.score(STORY) == pytest.approx(expected["score"], abs=1e-3)
    (shutil.copytree(FIXTURES / method, tmp_path / "copy") / "tokenizer.json").unlink()
    with pytest.raises(ModelError, match="damaged"):
        Orderer(tmp_path / "copy")
    config = ROOT / "configs" / "baselines" / f"{method.replace('-', '_')}.yaml"
    assert parse_arguments([str(config), "--dataset", "x", "--output_dir", "y"]).method == method
