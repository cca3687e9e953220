"""Puts shuffled sentences or paragraphs back in order.

>>> from passage_ordering import Orderer
>>> Orderer().order(["Then she poured the tea.", "Mara put the kettle on."]).passages
['Mara put the kettle on.', 'Then she poured the tea.']
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling_bart_pointer import Alternative, InputError, ModelError, Ordering, PassageOrderingError

from .revision import Insertion, Move, Review

if TYPE_CHECKING:
    from .orderer import Orderer
    from .preparation import prepare

__version__ = "0.1.0"
__all__ = [
    "Alternative",
    "InputError",
    "Insertion",
    "ModelError",
    "Move",
    "Orderer",
    "Ordering",
    "PassageOrderingError",
    "Review",
    "metric_path",
    "prepare",
]

# These load on first use, so that the command line starts without torch.
_HOMES = {"Orderer": ".orderer", "prepare": ".preparation"}

# A wheel holds `metrics` and `dataset_scripts` inside this package; a checkout has them beside it.
if not Path(__path__[0], "metrics").is_dir():
    __path__.append(str(Path(__path__[0]).parent))


def metric_path(name: str) -> str:
    """The folder of the metric `kendall_tau` or `pmr`, for `evaluate.load`, wherever the package is installed."""
    if name not in ("kendall_tau", "pmr"):
        raise InputError(f"There is no metric {name!r}. Use 'kendall_tau' or 'pmr'.")
    return str(Path(__path__[-1], "metrics", name))


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
