"""Finds and loads a model for ordering: the default, an adapter, a folder or a Hub name."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import torch

from modeling_bart_pointer import BartForPassageOrdering, ModelError
from modeling_bart_pointer.card import write_card
from modeling_bart_pointer.loading import quietly, read_tokenizer

from .adapter import Adapter, is_adapter
from .atomic import new_folder
from .locations import locate

NOTES = "notes.md"

T = TypeVar("T")


def _cache_first(load: Callable[..., T]) -> T:
    """An adapter fits one state of its base, so there is no update to ask the Hub for."""
    with suppress(ModelError):
        return load(local_files_only=True)
    return load()


def load_model(name: str | os.PathLike[str] | None) -> tuple[BartForPassageOrdering, Any]:
    """The model, in fp32 on the CPU, and its tokenizer. No code from the checkpoint is run."""
    name = locate(name)
    if not is_adapter(name):
        return BartForPassageOrdering.from_pretrained(name, dtype=torch.float32), read_tokenizer(name)
    adapter = Adapter.read(Path(name))
    model, tokenizer = _cache_first(lambda **hub: (adapter.load_base(**hub), read_tokenizer(adapter.base, **hub)))
    return adapter.merge_into(model), tokenizer


def save_model(model: BartForPassageOrdering, tokenizer: Any, folder: Path, notes: str | None = None) -> None:
    """Write a Hub-ready model into `folder`; `notes` end its card."""
    with quietly():
        tokenizer.save_pretrained(folder)
        model.save_pretrained(folder)
    write_card(folder, model.config, notes)


def export_model(folder: Path, name: str | None = None) -> None:
    """Write a model, the default unless named, as a self-contained folder."""
    model, tokenizer = load_model(name)
    notes = Path(locate(name), NOTES)
    with new_folder(folder) as scratch:
        save_model(model, tokenizer, scratch, notes.read_text(encoding="utf-8") if notes.is_file() else None)
