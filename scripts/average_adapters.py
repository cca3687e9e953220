"""Write the mean of several adapters' weights as a new adapter. They must come from one line of training."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from modeling_bart_pointer import InputError, PassageOrderingError
from passage_ordering.adapter import Adapter
from passage_ordering.atomic import check_vacant, new_folder


def design(adapter: Adapter) -> tuple[Any, ...]:
    return adapter.base_digest, {name: tensor.shape for name, tensor in adapter.tensors.items()}


def average(folders: list[Path], output: Path) -> None:
    """The settings, with the calibration, are the last adapter's."""
    check_vacant(output)
    adapters = [Adapter.read(folder) for folder in folders]
    last = adapters[-1]
    for folder, adapter in zip(folders, adapters, strict=True):
        if design(adapter) != design(last):
            raise InputError(
                f"'{folder}' and '{folders[-1]}' differ in backbone, rank or heads. Give adapters of which one was "
                "trained on from the other."
            )
    tensors = {name: torch.stack([adapter.tensors[name] for adapter in adapters]).mean(0) for name in last.tensors}
    with new_folder(output) as scratch:
        replace(last, tensors=tensors).save(scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapters", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, required=True, help="a new folder")
    args = parser.parse_args()
    try:
        average(args.adapters, args.output)
    except PassageOrderingError as error:
        sys.exit(f"Error: {error}")
