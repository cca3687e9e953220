"""BART with a pointer network. The modules of this package are copied into every saved checkpoint.

They are flat, import each other only as `from .x import y`, and need only torch and transformers:
that is what `save_pretrained` can copy and `trust_remote_code=True` can load.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, ModelError, PassageOrderingError
from .result import Alternative, Ordering

if TYPE_CHECKING:
    from .exports import BartForPassageOrdering, BartPointerConfig, PassageOrderingCollator, PassageOrderingOutput

__all__ = [
    "Alternative",
    "BartForPassageOrdering",
    "BartPointerConfig",
    "InputError",
    "ModelError",
    "Ordering",
    "PassageOrderingCollator",
    "PassageOrderingError",
    "PassageOrderingOutput",
]


def __getattr__(name: str) -> Any:
    """The names that need torch load on first use, so that a command can refuse bad input without it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".exports", __name__), name)
