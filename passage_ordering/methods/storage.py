"""A method's folder: `method.json`, and `method.safetensors` if it has weights."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from modeling_bart_pointer.errors import ModelError

FORMAT_VERSION = 1
SETTINGS, WEIGHTS = "method.json", "method.safetensors"

Arrays = dict[str, np.ndarray]


@dataclass
class Stored:
    """What fitting a method gives."""

    settings: dict[str, Any]
    arrays: Arrays = field(default_factory=dict)


def write_method(folder: Path, method: str, settings: Mapping[str, Any], arrays: Arrays | None = None) -> None:
    """Write into a folder that exists. The settings record a digest of the weights, which ties the two together."""
    header: dict[str, Any] = {"format_version": FORMAT_VERSION, "method": method}
    if arrays:
        (folder / WEIGHTS).write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))
        header["weights_sha256"] = _digest(folder / WEIGHTS)
    (folder / SETTINGS).write_text(json.dumps({**header, **settings}, indent=2) + "\n", encoding="utf-8")


def read_settings(folder: Path) -> dict[str, Any]:
    settings = json.loads((folder / SETTINGS).read_bytes())
    if (version := settings["format_version"]) > FORMAT_VERSION:
        raise ModelError(
            f"The method in '{folder}' has format {version}, and this release reads formats up to {FORMAT_VERSION}. "
            "Upgrade passage-ordering."
        )
    return settings


def read_arrays(folder: Path, settings: Mapping[str, Any]) -> Arrays:
    if _digest(folder / WEIGHTS) != settings["weights_sha256"]:
        raise ValueError(f"{WEIGHTS} is not the file that {SETTINGS} was written with")
    return load_file(folder / WEIGHTS)


def check_shape(name: str, array: np.ndarray, *shape: int) -> None:
    if array.shape != shape:
        raise ValueError(f"`{name}` has the shape {array.shape}, and the settings call for {shape}")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
