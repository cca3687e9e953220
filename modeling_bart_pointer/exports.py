"""The public names that need torch. Importing them registers the model with transformers' Auto classes."""

from transformers import AutoConfig, AutoModel

from .collator import PassageOrderingCollator
from .configuration_bart_pointer import BartPointerConfig
from .modeling_bart_pointer import BartForPassageOrdering, PassageOrderingOutput

__all__ = ["BartForPassageOrdering", "BartPointerConfig", "PassageOrderingCollator", "PassageOrderingOutput"]

AutoConfig.register(BartPointerConfig.model_type, BartPointerConfig, exist_ok=True)
AutoModel.register(BartPointerConfig, BartForPassageOrdering, exist_ok=True)
