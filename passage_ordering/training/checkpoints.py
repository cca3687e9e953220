"""Training checkpoints: JSON and safetensors, written atomically. Accelerate's own are pickles."""

import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from modeling_bart_pointer import ModelError
from modeling_bart_pointer.loading import reading

from ..atomic import PARTIAL, new_folder, remove_folder

FORMAT_VERSION = 1
KEEP = 2


@dataclass
class Progress:
    """Where a run stands. With the tensors, it is all that the rest of the run depends on."""

    settings: dict[str, Any]  # those that must not change on resuming
    step: int = 0
    documents: int = 0
    tokens: int = 0
    seconds: float = 0.0
    loss: float | None = None  # a running mean
    drawn: list[list[int]] = field(default_factory=list)  # each process's `BatchStream.drawn`
    scaler: dict[str, Any] | None = None  # fp16's loss scale
    history: list[dict[str, Any]] = field(default_factory=list)  # each validation's step and figures
    best: int | None = None  # an index into `history`


@dataclass
class Checkpoint:
    progress: Progress
    weights: dict[str, Tensor]
    best_weights: dict[str, Tensor]
    optimizer: dict[int, dict[str, Tensor]]  # the "state" of its state dict

    def save(self, output_dir: Path) -> None:
        moments = {f"{index}.{key}": x for index, state in self.optimizer.items() for key, x in state.items()}
        with new_folder(output_dir / f"checkpoint-{self.progress.step}") as scratch:
            for name, tensors in (("weights", self.weights), ("best", self.best_weights), ("optimizer", moments)):
                save_file(tensors, scratch / f"{name}.safetensors")
            state = {"format_version": FORMAT_VERSION, **asdict(self.progress)}
            (scratch / "progress.json").write_text(json.dumps(state, indent=2), encoding="utf-8")
        for folder in find_checkpoints(output_dir)[:-KEEP]:
            remove_folder(folder)

    @classmethod
    def read(cls, folder: Path) -> "Checkpoint":
        progress = read_progress(folder)
        with reading(folder, "checkpoint"):
            weights, best, moments = (load_file(folder / f"{x}.safetensors") for x in ("weights", "best", "optimizer"))
        optimizer: dict[int, dict[str, Tensor]] = {}
        for name, tensor in moments.items():
            index, key = name.split(".")
            optimizer.setdefault(int(index), {})[key] = torch.clone(tensor)
        return cls(progress, weights, best, optimizer)


def read_progress(folder: Path) -> Progress:
    if not (folder / "progress.json").is_file():
        raise ModelError(
            f"'{folder}' is not a checkpoint. To train on from a finished model, use --model_name_or_path."
        )
    with reading(folder, "checkpoint"):
        state = json.loads((folder / "progress.json").read_text(encoding="utf-8"))
        if (version := state.pop("format_version")) > FORMAT_VERSION:
            raise ModelError(f"'{folder}' has format {version}, which is newer than this release. Upgrade it.")
        return Progress(**state)


def find_checkpoints(output_dir: Path) -> list[Path]:
    """Oldest first, by the step that each records."""
    folders = [path.parent for path in output_dir.glob("checkpoint-*/progress.json")]
    return sorted(folders, key=lambda folder: read_progress(folder).step)


def remove_leftovers(output_dir: Path) -> None:
    """Remove what a killed run was in the middle of writing."""
    for path in output_dir.glob(f"{PARTIAL}*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
