"""What the loop needs of a method in training: its examples, its loss, and what is saved at the end."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from modeling_bart_pointer import InputError, Ordering

from .. import int8
from ..extras import require
from .arguments import Arguments
from .frozen import quantize_frozen

DEFAULT_RANK = 16


class Trainee(ABC):
    model: Any
    rank: int = 0  # LoRA's, or 0 if all the weights learn

    @abstractmethod
    def example(self, passages: list[str], shuffle: list[int]) -> Any:
        """What is learnt from a document in its true order, when it is shown as `[passages[i] for i in shuffle]`."""

    @abstractmethod
    def tokens(self, example: Any) -> int:
        """What an example takes of a batch's budget."""

    @abstractmethod
    def loss(self, model: nn.Module, examples: Sequence[Any]) -> Tensor:
        """The examples' mean loss, from one call of `model`, which is `self.model` as Accelerate wrapped it."""

    @abstractmethod
    def order(self, documents: list[list[str]]) -> list[Ordering]:
        """The documents come in their true order, which the model must not be shown."""

    @abstractmethod
    def summed_loss(self, documents: list[list[str]]) -> float:
        """The loss on validation documents, in shuffles that never change."""

    @abstractmethod
    def save(self, folder: Path, notes: str, validation: list[list[str]]) -> None:
        """Write what `Orderer` loads. The model cannot train on afterwards."""

    def readable(self, passages: list[str]) -> list[str]:
        """As much of a validation document as the method can order."""
        return passages

    @property
    def default_rate(self) -> float:
        return 6e-4 if self.rank else 5e-5

    @property
    def parameters(self) -> dict[str, nn.Parameter]:
        """The weights that learn, under the names that the adapter format gives them."""
        named = self.model.named_parameters()
        return {name.replace(".default.", "."): weight for name, weight in named if weight.requires_grad}

    def copy_weights(self) -> dict[str, Tensor]:
        return {name: weight.detach().to("cpu", copy=True) for name, weight in self.parameters.items()}

    @torch.no_grad()
    def set_weights(self, tensors: dict[str, Tensor]) -> None:
        for name, weight in self.parameters.items():
            weight.copy_(tensors[name])

    def add_lora(self, backbone: nn.Module) -> None:
        """Freeze the backbone and give each of its linear layers LoRA matrices. The heads learn in full."""
        require("train", "peft")
        from peft import LoraConfig, inject_adapter_in_model

        layers = [name for name, layer in backbone.named_modules() if isinstance(layer, nn.Linear)]
        inject_adapter_in_model(LoraConfig(r=self.rank, lora_alpha=self.rank, target_modules=layers), backbone)

    def begin(self, args: Arguments) -> None:
        """The last step of setting up."""
        if args.mixed_precision == "int8":
            if not self.rank or not int8.is_available():
                raise InputError("int8 training needs LoRA and an x86 CPU with AVX2. Use --mixed_precision auto.")
            quantize_frozen(self.model)
        self.model.train()
