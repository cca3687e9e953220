"""Keeps compiled models on disk, so that a second run imports no transformers and converts no weights.

An entry is named by a hash of the files that it was made from. It can be deleted at any time.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from . import __version__
from .atomic import new_file
from .engine import Compiled

LAYOUT = 1  # raise it when `compile_model` changes
KEEP = 4
LEAST_BYTES = 2**24  # smaller models are not worth a place
SOURCES = ("*.safetensors", "*.json", "merges.txt")


def cache_folder() -> Path:
    """Where huggingface_hub keeps other libraries' files, found without importing it."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.path.expanduser(os.environ.get("HF_ASSETS_CACHE") or Path(home, "assets")), "passage-ordering")


def entry_for(folder: Path, variant: str) -> Path | None:
    """None for a model that is not a readable folder here. An adapter's base on the Hub is pinned by its digest."""
    digest = hashlib.sha256(f"{LAYOUT} {__version__} {variant}".encode())
    try:
        folders = [folder]
        if (folder / "adapter.json").is_file():
            folders.append(Path(json.loads((folder / "adapter.json").read_bytes())["base"]))
        paths = [path for own in folders for name in SOURCES for path in sorted(own.glob(name))]
        for path in paths:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    except (OSError, ValueError, KeyError, TypeError):  # loading it will say what is wrong
        return None
    return cache_folder() / f"{digest.hexdigest()[:32]}.safetensors" if paths else None


def read_entry(entry: Path) -> Compiled | None:
    """The tensors are mapped, not read: most rows of the word table are never touched."""
    try:
        with safe_open(entry, "pt") as file:
            config = json.loads(file.metadata()["config"])
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
        tokenizer = tensors.pop("tokenizer").numpy().tobytes().decode()
    except (OSError, SafetensorError, ValueError, KeyError, TypeError):
        return None
    with suppress(OSError):
        os.utime(entry)
    return Compiled(config, tensors, tokenizer)


def write_entry(entry: Path, compiled: Compiled) -> None:
    """Add it, and drop those least recently used. A full or read-only disk costs only speed."""
    if sum(tensor.nbytes for tensor in compiled.tensors.values()) < LEAST_BYTES:
        return
    tokenizer = torch.frombuffer(bytearray(compiled.tokenizer.encode()), dtype=torch.uint8)
    with suppress(OSError, SafetensorError):
        with new_file(entry) as scratch:
            save_file({**compiled.tensors, "tokenizer": tokenizer}, scratch, {"config": json.dumps(compiled.config)})
        for old in sorted(entry.parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-KEEP]:
            old.unlink()
