"""BART with a pointer network. B: documents, T: tokens, N: passages, C: the pointer's classes."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from transformers import BartModel, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .architectures import PassageInput, TokenInput
from .card import write_card
from .collator import IGNORE, PassageOrderingCollator
from .configuration_bart_pointer import BartPointerConfig
from .document import Passage, make_document, make_documents
from .errors import InputError, ModelError
from .heads import HiddenLinear, Pointer
from .loading import read_config, read_tokenizer, read_weights
from .network import Decoding, Network
from .ordering import order_documents, score_document
from .result import Ordering
from .search import left_before_each_step

if TYPE_CHECKING:  # Saving copies the modules that this file names; importing this one is slow.
    from .pipeline import PassageOrderingPipeline  # noqa: F401

HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")
PASSAGE_DECODER_LAYERS = 2


@dataclass
class PassageOrderingOutput(ModelOutput):
    """What `forward` returns.

    Attributes:
        loss: Given labels: a document's summed loss over its steps, averaged over the documents.
        logits: (B, steps, C). The pointer's logits at each step of `labels`, or at the first step alone.
        pair_logits: (B, N, N). The logit of "i precedes j", from the `passages` architecture.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    pair_logits: Tensor | None = None


class BartForPassageOrdering(PreTrainedModel, Network):
    """Puts passages in order by pointing at one after another."""

    config: BartPointerConfig
    config_class = BartPointerConfig
    base_model_prefix = "model"
    _auto_class: Any = "AutoModel"
    _supports_sdpa = True

    def __init__(self, config: BartPointerConfig) -> None:
        config.check()
        super().__init__(config)
        self.model = BartModel(config)
        self.passages = PassageInput(config) if config.decoder_input == "passages" else TokenInput()
        self.pointer = Pointer(config)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, PassageInput):
            init.normal_(module.start)
        elif isinstance(module, Pointer) and module.head_weights is not None:
            init.ones_(module.head_weights)
        elif isinstance(module, HiddenLinear):
            init.kaiming_normal_(module.weight)

    # Loading and saving

    @classmethod
    def from_backbone(cls, name: str | os.PathLike[str], **config: Any) -> "BartForPassageOrdering":
        """Start a model, with an untrained pointer, from any BART checkpoint.

        `config` sets keys of `BartPointerConfig`, or Hub options such as `revision`. The passage
        decoder keeps the backbone's first two decoder layers unless `decoder_layers` is given.
        """
        hub = {key: config.pop(key) for key in HUB_OPTIONS if key in config}
        settings = read_config(name, **hub)
        if (kind := settings.get("model_type")) != "bart":
            fix = "Use from_pretrained." if kind == cls.config_class.model_type else "Try facebook/bart-base."
            raise ModelError(f"'{name}' is a model of type {kind!r}, not a BART backbone. {fix}")
        if unknown := sorted(config.keys() - BartPointerConfig.__dataclass_fields__.keys()):
            raise InputError(f"{unknown[0]!r} is not a setting. See BartPointerConfig for those there are.")
        settings = {key: value for key, value in settings.items() if key in BartPointerConfig.__dataclass_fields__}
        settings.pop("dtype", None)
        if config.get("decoder_input") == "tokens":  # its decoder has only one window, so fit the document into one
            settings.update(min_passage_tokens=4, max_passage_tokens=settings.get("max_position_embeddings", 1024))
        else:
            settings["decoder_layers"] = min(settings.get("decoder_layers", 12), PASSAGE_DECODER_LAYERS)
        merged = BartPointerConfig(**{**settings, **config})
        dtype = merged.dtype or torch.float32
        return read_weights(super().from_pretrained, name, needed="model.", config=merged, dtype=dtype, **hub)[0]

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *model_args: Any, **kwargs: Any) -> Any:
        """Load a saved orderer. A bare backbone, or a checkpoint that lacks weights, is refused."""
        name = pretrained_model_name_or_path
        kind = read_config(name, **{key: kwargs[key] for key in HUB_OPTIONS if key in kwargs}).get("model_type")
        if kind != cls.config_class.model_type:
            raise ModelError(
                f"'{name}' is a model of type {kind!r} with no trained pointer, so it cannot order text. To train "
                "one on a BART backbone, use train.py or BartForPassageOrdering.from_backbone(name)."
            )
        model, info = read_weights(super().from_pretrained, name, *model_args, **kwargs)
        return (model, info) if kwargs.get("output_loading_info") else model

    def save_pretrained(self, save_directory: Any, is_main_process: bool = True, *args: Any, **kwargs: Any) -> None:
        """Save the weights, the config, this code, a card and the tokenizer that came with the model."""
        folder = Path(save_directory)
        if folder.is_file():
            raise InputError(f"'{folder}' is a file. Give a folder to save the model in.")
        if is_main_process and self.name_or_path and not (folder / "tokenizer_config.json").exists():
            with suppress(ModelError):  # it came with none: the caller saves theirs
                read_tokenizer(self.name_or_path).save_pretrained(folder)
        super().save_pretrained(save_directory, is_main_process, *args, **kwargs)
        if is_main_process:
            write_card(folder, self.config)

    def _upload_modified_files(self, working_dir: Any, *args: Any, **kwargs: Any) -> Any:
        write_card(Path(working_dir), self.config)  # for a new repository, transformers has just blanked it
        return super()._upload_modified_files(working_dir, *args, **kwargs)

    # Text

    def order(
        self,
        passages: Iterable[Passage],
        tokenizer: Any,
        *,
        beam_size: int | None = None,
        alternatives: int = 0,
        votes: int = 1,
        **constraints: Any,
    ) -> Ordering:
        """Put one document's passages in order. `constraints` are `first`, `last`, `before` and `keep_source_order`."""
        document = make_document(passages, **constraints)
        return order_documents(self, [document], tokenizer, beam_size, alternatives, votes)[0]

    def order_many(
        self,
        documents: Iterable[Iterable[Passage]],
        tokenizer: Any,
        *,
        beam_size: int | None = None,
        alternatives: int = 0,
        votes: int = 1,
        **constraints: Any,
    ) -> list[Ordering]:
        """Order each document. They are batched by length, and the results keep the caller's order."""
        checked = make_documents(documents, **constraints)
        return order_documents(self, checked, tokenizer, beam_size, alternatives, votes)

    def score(self, passages: Iterable[Passage], tokenizer: Any) -> float:
        """Rate the passages as they stand: at most 0, and higher for a more coherent order of them."""
        document = make_document(passages)
        return score_document(self, document, [range(len(document.texts))], tokenizer)[0]

    def collator(self, tokenizer: Any, *, column: str = "passages") -> PassageOrderingCollator:
        """The `data_collator` for fine-tuning this model on documents in their true order."""
        return PassageOrderingCollator(tokenizer, self.config, column)

    # Tensors, as the collator makes them

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        passage_ids: Tensor,
        position_ids: Tensor,
        labels: Tensor | None = None,
    ) -> PassageOrderingOutput:
        """Follow `labels` (B, N), the input's passages in their true order, padded with -100."""
        encoded = self.encode(input_ids, attention_mask, passage_ids, position_ids)
        if labels is None:
            logits = Decoding(self, encoded).open(encoded.classes[:, None])
            return PassageOrderingOutput(logits=logits, pair_logits=encoded.pair_logits)
        if encoded.pair_logits is None:  # the paper masks nothing in training, and ends on the end marker
            allowed = encoded.classes[:, None]
            logits = Decoding(self, encoded).feed(labels, allowed, opening=True)
            targets = nn.functional.pad(labels, (0, 1), value=IGNORE)
            targets = targets.scatter(1, encoded.counts[:, None], encoded.counts[:, None])
        else:
            logits, targets = Decoding(self, encoded).follow(labels), labels
            allowed = left_before_each_step(labels, encoded.passages)
        logits = logits.masked_fill(~allowed, torch.finfo(logits.dtype).min)
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")
        if encoded.pair_logits is not None:
            loss = loss + _pairwise_loss(encoded.pair_logits, labels)
        return PassageOrderingOutput(loss=loss / len(labels), logits=logits, pair_logits=encoded.pair_logits)


def _pairwise_loss(pair_logits: Tensor, labels: Tensor) -> Tensor:
    """Each document's mean loss over its pairs, counted once a passage to match the pointer's sum."""
    index = labels.clamp(min=0)
    documents = torch.arange(len(labels), device=labels.device)[:, None, None]
    in_true_order = pair_logits[documents, index[:, :, None], index[:, None, :]]
    real = labels >= 0
    pairs = (real[:, :, None] & real[:, None, :]).triu(1)
    losses = (nn.functional.softplus(-in_true_order) * pairs).sum((1, 2))
    return (2 * losses / (real.sum(1) - 1).clamp(min=1)).sum()
