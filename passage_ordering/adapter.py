"""The adapter format: LoRA matrices and heads, without the backbone. The default model is one.

A folder holds `adapter.json` and `adapter.safetensors`. The names differ from PEFT's on purpose:
transformers would take that folder for a PEFT model, and load it without the heads.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from modeling_bart_pointer import BartForPassageOrdering, ModelError
from modeling_bart_pointer.loading import read_config, reading

FORMAT_VERSION = 2
SETTINGS, WEIGHTS = "adapter.json", "adapter.safetensors"
DOWN, UP = ".lora_A.weight", ".lora_B.weight"


@dataclass
class Adapter:
    """A layer's weight is the base's plus `lora_B @ lora_A`; other tensors replace the base's."""

    base: str  # a BART backbone or a finished orderer: a Hub name or a folder
    base_digest: str
    config: dict[str, Any]
    rank: int
    tensors: dict[str, Tensor]

    def save(self, folder: Path) -> None:
        settings = {key: value for key, value in vars(self).items() if key != "tensors"}
        (folder / SETTINGS).write_text(json.dumps({"format_version": FORMAT_VERSION, **settings}, indent=2) + "\n")
        save_file({name: tensor.half().contiguous() for name, tensor in self.tensors.items()}, folder / WEIGHTS)

    @classmethod
    def read(cls, folder: Path) -> "Adapter":
        with reading(folder, "adapter"):
            settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
            if (version := settings.pop("format_version")) > FORMAT_VERSION:
                raise ModelError(
                    f"The adapter in '{folder}' has format {version}, and this release reads formats up to "
                    f"{FORMAT_VERSION}. Upgrade passage-ordering."
                )
            return cls(**settings, tensors={name: x.float() for name, x in load_file(folder / WEIGHTS).items()})

    def load_base(self, **hub: Any) -> BartForPassageOrdering:
        """The base model with the adapter's heads. The LoRA matrices are not applied."""
        model = start_from(self.base, **self.config, **hub)
        if digest(model) != self.base_digest:
            raise ModelError(
                f"'{self.base}' no longer holds the weights that this adapter was trained on. Restore them."
            )
        heads = {name: weight.shape for name, weight in model.named_parameters() if not name.startswith("model.")}
        shapes: dict[str, tuple[int, ...]] = dict(heads)
        for name, layer in bart_linears(model).items():
            shapes[name + DOWN], shapes[name + UP] = (self.rank, layer.in_features), (layer.out_features, self.rank)
        if {name: tensor.shape for name, tensor in self.tensors.items()} != shapes:
            raise ModelError(
                "The adapter's weights do not match its settings. It is damaged: copy or install it again."
            )
        model.load_state_dict({name: self.tensors[name] for name in heads}, strict=False)
        return model

    def split_pointer(self, heads: int) -> None:
        """Turn a simple pointer into an even mixture of its slices, whose logits average to the old ones."""
        self.config.update(pointer_type="ensemble", head_combination="probabilities", pointer_heads=heads)
        self.tensors["pointer.head_weights"] = torch.full((heads,), heads**0.5)
        self.tensors["pointer.gate.weight"] = torch.zeros(heads, len(self.tensors["pointer.query.bias"]))
        self.tensors["pointer.gate.bias"] = torch.zeros(heads)

    @torch.no_grad()
    def merge_into(self, model: BartForPassageOrdering) -> BartForPassageOrdering:
        for name, layer in bart_linears(model).items():
            layer.weight.addmm_(self.tensors[name + UP], self.tensors[name + DOWN])
        return model


def bart_linears(model: BartForPassageOrdering) -> dict[str, nn.Linear]:
    """BART's linear layers, by their names in `model`."""
    return {name: layer for name, layer in model.model.named_modules(prefix="model") if isinstance(layer, nn.Linear)}


def is_adapter(name: str | Path) -> bool:
    return Path(name, SETTINGS).is_file()


def start_from(name: str, **settings: Any) -> BartForPassageOrdering:
    """A model in fp32, from a BART backbone or a finished orderer."""
    hub = {"local_files_only": settings.get("local_files_only", False)}
    bare = read_config(name, **hub).get("model_type") == "bart"
    load = BartForPassageOrdering.from_backbone if bare else BartForPassageOrdering.from_pretrained
    return load(name, **settings, dtype=torch.float32)


def digest(model: BartForPassageOrdering) -> str:
    """Tells one backbone from another, by a sample of every encoder matrix."""
    rows = [weight[0].detach().cpu() for weight in model.model.encoder.layers.parameters() if weight.dim() == 2]
    return hashlib.sha256(torch.cat(rows).numpy().tobytes()).hexdigest()[:16]
