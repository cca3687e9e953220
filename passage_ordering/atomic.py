"""Writes that leave either the whole result or nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from modeling_bart_pointer.errors import InputError

PARTIAL = ".partial-"


def _beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f"{PARTIAL}{path.name}-{uuid.uuid4().hex[:8]}")


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def check_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"'{folder}' exists already and is not an empty folder. Choose another, or remove it.")


def remove_folder(folder: Path) -> None:
    """Rename first, so that a kill never leaves half a folder under the real name."""
    shutil.rmtree(folder.rename(_beside(folder)))


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A scratch folder that takes `folder`'s place, and replaces what is there, if the block succeeds."""
    folder = folder.resolve()
    if folder == Path.cwd() or folder.is_mount():
        raise InputError(
            f"'{folder}' is the current folder or a mount point, so it cannot be replaced. Name one in it."
        )
    scratch = _beside(folder)
    scratch.mkdir()
    try:
        yield scratch
        for path in scratch.rglob("*"):
            if path.is_file():
                _flush(path)
        old = folder.rename(_beside(folder)) if folder.exists() else None
        scratch.rename(folder)
        if old:
            shutil.rmtree(old)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A scratch path that takes `path`'s place if the block succeeds."""
    if path.is_dir():
        raise InputError(f"'{path}' is a folder. Give the name of a file to write.")
    scratch = _beside(path)
    try:
        yield scratch
        _flush(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
