"""BART with a pointer network. The modules of this package are copied into every saved checkpoint.

They are flat, import each other only as `from .x import y`, and need only torch and transformers:
that is what `save_pretrained` can copy and `trust_remote_code=True` can load.
"""

from transformers import AutoConfig, AutoModel

from .collator import PassageOrderingCollator
from .configuration_bart_pointer import BartPointerConfig
from .errors import InputError, ModelError, PassageOrderingError
from .modeling_bart_pointer import BartForPassageOrdering, PassageOrderingOutput
from .result import Ordering

AutoConfig.register(BartPointerConfig.model_type, BartPointerConfig, exist_ok=True)
AutoModel.register(BartPointerConfig, BartForPassageOrdering, exist_ok=True)

__all__ = [
    "BartForPassageOrdering",
    "BartPointerConfig",
    "InputError",
    "ModelError",
    "Ordering",
    "PassageOrderingCollator",
    "PassageOrderingError",
    "PassageOrderingOutput",
]
