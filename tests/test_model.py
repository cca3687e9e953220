import pytest
import torch
from helpers import STORY, make_model, stories
from transformers import BartConfig, BartForConditionalGeneration, Trainer, TrainingArguments
from transformers.utils import ModelOutput

from modeling_bart_pointer import BartForPassageOrdering, BartPointerConfig, InputError
from modeling_bart_pointer.collator import collate, make_example
from modeling_bart_pointer.layers import CachedDecoder, run_encoder

POINTERS = ["simple", "deep", "ensemble"]


@pytest.mark.parametrize(
    ("pointer", "count"), [("simple", 140_601_600), ("deep", 144_145_152), ("ensemble", 140_601_612)]
)
def test_parameter_counts_are_the_papers(pointer, count):
    sizes = {"layers": 6, "attention_heads": 12, "ffn_dim": 3072}
    base = {f"{stack}_{key}": value for stack in ("encoder", "decoder") for key, value in sizes.items()}
    with torch.device("meta"):
        config = BartPointerConfig(d_model=768, decoder_input="tokens", pointer_type=pointer, **base)
        assert BartForPassageOrdering(config).num_parameters() == count


def test_from_backbone_keeps_barts_weights_and_a_shallow_decoder(backbone, tmp_path):
    bart = BartForConditionalGeneration(BartConfig.from_pretrained(backbone))
    bart.save_pretrained(tmp_path)
    model = make_model(tmp_path)
    assert (model.config.decoder_input, len(model.model.decoder.layers)) == ("passages", 2)
    assert len(make_model(tmp_path, decoder_input="tokens").model.decoder.layers) == 3
    for name, weight in model.model.state_dict().items():
        assert torch.equal(weight, bart.model.state_dict()[name])


@pytest.mark.parametrize(
    "config", [{"pointer_type": "wide"}, {"decoder_input": "words"}, {"beam_size": 0}, {"pointer_typo": "deep"}]
)
def test_bad_settings_are_named(backbone, config):
    with pytest.raises(InputError, match=next(iter(config))):
        make_model(backbone, **config)


@pytest.mark.parametrize("padded", [False, True])
def test_the_packed_encoder_matches_transformers(model, padded):
    rows = [torch.randint(5, 300, (length,)) for length in (7, 19, 3)]
    positions = torch.cat([torch.arange(len(row)) for row in rows])
    plain = torch.cat([model.model.encoder(row[None]).last_hidden_state[0] for row in rows])
    packed = run_encoder(model.model.encoder, torch.cat(rows), positions, padded)
    torch.testing.assert_close(packed, plain, atol=1e-4, rtol=0)


def test_ragged_chunks_on_the_cache_match_one_pass_of_transformers(model):
    decoder, memory, inputs = model.model.decoder, torch.randn(2, 4, 32), torch.randn(2, 7, 32)
    memory_mask = torch.tensor([[1, 1, 1, 1], [1, 1, 0, 0]]).bool()
    mask = torch.tensor([[1, 1, 1, 1, 0, 0, 1], [1, 0, 0, 1, 1, 1, 1]]).bool()
    cached = CachedDecoder(decoder, memory, memory_mask)
    states = torch.cat([cached(inputs[:, a:b], mask[:, a:b]) for a, b in ((0, 3), (3, 6), (6, 7))], dim=1)
    for row in range(2):
        own_memory = memory[row, memory_mask[row]][None]
        plain = decoder(inputs_embeds=inputs[row, mask[row]][None], encoder_hidden_states=own_memory)
        torch.testing.assert_close(states[row, mask[row]], plain.last_hidden_state[0], atol=1e-4, rtol=0)


def test_the_token_architecture_follows_the_papers_equations(backbone, tokenizer):
    model = make_model(backbone, decoder_input="tokens", pointer_type="ensemble")
    with torch.no_grad():
        model.pointer.head_weights.copy_(torch.tensor([0.5, -1.0, 2.0, 0.1]))
    pieces = [tokenizer(" " + passage)["input_ids"] for passage in STORY[:3]]
    source = torch.tensor([[*pieces[1], *pieces[2], *pieces[0], 0, 2]])
    target = torch.tensor([[0, 2, *pieces[0], *pieces[1], *pieces[2]]])
    vectors = model.model.encoder(source).last_hidden_state[source == 2]
    states = model.model.decoder(target, encoder_hidden_states=vectors[None]).last_hidden_state[target == 2]
    heads = zip(model.pointer.query(states).chunk(4, 1), model.pointer.key(vectors).chunk(4, 1), strict=True)
    logits = sum(w * q @ k.T / 32**0.5 for w, (q, k) in zip(model.pointer.head_weights, heads, strict=True))

    batch = collate([make_example(STORY[:3], [1, 2, 0], tokenizer, model.config)], model.config)
    output = model(**batch)
    assert torch.equal(batch["input_ids"], source)
    assert batch["labels"].tolist() == [[2, 0, 1]]
    torch.testing.assert_close(output.logits[0], logits, atol=1e-4, rtol=0)
    torch.testing.assert_close(output.loss, -logits.log_softmax(1)[range(4), [2, 0, 1, 3]].sum())


