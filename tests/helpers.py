"""Tiny models and text written for the tests."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import BartConfig, BartModel, RobertaTokenizer

from modeling_bart_pointer import BartForPassageOrdering

ROOT = Path(__file__).parent.parent
NAMES = ["Ada", "Bo", "Cyrus", "Dara", "Emil", "Fen"]
THINGS = ["kite", "lamp", "boat", "drum", "red chair"]
STEPS = [
    "First {name} wanted a {thing}.",
    "Next {name} saved up for the {thing}, week after week.",
    "Then {name} bought it.",
    "Later the {thing} broke.",
    "Finally {name} mended the {thing} and was glad.",
]
STORY = [step.format(name="Ada", thing="kite") for step in STEPS]


def stories(count, seed=0):
    """Stories of 2 to 5 sentences whose first words give the order away."""
    rng = random.Random(seed)
    made = []
    for _ in range(count):
        words = {"name": rng.choice(NAMES), "thing": rng.choice(THINGS)}
        made.append([STEPS[i].format(**words) for i in sorted(rng.sample(range(5), rng.randint(2, 5)))])
    return made


def make_backbone(folder, width=32, positions=128):
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    bpe = ByteLevelBPETokenizer()
    text = [" " + step.format(name=name, thing=thing) for step in STEPS for name in NAMES for thing in THINGS]
    bpe.train_from_iterator(text, vocab_size=400, special_tokens=special, show_progress=False)
    learned = json.loads(bpe.to_str())["model"]
    tokenizer = RobertaTokenizer(vocab=learned["vocab"], merges=[tuple(pair) for pair in learned["merges"]])
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = BartConfig(
        vocab_size=len(tokenizer),
        d_model=width,
        encoder_layers=2,
        decoder_layers=3,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
        encoder_ffn_dim=width,
        decoder_ffn_dim=width,
        max_position_embeddings=positions,
        init_std=0.2,  # wide enough that an untrained model has clear preferences
    )
    BartModel(config).save_pretrained(folder)
    return folder


def make_model(backbone, **config):
    torch.manual_seed(1)
    return BartForPassageOrdering.from_backbone(backbone, **config)


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def python(*words, env=None, check=True, **options):
    """Runs another Python, and shows its messages if it fails."""
    env = {**os.environ, "OMP_NUM_THREADS": "1", **{key: str(value) for key, value in (env or {}).items()}}
    done = subprocess.run(
        [sys.executable, *map(str, words)], env=env, capture_output=True, encoding="utf-8", timeout=400, **options
    )
    assert not (check and done.returncode), done.stderr
    return done
