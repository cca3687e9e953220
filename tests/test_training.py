import json
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter
from types import SimpleNamespace

import pytest
import torch
from accelerate.state import AcceleratorState
from helpers import ROOT, STORY, python, stories, write_jsonl
from safetensors.torch import load_file

from modeling_bart_pointer import InputError, ModelError
from passage_ordering import Orderer, int8
from passage_ordering.training import checkpoints
from passage_ordering.training.arguments import parse_arguments
from passage_ordering.training.bart_trainee import BartTrainee
from passage_ordering.training.data import BatchStream, open_datasets
from passage_ordering.training.main import main


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize("lora_rank", [0, 8])
def test_it_learns_and_the_result_loads(run, tmp_path, lora_rank):
    results = run(lora_rank=lora_rank, max_train_steps=120, learning_rate=5e-3, eval_steps=60)
    assert results["eval_kendall_tau"] > 0.9
    assert (results["eval_samples"], results["num_processes"]) == (7, 1)
    assert json.loads((tmp_path / "out" / "all_results.json").read_text()) == results
    assert Orderer(tmp_path / "out").order(STORY[::-1]).passages == STORY
    assert not [path for path in (tmp_path / "out").rglob("*") if path.suffix in (".bin", ".pt", ".pkl")]


@pytest.mark.parametrize("decoder_input", ["passages", "tokens"])
def test_the_adapter_is_the_same_model_and_trains_on(run, tmp_path, backbone, decoder_input):
    run(decoder_input=decoder_input, pointer_type="ensemble", learning_rate=1e-2, lora_rank=4)
    score = Orderer(tmp_path / "out", precision="fp32").score(STORY)
    assert Orderer(tmp_path / "out" / "adapter", precision="fp32").score(STORY) == pytest.approx(score, rel=1e-2)
    for out, start, rank in (("a", "out", None), ("b", "out/adapter", None), ("c", "out/adapter", 0)):
        run(out, model_name_or_path=tmp_path / start, learning_rate=0, lora_rank=rank)
        assert Orderer(tmp_path / out, precision="fp32").score(STORY) == pytest.approx(score, rel=1e-2)
    assert json.loads((tmp_path / "b" / "adapter" / "adapter.json").read_text())["base"] == str(backbone)
    with pytest.raises(InputError, match="pointer_type ensemble, which cannot change"):
        run("d", model_name_or_path=tmp_path / "out", pointer_type="deep")


@pytest.mark.skipif(not int8.is_available(), reason="int8 needs an x86 processor with AVX2")
def test_a_simple_pointer_trains_on_as_a_mixture_in_int8(run, tmp_path):
    run("simple", lora_rank=8)
    mixture = {"pointer_type": "ensemble", "head_combination": "probabilities"}
    fast = {"mixed_precision": "int8", "lora_plus_ratio": 2, "short_run_probability": 0.2, "learning_rate": 5e-3}
    results = run(model_name_or_path=tmp_path / "simple" / "adapter", max_train_steps=100, **mixture, **fast)
    assert results["eval_kendall_tau"] > 0.9 and results["mixed_precision"] == "int8"
    whole, adapter = (Orderer(tmp_path / name).order(STORY[::-1]) for name in ("out", "out/adapter"))
    assert whole.passages == STORY and whole.confidence == pytest.approx(adapter.confidence, abs=0.01)
    config = json.loads((tmp_path / "out" / "config.json").read_text())
    assert config["head_combination"] == "probabilities" and config["confidence_weights"] != [1, 0]
    with pytest.raises(InputError, match="needs LoRA"):
        run("full", lora_rank=0, mixed_precision="int8")


def test_lora_plus_speeds_up_only_the_b_matrices(run, tmp_path):
    moved = []
    for out, ratio in (("plain", None), ("plus", 4)):
        run(out, lora_plus_ratio=ratio, max_train_steps=1)
        moved.append(load_file(tmp_path / out / "checkpoint-1" / "weights.safetensors"))
    torch.testing.assert_close(moved[1], {name: x * (4 if "lora_B" in name else 1) for name, x in moved[0].items()})


