"""The flags of `train.py`. A YAML file can set any of them, and flags override the file."""

import argparse
import difflib
import math
import types
import typing
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from modeling_bart_pointer.errors import InputError, first_line

from ..extras import require

# The flags that are keys of the model's config. Left out, they keep the starting model's values.
ARCHITECTURE = ("pointer_type", "head_combination", "decoder_input", "decoder_layers")
READING = ("max_passage_tokens", "min_passage_tokens", "beam_size", "pairwise_weight", "min_common_words")
MODEL_KEYS = (*ARCHITECTURE, *READING)

# What each method starts from, and the flags that mean nothing to it.
BACKBONES = {"bart-pointer": "facebook/bart-base", "lstm-attention": "", "b-tsort": "google-bert/bert-base-uncased"}
BART_ONLY = (*(key for key in MODEL_KEYS if key not in ("max_passage_tokens", "beam_size")), "frozen_layers", "teacher")
UNUSED = {"lstm-attention": (*BART_ONLY, "lora_rank", "lora_plus_ratio"), "b-tsort": BART_ONLY}
TEACHER_WEIGHT = 0.8


def flag(
    default: Any, text: str, *, choices: Sequence[str] | None = None, least: float = 1, most: float = math.inf
) -> Any:
    return field(default=default, metadata={"help": text, "choices": choices, "range": (least, most)})


@dataclass(kw_only=True)
class Arguments:
    method: str | None = flag(None, "default: bart-pointer; the others are baselines", choices=tuple(BACKBONES))
    model_name_or_path: str = flag(
        None, "a backbone, a model, an adapter, 'default' or 'large'; default: facebook/bart-base, or b-tsort's BERT"
    )
    dataset: list[str] = flag(None, "one or more: a folder, a JSON Lines file, or a Hub name (NAME or NAME:CONFIG)")
    output_dir: str = flag(None, "where the model, its checkpoints and all_results.json go")

    data_root: str | None = flag(None, "the folder that the names in --dataset are inside")
    dataset_weights: list[float] | None = flag(None, "each dataset's share of the documents; default: by size", least=0)
    column: str | None = flag(None, "the column of passages in true order; default: passages, or sentences")
    max_train_passages: int | None = flag(None, "train on a random run of at most this many passages", least=2)
    max_train_passage_tokens: int | None = flag(None, "train on at most this many tokens of a passage")
    short_run_probability: float | None = flag(None, "the share of documents cut to a random run", least=0, most=1)
    lowercase_probability: float = flag(0.0, "the share of training documents to lower-case", least=0, most=1)
    word_dropout: float | None = flag(None, "the mean share of a training document's words left out", least=0, most=0.5)

    pointer_type: str | None = flag(None, "default: simple", choices=("simple", "deep", "ensemble"))
    head_combination: str | None = flag(None, "an ensemble's; default: logits", choices=("logits", "probabilities"))
    decoder_input: str | None = flag(None, "default: passages", choices=("passages", "tokens"))
    decoder_layers: int | None = flag(None, "default: 2 for passages, all for tokens", least=0)
    max_passage_tokens: int | None = flag(None, "the most that the model reads of a passage")
    min_passage_tokens: int | None = flag(None, "the least that it cuts a passage to, to fit one window")
    beam_size: int | None = flag(None, "the search's width, for validation and as the model's default")
    pairwise_weight: float | None = flag(None, "the pairwise head's weight in the search", least=0)
    min_common_words: float | None = flag(None, "below this share, confidence fades to chance", least=0, most=1)
    lora_rank: int | None = flag(None, "0 trains all the weights; default: 16, or a starting adapter's", least=0)
    dropout: float = flag(0.0, "the network's dropout; the pointer has none", least=0, most=0.9)
    frozen_layers: str | None = flag(None, "encoder: it does not learn, and reads a text once", choices=("encoder",))
    teacher: str | None = flag(None, "a finished model, such as 'large', whose probabilities are learnt too")
    teacher_weights: list[float] | None = flag(
        None, "the teacher's share of the target, for all datasets or for each; default: 0.8", least=0, most=1
    )

    max_train_steps: int | None = flag(None, "stop after this many optimiser steps")
    num_train_epochs: float | None = flag(None, "stop after this many passes; 3 if no limit is given", least=1e-9)
    max_train_minutes: float | None = flag(None, "stop after this much training time", least=1e-9)
    max_batch_tokens: int = flag(1100, "the token budget of a batch, in each process")
    per_device_train_batch_size: int | None = flag(None, "the most documents in a batch")
    gradient_accumulation_steps: int = flag(1, "batches in an optimiser step")
    learning_rate: float | None = flag(None, "default: 6e-4 with LoRA, 5e-5 without, 2e-3 for the LSTM", least=0)
    lora_plus_ratio: float | None = flag(None, "LoRA's B matrices learn this many times as fast (LoRA+)", least=1e-9)
    lr_scheduler_type: str = flag("linear", "the rate after warm-up", choices=("linear", "constant"))
    warmup_ratio: float = flag(0.05, "the share of the run over which the rate rises", least=0, most=0.99)
    weight_decay: float = flag(0.01, "AdamW's, on matrices", least=0)
    max_grad_norm: float = flag(1.0, "clip gradients to this norm; 0 does not clip", least=0)
    mixed_precision: str = flag(
        "auto", "auto: 16 bits where they gain; int8: LoRA on a CPU", choices=("auto", "no", "bf16", "fp16", "int8")
    )
    num_threads: int | None = flag(None, "a process's threads on a CPU; default: its share of the cores")
    seed: int = flag(0, "for new weights, the data's order, shuffles and dropout", least=0, most=2**32 - 1)

    eval_steps: int | None = flag(None, "validate this often, and at the end; default: every epoch")
    max_eval_samples: int | None = flag(None, "validate on at most this many documents of each dataset")
    metric_for_best_model: str = flag(
        "kendall_tau", "picks the weights to keep", choices=("kendall_tau", "pmr", "loss")
    )
    early_stopping_patience: int | None = flag(None, "stop after this many validations with no gain")
    checkpointing_steps: int = flag(200, "write a checkpoint this often")
    resume_from_checkpoint: str | None = flag(None, "a checkpoint's folder; default: the latest in --output_dir")
    logging_steps: int = flag(10, "log to the trackers this often")
    report_to: list[str] | None = flag(None, "Accelerate's trackers, such as tensorboard or wandb")

    def __post_init__(self) -> None:
        for name in ("dataset", "output_dir"):
            if not getattr(self, name):
                raise InputError(f"--{name} is missing. For example: train.py --dataset DIR --output_dir OUT")
        for spec in fields(self):
            value, (least, most) = getattr(self, spec.name), spec.metadata["range"]
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, int | float) and not (least <= item <= most and math.isfinite(item)):
                    bounds = f"of {least:g} or more" if most == math.inf else f"from {least:g} to {most:.10g}"
                    raise InputError(f"--{spec.name} is {item}. Use a number {bounds}.")
        if self.model_name_or_path is None:
            self.model_name_or_path = BACKBONES[self.method or "bart-pointer"]
        if self.method == "bart-pointer":
            self.method = None  # as checkpoints record it
        for name in UNUSED.get(self.method or "", ()):
            if getattr(self, name):
                raise InputError(f"--{name} does not apply to {self.method}. Leave it out.")
        weights = self.dataset_weights
        if weights is not None and (len(weights) != len(self.dataset) or not sum(weights)):
            raise InputError(f"--dataset_weights needs {len(self.dataset)} numbers, one a dataset, and not all 0.")
        if self.teacher_weights and not self.teacher:
            raise InputError("--teacher_weights needs a teacher. Add --teacher large, or leave it out.")
        if self.teacher_weights and len(self.teacher_weights) not in (1, len(self.dataset)):
            raise InputError(f"--teacher_weights needs one number, or {len(self.dataset)}: one a dataset.")
        if not (self.max_train_steps or self.num_train_epochs or self.max_train_minutes):
            self.num_train_epochs = 3

    @property
    def datasets(self) -> list[str]:
        return [str(Path(self.data_root, name)) if self.data_root else name for name in self.dataset]

    def teacher_weight(self, dataset: int) -> float:
        weights = self.teacher_weights or [TEACHER_WEIGHT]
        return weights[dataset % len(weights)]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> typing.NoReturn:
        raise InputError(f"{message}. See train.py --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "train.py", description="Train a passage orderer.", argument_default=argparse.SUPPRESS, allow_abbrev=False
    )
    parser.add_argument("config_files", nargs="*", help="YAML files that set any of the flags; a later one wins")
    parser.add_argument("--config", action="append", help="the same, as a flag")
    for spec in fields(Arguments):
        kind: Any = typing.get_args(spec.type)[0] if isinstance(spec.type, types.UnionType) else spec.type
        many = typing.get_origin(kind) is list
        parser.add_argument(
            f"--{spec.name}",
            type=typing.get_args(kind)[0] if many else kind,
            nargs="+" if many else None,
            choices=spec.metadata["choices"],
            help=spec.metadata["help"] + ("" if spec.default is None else f" (default: {spec.default})"),
        )
    return parser