def test_the_deep_pointer_is_not_linear_and_keeps_its_signal(backbone):
    query = make_model(backbone, pointer_type="deep", init_std=0.02).pointer.query
    x = torch.randn(50, 32)
    assert query(x).std() > 0.03
    assert not torch.allclose(query(x) + query(-x), 2 * query(0 * x), atol=1e-3)


def test_a_batchs_loss_is_the_mean_of_its_documents(model, tokenizer):
    documents = [*stories(4), ["Only one."]]
    examples = [make_example(d, [*range(1, len(d)), 0], tokenizer, model.config) for d in documents]
    alone = torch.stack([model(**collate([example], model.config)).loss for example in examples])
    torch.testing.assert_close(model(**collate(examples, model.config)).loss, alone.mean())


def test_without_labels_there_is_no_loss(model, tokenizer):
    batch = model.collator(tokenizer)([STORY])
    with_labels = model(**batch)
    del batch["labels"]
    output = model(**batch)
    assert isinstance(output, ModelOutput)
    assert output.loss is None
    torch.testing.assert_close(output.logits[:, 0], with_labels.logits[:, 0], atol=1e-4, rtol=0)


def test_the_collator_shuffles_afresh_and_names_a_missing_column(model, tokenizer):
    collator = model.collator(tokenizer, column="lines")
    assert len({str(collator([{"lines": STORY}])["labels"]) for _ in range(10)}) > 1
    with pytest.raises(InputError, match="remove_unused_columns"):
        collator([{"passages": STORY}])


@pytest.mark.parametrize("pointer", POINTERS)
@pytest.mark.parametrize("decoder", ["passages", "tokens"])
def test_every_weight_gets_a_gradient_and_survives_saving(backbone, tokenizer, tmp_path, decoder, pointer):
    model = make_model(backbone, decoder_input=decoder, pointer_type=pointer)
    model(**model.collator(tokenizer)(stories(3))).loss.backward()
    with torch.no_grad():
        for weight in model.parameters():
            assert weight.grad.isfinite().all()
            weight.add_(0.1)
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(BartForPassageOrdering.from_pretrained(tmp_path).state_dict(), model.state_dict())


@pytest.mark.parametrize("decoder", ["passages", "tokens"])
def test_transformers_trainer_teaches_it_to_order(backbone, tokenizer, tmp_path, decoder):
    from datasets import Dataset

    model = make_model(backbone, decoder_input=decoder, dropout=0.0)
    arguments = TrainingArguments(
        tmp_path, max_steps=200, learning_rate=5e-3, use_cpu=True, remove_unused_columns=False
    )
    rows = Dataset.from_dict({"id": range(200), "passages": stories(200)})
    trainer = Trainer(model, arguments, model.collator(tokenizer), train_dataset=rows)
    unseen = Dataset.from_dict({"passages": stories(40, seed=1)})
    before = trainer.evaluate(unseen)["eval_loss"]
    trainer.train()
    assert trainer.evaluate(unseen)["eval_loss"] < before / 2


def test_encoding_in_groups_and_blocks_changes_nothing(model, tokenizer, monkeypatch):
    batch = model.collator(tokenizer)([*stories(6), STORY * 8])
    whole = model(**batch).logits
    monkeypatch.setattr("modeling_bart_pointer.layers.CPU_GROUP_TOKENS", 70)
    monkeypatch.setattr("modeling_bart_pointer.layers.CPU_BLOCK_TOKENS", 9)
    torch.testing.assert_close(model(**batch).logits, whole, atol=1e-4, rtol=0)


def test_the_mixture_is_a_weighted_mean_of_its_heads_distributions(backbone):
    pointer = make_model(backbone, pointer_type="ensemble", head_combination="probabilities").pointer
    states, keys = torch.randn(1, 3, 32), torch.randn(1, 5, 32)
    among = torch.tensor([[[True, False, True, True, False]]])
    heads = zip(pointer.query(states).chunk(4, -1), keys[:, [0, 2, 3]].chunk(4, -1), strict=True)
    each = torch.stack([(q @ k.mT / 8**0.5).softmax(-1) for q, k in heads], dim=-1)
    shares = pointer.gate(states).softmax(-1)
    torch.testing.assert_close(pointer(states, keys, among).exp()[..., [0, 2, 3]], (each * shares[:, :, None]).sum(-1))
    assert not shares[0, 0].allclose(shares[0, 1])
    with pytest.raises(InputError, match="needs heads"):
        make_model(backbone, head_combination="probabilities")