def test_an_adapter_refuses_a_base_that_has_changed(run, tmp_path):
    run("first", lora_rank=0)
    run("second", model_name_or_path=tmp_path / "first")
    shutil.rmtree(tmp_path / "first")
    run("first", lora_rank=0, seed=1)
    with pytest.raises(ModelError, match="no longer holds"):
        Orderer(tmp_path / "second" / "adapter")


def test_accumulation_equals_one_large_batch(run, tmp_path):
    common = {"max_batch_tokens": 10_000, "max_train_steps": 1, "lora_rank": 0}
    run("one", per_device_train_batch_size=6, **common)
    run("three", per_device_train_batch_size=2, gradient_accumulation_steps=3, **common)
    one, three = (load_file(tmp_path / out / "checkpoint-1" / "optimizer.safetensors") for out in ("one", "three"))
    torch.testing.assert_close(one, three, atol=1e-6, rtol=1e-3)


def test_early_stopping_keeps_the_best_weights(run, tmp_path):
    settings = {"metric_for_best_model": "loss", "lr_scheduler_type": "constant", "warmup_ratio": 0, "lora_rank": 0}
    results = run(max_train_steps=300, eval_steps=1, early_stopping_patience=2, learning_rate=0.02, **settings)
    assert results["train_steps"] == results["best_step"] + 2 < 300
    assert results["eval_loss"] == min(entry["eval_loss"] for entry in results["history"])
    run("best", max_train_steps=results["best_step"], learning_rate=0.02, eval_steps=1000, **settings)
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "best"), atol=0, rtol=0)


def test_epochs_and_minutes_end_a_run(run):
    assert run("a", max_train_steps=None, num_train_epochs=2, per_device_train_batch_size=3)["train_documents"] == 120
    assert run("b", max_train_steps=1000, max_train_minutes=1e-8)["train_steps"] == 1


def test_bf16_and_trackers(run, monkeypatch):
    logged = []
    monkeypatch.setattr("accelerate.Accelerator.log", lambda self, values, step: logged.append((step, *values)))
    assert run(mixed_precision="bf16", logging_steps=3)["mixed_precision"] == "bf16"
    assert logged == [(3, "train_loss", "learning_rate"), (4, "eval_kendall_tau", "eval_pmr")]


def test_a_mixture_with_a_column_and_no_validation_split(run, tmp_path):
    for name in "ab":
        write_jsonl(tmp_path / name / "train.jsonl", [{"lines": story} for story in stories(40)])
        (tmp_path / name / "test.jsonl").write_text("It would be an error to open this.")
    results = run(data_root=tmp_path, dataset=["a", "b"], column="lines")
    assert {name: figures["samples"] for name, figures in results["eval_by_dataset"].items()} == {"a": 2, "b": 2}


def test_the_stream_keeps_its_budget_its_weights_and_each_process_apart(flags, tokenizer, tmp_path):
    for name, size in (("a", 20), ("b", 400)):
        write_jsonl(tmp_path / name / "train.jsonl", [[f"{name}{n}", "x", "y", "z"] for n in range(size)])
        write_jsonl(tmp_path / name / "validation.jsonl", [STORY])
    args = parse_arguments(flags(data_root=tmp_path, dataset=["a", "b"], dataset_weights=[3, 1]))
    seen = []
    for rank in range(2):
        stream = BatchStream(open_datasets(args)[0], args, BartTrainee(args), rank, 2)
        for _ in range(20):
            batch = stream.next_batch()
            assert 170 < sum(len(example.layout.input_ids) for example in batch) <= 200
            for example in batch:
                pairs = zip(example.layout.input_ids, example.layout.passage_ids, strict=True)
                first = tokenizer.decode([t for t, p in pairs if p == example.label[0]], skip_special_tokens=True)
                seen.append((first.strip(), tuple(example.label)))
    counts = Counter(name for name, _ in seen)
    assert sum(name[0] == "a" for name, _ in seen) / len(seen) == pytest.approx(0.75, abs=0.07)
    assert {count for name, count in counts.items() if name[0] == "b"} == {1}
    assert len({label for name, label in seen if name == "a0"}) > 3