def _read_file(path: str, depth: int = 0) -> dict[str, Any]:
    """The file's settings, over those of the file that it `extends`. They get the same checks as flags."""
    require("train", "yaml")
    import yaml

    try:
        settings = yaml.safe_load(Path(path).read_bytes())
    except (OSError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"Cannot read the config '{path}': {' '.join(str(error).split())}") from error
    if not isinstance(settings, dict):
        raise InputError(f"'{path}' must hold lines of the form `flag: value`. See configs/ for examples.")
    inherited = {}
    if parent := settings.pop("extends", None):
        if depth > 10:
            raise InputError(f"'{path}' extends itself, directly or through other files. Remove an `extends`.")
        inherited = _read_file(str(Path(path).parent / str(parent)), depth + 1)
    names = [spec.name for spec in fields(Arguments)]
    words = []
    for key, value in settings.items():
        if key not in names:
            close = difflib.get_close_matches(str(key), names, n=1)
            raise InputError(f"{path}: {key!r} is not a setting. " + (f"Use {close[0]!r}." if close else "See --help."))
        if value is None:
            inherited.pop(key, None)
        else:
            value = "no" if value is False else value  # YAML reads a bare `no` as false
            words += [f"--{key}", *map(str, value)] if isinstance(value, list) else [f"--{key}={value}"]
    try:
        return {**inherited, **vars(_parser().parse_args(words))}
    except InputError as error:
        raise InputError(f"{path}: {first_line(error)}.") from None


def parse_arguments(argv: Sequence[str] | None = None) -> Arguments:
    given = vars(_parser().parse_args(argv))
    paths = [*given.pop("config_files", []), *given.pop("config", [])]
    settings = {key: value for path in paths for key, value in _read_file(path).items()}
    if "dataset" in given:  # the file's weights are for the file's datasets
        settings.pop("dataset_weights", None)
        if len(settings.get("teacher_weights", ())) > 1:
            del settings["teacher_weights"]
    return Arguments(**{**settings, **given})
