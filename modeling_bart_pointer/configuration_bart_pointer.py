"""The model's settings."""

from typing import Any

from transformers import BartConfig

from .checks import check_count
from .errors import InputError, ModelError

FORMAT_VERSION = 2
CHOICES = {
    "pointer_type": ("simple", "deep", "ensemble"),
    "decoder_input": ("passages", "tokens"),
    "head_combination": ("logits", "probabilities"),
}


class BartPointerConfig(BartConfig):
    """BART's settings, and those of the pointer network.

    Args:
        pointer_type: `simple`, `deep` or `ensemble`, as in Calizzano, Ostendorff and Rehm (2021).
        decoder_input: `passages` feeds the decoder one vector per placed passage and adds a
            pairwise head. `tokens` feeds it the placed passages' text, as the paper does.
        pointer_heads: The ensemble's number of heads. Default: the decoder's attention heads.
        head_combination: How an ensemble joins its heads. `logits` is the paper's weighted sum.
            `probabilities` mixes the heads' distributions, with shares that depend on the decoder's state.
        pairwise_dim: The width of the pairwise head.
        pairwise_weight: What the pairwise head counts for in the search, against the pointer's 1.
        beam_size: The search's default width; 1 is greedy.
        max_passage_tokens: The model reads at most this much of a passage.
        min_passage_tokens: To fit a document into one encoder window, passages are shortened, but
            not below this. A document that still does not fit is read in several windows.
        confidence_weights: What the pointer and the pairwise head count for in `confidence`.
            `train.py` fits them on validation data.
        min_common_words: Confidence fades to chance for a text in which a smaller share of the words
            are among the vocabulary's commonest, as in another language. 0 turns that off.
        format_version: The checkpoint format, set by the release that wrote it.
    """

    model_type = "bart-pointer"
    _auto_class = "AutoConfig"

    pointer_type: str = "simple"
    decoder_input: str = "passages"
    pointer_heads: int | None = None
    head_combination: str = "logits"
    pairwise_dim: int = 256
    pairwise_weight: float = 1.0
    beam_size: int = 1
    max_passage_tokens: int = 256
    min_passage_tokens: int = 32
    confidence_weights: list[float] | tuple[float, ...] = (1.0, 0.0)
    min_common_words: float | int = 0.0
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        self.pointer_heads = self.pointer_heads or self.decoder_attention_heads
        self.custom_pipelines = {
            "passage-ordering": {"impl": "pipeline.PassageOrderingPipeline", "pt": ["AutoModel"], "type": "text"}
        }
        self.check()
        self.confidence_weights = list(self.confidence_weights)
        self.format_version = FORMAT_VERSION  # an older checkpoint lacks keys, and their defaults describe it

    def check(self) -> None:
        """Refuse settings that the model cannot be built with."""
        if self.format_version > FORMAT_VERSION:
            raise ModelError(
                f"This checkpoint has format {self.format_version}, and this release reads formats up to "
                f"{FORMAT_VERSION}. Upgrade passage-ordering."
            )
        for key, choices in CHOICES.items():
            if getattr(self, key) not in choices:
                raise InputError(f"{key} is {getattr(self, key)!r}. Use one of: {', '.join(choices)}.")
        for key in ("pointer_heads", "pairwise_dim", "beam_size", "max_passage_tokens", "min_passage_tokens"):
            check_count(key, getattr(self, key))
        if self.head_combination != "logits" and self.pointer_type != "ensemble":
            raise InputError(f"head_combination {self.head_combination!r} needs heads. Use pointer_type 'ensemble'.")
        if len(self.confidence_weights) != 2:
            raise InputError(f"confidence_weights is {self.confidence_weights}. Give two numbers, as in [1.0, 0.0].")
        if self.pointer_type == "ensemble" and self.hidden_size % self.pointer_heads:
            raise InputError(f"pointer_heads is {self.pointer_heads}. Use a divisor of d_model, {self.d_model}.")