def test_word_dropout_leaves_out_its_share_and_empties_no_passage(flags, tmp_path):
    words = [f"w{n}" for n in range(40)]
    write_jsonl(tmp_path / "a" / "train.jsonl", [[" ".join(words), "alone"]] * 9)
    args = parse_arguments(flags(dataset=tmp_path / "a", word_dropout=0.3, max_batch_tokens=400))
    trainee = SimpleNamespace(example=lambda passages, shuffle: passages, tokens=lambda example: 1)
    batch, again = (BatchStream(open_datasets(args)[0], args, trainee, 0, 1).next_batch() for _ in range(2))
    assert batch == again
    assert {short for _, short in batch} == {"alone"}
    kept = [long.split() for long, _ in batch]
    assert all(own == [word for word in words if word in own] for own in kept)
    assert sum(map(len, kept)) / len(kept) == pytest.approx(28, abs=1.5)
    assert words in kept


@pytest.mark.slow
def test_adapters_are_averaged_if_they_are_alike(run, tmp_path):
    run("a")
    run("b", model_name_or_path=tmp_path / "a" / "adapter", learning_rate=0.05)
    run("other", lora_rank=2)
    a, b, other = (tmp_path / name / "adapter" for name in ("a", "b", "other"))
    script = [sys.executable, ROOT / "scripts" / "average_adapters.py", "--output", tmp_path / "mean"]

    refused = subprocess.run([*script, a, other], capture_output=True, text=True, check=False)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "differ in backbone, rank or heads" in refused.stderr

    subprocess.run([*script, a, b], check=True)
    first, second, mean = (load_file(folder / "adapter.safetensors") for folder in (a, b, tmp_path / "mean"))
    torch.testing.assert_close(mean, {name: (first[name] + second[name]) / 2 for name in first})
    assert sorted(Orderer(tmp_path / "mean").order(STORY).passages) == sorted(STORY)


def test_a_failed_checkpoint_leaves_the_last_one_whole(run, tmp_path, monkeypatch):
    def fill_the_disk(tensors, path, save=checkpoints.save_file):
        if "checkpoint-4" in str(path) and "optimizer" in path.name:
            raise OSError("No space left on device")
        save(tensors, path)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(checkpoints, "save_file", fill_the_disk)
        run(checkpointing_steps=2)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["checkpoint-2"]
    with pytest.raises(InputError, match="seed 0, and this one has 1"):
        run(seed=1)
    assert run()["train_steps"] == 4


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(run, flags, tmp_path):
    settings = {"max_train_steps": 60, "checkpointing_steps": 3, "eval_steps": 7, "dropout": 0.1}
    process = subprocess.Popen([sys.executable, ROOT / "train.py", *flags(**settings)], stderr=subprocess.DEVNULL)
    while process.poll() is None and not any((tmp_path / "out").glob("checkpoint-1?")):
        time.sleep(0.005)
    process.kill()
    process.wait()
    assert 9 < checkpoints.read_progress(checkpoints.find_checkpoints(tmp_path / "out")[-1]).step < 60
    assert run(**settings)["history"] == run("unbroken", **settings)["history"]
    for name in ("model.safetensors", "checkpoint-60/weights.safetensors"):
        torch.testing.assert_close(*(load_file(tmp_path / out / name) for out in ("out", "unbroken")), atol=0, rtol=0)


EACH_PROCESS = """
import os, sys
from safetensors.torch import save_file
from passage_ordering.training.loop import Run
from passage_ordering.training.main import main

def train(run, plain=Run.train):
    figures = plain(run)
    save_file(run.trainee.copy_weights(), f"rank{os.environ['RANK']}.safetensors")
    return figures

Run.train = train
main()
"""


