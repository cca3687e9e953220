"""The model in training: how it starts, which weights learn, and what is saved at the end."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from modeling_bart_pointer import BartForPassageOrdering, InputError
from modeling_bart_pointer.loading import read_config, read_tokenizer

from .. import int8
from ..adapter import DOWN, Adapter, bart_linears, digest, is_adapter, start_from
from ..extras import require
from ..locations import locate
from ..models import save_model
from .arguments import ARCHITECTURE, MODEL_KEYS, Arguments
from .frozen import quantize_frozen

DEFAULT_RANK = 16
ADAPTER_KEYS = (*MODEL_KEYS, "pointer_heads", "pairwise_dim", "confidence_weights")
DROPOUTS = ("dropout", "attention_dropout", "activation_dropout")


class Trainee:
    """Starts from a backbone or a finished model, with new LoRA matrices or none, or goes on with an adapter."""

    def __init__(self, args: Arguments) -> None:
        name = locate(args.model_name_or_path)
        given = {key: getattr(args, key) for key in MODEL_KEYS if getattr(args, key) is not None}
        settings = {**given, **dict.fromkeys(DROPOUTS, args.dropout)}
        adapter = Adapter.read(Path(name)) if is_adapter(name) else None
        before = adapter.config if adapter else read_config(name)
        if "decoder_input" in before:
            _check_architecture(name, {"head_combination": "logits", **before}, given)

        if adapter:
            if args.lora_rank not in (None, 0, adapter.rank):
                raise InputError(f"The adapter '{name}' has rank {adapter.rank}. Leave --lora_rank out, or give 0.")
            adapter.config.update(settings)
            self.base, self.model = adapter.base, adapter.load_base()
        else:
            self.base = str(Path(name).resolve()) if Path(name).is_dir() else name
            self.model = start_from(name, **settings)
        self.tokenizer = read_tokenizer(self.base)
        self.base_digest = digest(self.model)
        self.rank = (adapter.rank if adapter else DEFAULT_RANK) if args.lora_rank is None else args.lora_rank

        if self.rank:
            _add_lora(self.model, self.rank)
            if adapter:
                self.set_weights(adapter.tensors)
        elif adapter:
            adapter.merge_into(self.model)
        if args.mixed_precision == "int8":
            if not self.rank or not int8.is_available():
                raise InputError("int8 training needs LoRA and an x86 CPU with AVX2. Use --mixed_precision auto.")
            quantize_frozen(self.model)
        self.model.train()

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

    def save(self, folder: Path, notes: str) -> None:
        """Write the whole model, and after LoRA the adapter too. The model cannot train on afterwards."""
        model: Any = self.model
        model.to("cpu")
        if self.rank:
            config = {key: getattr(model.config, key) for key in ADAPTER_KEYS}
            adapter = Adapter(self.base, self.base_digest, config, self.rank, self.copy_weights())
            (folder / "adapter").mkdir()
            adapter.save(folder / "adapter")
            for layer in (name.removesuffix(DOWN) for name in adapter.tensors if name.endswith(DOWN)):
                model.set_submodule(layer, model.get_submodule(layer).get_base_layer())
            adapter.merge_into(model)
        save_model(model, self.tokenizer, folder, notes)


def _check_architecture(name: str, before: dict[str, Any], given: dict[str, Any]) -> None:
    for key in ARCHITECTURE:
        if given.get(key, before[key]) != before[key]:
            raise InputError(
                f"'{name}' was trained with {key} {before[key]}, which cannot change. Leave --{key} out, or start "
                "from a backbone such as facebook/bart-base."
            )


def _add_lora(model: BartForPassageOrdering, rank: int) -> None:
    """Freeze BART and give each of its linear layers LoRA matrices. The heads learn in full."""
    require("train", "peft")
    from peft import LoraConfig, inject_adapter_in_model

    layers = [name.removeprefix("model.") for name in bart_linears(model)]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=layers), model.model)
