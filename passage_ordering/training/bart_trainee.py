"""BART with a pointer network in training."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from accelerate import PartialState
from torch import Tensor, nn

from modeling_bart_pointer import InputError, Ordering
from modeling_bart_pointer.arrangement import arrange, batch_by_length, by_hash
from modeling_bart_pointer.collator import Example, collate, make_example
from modeling_bart_pointer.loading import read_config, read_tokenizer
from modeling_bart_pointer.ordering import predicting

from ..adapter import DOWN, Adapter, digest, is_adapter, start_from
from ..locations import locate
from ..methods.registry import is_method
from ..models import save_model
from .arguments import ARCHITECTURE, MODEL_KEYS, Arguments
from .calibration import fit_confidence
from .frozen_encoder import FrozenEncoder
from .teacher import Teacher
from .trainee import DEFAULT_RANK, Trainee

ADAPTER_KEYS = (*MODEL_KEYS, "pointer_heads", "pairwise_dim", "confidence_weights")
DROPOUTS = ("dropout", "attention_dropout", "activation_dropout")


class BartTrainee(Trainee):
    """Starts from a backbone or a finished model, with new LoRA matrices or none, or goes on with an adapter."""

    def __init__(self, args: Arguments) -> None:
        name = locate(args.model_name_or_path)
        if is_method(name):
            raise InputError(f"'{name}' is not a BART model. To train a baseline further, name it with --method.")
        given = {key: getattr(args, key) for key in MODEL_KEYS if getattr(args, key) is not None}
        settings = {**given, **dict.fromkeys(DROPOUTS, args.dropout)}
        adapter = Adapter.read(Path(name)) if is_adapter(name) else None
        if adapter and adapter.config["pointer_type"] == "simple" and args.head_combination == "probabilities":
            adapter.split_pointer(adapter.config["pointer_heads"])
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
            self.add_lora(self.model.model)
            if adapter:
                self.set_weights(adapter.tensors)
        elif adapter:
            adapter.merge_into(self.model)
        if self.model.config.decoder_input == "tokens":
            _check_token_architecture(args)
        self.teacher = Teacher(args.teacher, PartialState().device) if args.teacher else None
        self.frozen = FrozenEncoder(self.model, args.dropout) if args.frozen_layers else None
        longest = self.model.config.max_passage_tokens
        self.limit = min(longest, args.max_train_passage_tokens or longest)
        self.begin(args)

    def example(self, passages: list[str], shuffle: list[int]) -> Example:
        if self.frozen:  # always the same shuffle, so that it is read once
            shuffle = by_hash(passages)
        return make_example(passages, shuffle, self.tokenizer, self.model.config, self.limit)

    def tokens(self, example: Example) -> int:
        return len(example.layout.input_ids)

    def loss(self, model: nn.Module, examples: Sequence[Any]) -> Tensor:
        output = self._forward(model, examples)
        return self.teacher.loss(examples, output.logits, output.pair_logits) if self.teacher else output.loss

    def _forward(self, model: nn.Module, examples: Sequence[Example]) -> Any:
        return model(**{key: x.to(self.model.device) for key, x in collate(examples, self.model.config).items()})

    def order(self, documents: list[list[str]]) -> list[Ordering]:
        return self.model.order_many(documents, self.tokenizer)  # it rearranges by hash

    def summed_loss(self, documents: list[list[str]]) -> float:
        arranged = arrange(documents, self.tokenizer, self.model.config)
        total = 0.0
        with predicting(self.model):
            for keys in batch_by_length({key: own.layout for key, own in enumerate(arranged)}, self.model.device):
                examples = [Example(arranged[key].layout, arranged[key].given_order) for key in keys]
                total += len(keys) * float(self._forward(self.model, examples).loss)
        return total

    def save(self, folder: Path, notes: str, validation: list[list[str]]) -> None:
        """Calibrate the confidence, and write the whole model, and after LoRA the adapter too."""
        model = self.model
        model.config.confidence_weights = fit_confidence(model, self.tokenizer, validation)
        model.to("cpu")
        if self.rank:
            for name, weight in model.named_parameters():  # a frozen encoder's matrices belong in the adapter too
                if ".lora_" in name:
                    weight.requires_grad_()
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


def _check_token_architecture(args: Arguments) -> None:
    for key in ("frozen_layers", "teacher"):
        if getattr(args, key):
            raise InputError(f"--{key} needs a model with decoder_input 'passages'. Leave it out for this one.")
    if args.decoder_layers == 0:
        raise InputError("decoder_input 'tokens' needs a decoder. Give --decoder_layers 1 or more.")