@pytest.mark.slow
def test_two_processes_train_as_one(run, flags, tmp_path):
    (tmp_path / "script.py").write_text(EACH_PROCESS)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1"
    settings = {"per_device_train_batch_size": 2, "gradient_accumulation_steps": 2, "metric_for_best_model": "loss"}
    env = {"ACCELERATE_USE_CPU": "true", "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
    python(*launch.split(), "--main_process_port", port, "script.py", *flags(**settings), env=env, cwd=tmp_path)

    first, second = (load_file(tmp_path / f"rank{rank}.safetensors") for rank in range(2))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    results = json.loads((tmp_path / "out" / "all_results.json").read_text())
    assert (results["num_processes"], results["eval_samples"], results["train_documents"]) == (2, 7, 32)
    alone = run("alone", model_name_or_path=tmp_path / "out", learning_rate=0, **settings)
    for key in ("eval_kendall_tau", "eval_loss"):
        assert alone[key] == pytest.approx(results[key], abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dataset": "./nowhere"}, "There is no dataset"),
        ({"dataset": None}, "--dataset is missing"),
        ({"column": "body"}, "train.jsonl, line 1: there is no 'body' field"),
        ({"max_train_steps": 0}, "1 or more"),
        ({"dataset_weights": [1, 2]}, "one a dataset"),
        ({"teacher": "./nowhere"}, "There is no model"),
        ({"teacher": "lsa"}, "cannot teach"),
        ({"teacher_weights": 0.5}, "needs a teacher"),
        ({"teacher": "large", "teacher_weights": [1, 1]}, "one a dataset"),
        ({"teacher": "large", "decoder_input": "tokens"}, "--teacher needs a model with"),
        ({"frozen_layers": "encoder", "decoder_input": "tokens"}, "--frozen_layers needs a model with"),
        ({"decoder_layers": 0, "decoder_input": "tokens"}, "needs a decoder"),
        ({"pointer_type": "wide"}, "invalid choice"),
        ({"report_to": "diary"}, "not installed"),
        ({"model_name_or_path": "./nowhere"}, "There is no model"),
        ({"resume_from_checkpoint": "./nowhere"}, "not a checkpoint"),
    ],
)
def test_bad_flags_end_with_a_message_and_write_nothing(flags, tmp_path, settings, message):
    AcceleratorState._reset_state(reset_partial_state=True)
    with pytest.raises(SystemExit, match=message):
        main(flags(**settings))
    assert not (tmp_path / "out").exists()


def test_a_finished_model_is_not_overwritten(run, saved, tmp_path):
    shutil.copytree(saved, tmp_path / "out")
    with pytest.raises(InputError, match="would replace"):
        run()


def test_flags_override_files_which_override_what_they_extend(tmp_path):
    (tmp_path / "a.yaml").write_text("dataset: x\nseed: 1\ndropout: 0.2\nlearning_rate: 1e-5\nmixed_precision: no")
    (tmp_path / "b.yaml").write_text("extends: a.yaml\nseed: 2\ndropout: 0.3")
    args = parse_arguments([str(tmp_path / "b.yaml"), "--output_dir", "out", "--seed", "3"])
    assert (args.dataset, args.learning_rate, args.dropout, args.seed) == (["x"], 1e-5, 0.3, 3)
    (tmp_path / "b.yaml").write_text("learning_rat: 1")
    with pytest.raises(InputError, match="Use 'learning_rate'"):
        parse_arguments(["--config", str(tmp_path / "b.yaml")])


@pytest.mark.parametrize(
    ("dataset", "epochs"), [("arxiv", 4), ("vist", 6), ("rocstories", 4), ("wikipedia", 3), ("cnn_dailymail", 4)]
)
def test_the_papers_set_up(dataset, epochs):
    args = parse_arguments([str(ROOT / "configs" / "paper" / f"{dataset}.yaml"), "--output_dir", "out"])
    assert (args.decoder_input, args.lora_rank, args.learning_rate, args.dropout) == ("tokens", 0, 1e-5, 0.1)
    assert (args.dataset, args.num_train_epochs) == ([dataset], epochs)
    assert args.per_device_train_batch_size * args.gradient_accumulation_steps == 32


@pytest.mark.slow
def test_one_command_trains_tests_and_prints_the_papers_table(backbone, corpus, tmp_path):
    shutil.copytree(corpus, tmp_path / "data" / "vist")
    words = [ROOT / "benchmarks" / "paper.py", "--datasets", "vist", "--pointers", "deep"]
    words += ["--config", ROOT / "configs" / "small_budget.yaml", "--max_train_steps", 2]
    table = python(*words, "--model_name_or_path", backbone, cwd=tmp_path).stdout.splitlines()
    assert len(table) == 3
    assert table[2].startswith("| vist | tokens, deep | 32 |")
    assert table[2].endswith("| 0.484 / 0.102 |")
