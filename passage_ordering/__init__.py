"""Puts shuffled sentences or paragraphs back in order.

>>> from passage_ordering import Orderer
>>> Orderer().order(["Then she poured the tea.", "Mara put the kettle on."]).passages
['Mara put the kettle on.', 'Then she poured the tea.']
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from modeling_bart_pointer.errors import InputError, ModelError, PassageOrderingError
    from modeling_bart_pointer.result import Ordering

    from .orderer import Orderer

__version__ = "0.1.0"
__all__ = ["InputError", "ModelError", "Orderer", "Ordering", "PassageOrderingError"]

# Names load on first use, so that the command line starts without torch.
_HOMES = {
    "InputError": "modeling_bart_pointer.errors",
    "ModelError": "modeling_bart_pointer.errors",
    "Orderer": "passage_ordering.orderer",
    "Ordering": "modeling_bart_pointer.result",
    "PassageOrderingError": "modeling_bart_pointer.errors",
}

# A wheel holds `metrics` and `dataset_scripts` inside this package; a checkout has them beside it.
if not Path(__path__[0], "metrics").is_dir():
    __path__.append(str(Path(__path__[0]).parent))


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
