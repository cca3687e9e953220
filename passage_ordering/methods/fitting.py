"""Fits a method on documents in their true order, and writes its folder."""

from collections.abc import Sequence
from inspect import signature
from pathlib import Path
from typing import Any

from modeling_bart_pointer.document import Document
from modeling_bart_pointer.errors import InputError

from ..atomic import new_folder
from .registry import MODULES, READY, TRAINED, how_to_make, module_of
from .storage import write_method


def check_method(name: str, switches: Sequence[str] = ()) -> None:
    if name in TRAINED:
        raise InputError(f"{name} is a neural network, which train.py trains. Run: {how_to_make(name)}")
    if name not in MODULES:
        fitted = ", ".join(other for other in MODULES if other not in TRAINED)
        raise InputError(f"There is no method {name!r}. Use one of: {fitted}.")
    taken = _switches_of(name)
    if wrong := [switch for switch in switches if switch not in (*taken, "seed")]:
        raise InputError(f"{name} has no switch {_flags(wrong)}. Its switches are: {_flags(taken) or 'none'}.")


def _switches_of(name: str) -> list[str]:
    return list(signature(module_of(name).fit).parameters)[1:]


def _flags(switches: Sequence[str]) -> str:
    return ", ".join("--" + switch.replace("_", "-") for switch in switches)


def fit_method(name: str, documents: Sequence[Document], folder: Path, **switches: Any) -> dict[str, Any]:
    """Returns the stored settings. A document without two different passages teaches nothing, and is skipped."""
    check_method(name, list(switches))
    switches = {key: value for key, value in switches.items() if key in _switches_of(name)}  # some draw no numbers
    usable = [document for document in documents if len(set(document.texts)) > 1]
    if not usable and name not in READY:
        raise InputError(f"{name} needs documents of two or more different passages, and there are none.")
    with new_folder(folder) as scratch:
        stored = module_of(name).fit(usable, **switches)
        settings = {"documents": len(usable), **stored.settings}
        write_method(scratch, name, settings, stored.arrays)
    return settings
