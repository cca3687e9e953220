"""Every method by its name. A method's module is imported when it is used, and offers `load`:

    def load(folder: Path, settings: dict[str, Any], device: str | None) -> Method

`settings` is the whole of `method.json`. Whatever `load` raises is reported as a damaged folder. The methods
that train.py does not train also offer `fit(documents, **switches) -> Stored`.
"""

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType

from modeling_bart_pointer.errors import ModelError, PassageOrderingError, first_line

from ..extras import require
from .protocol import Method
from .storage import SETTINGS, read_settings

MODULES = {
    "entity-grid": ".entity_grid",
    "lsa": ".lsa",
    "content-model": ".content_model",
    "classy": ".classy",
    "chronological": ".chronological",
    "random": ".random_order",
    "lstm-attention": ".lstm_attention",
    "b-tsort": ".b_tsort",
}
READY = ("classy", "chronological", "random")  # these learn nothing, so their names serve in place of a folder
TRAINED = ("lstm-attention", "b-tsort")  # by train.py


def module_of(name: str) -> ModuleType:
    if name == "content-model":
        require("classic", "scipy")
    return import_module(MODULES[name], __package__)


def how_to_make(name: str) -> str:
    if name in TRAINED:
        return f"python train.py configs/baselines/{MODULES[name][1:]}.yaml --dataset DATA --output_dir DIR"
    return f"passage-order fit {name} train.jsonl --output DIR"


def is_method(name: str | os.PathLike[str]) -> bool:
    """Whether this is a method's folder, or a method's name and no folder's."""
    return Path(name, SETTINGS).is_file() or (name in MODULES and not Path(name).is_dir())


def load_method(folder: Path, device: str | None = None) -> Method:
    """Load a method's folder, or one of the methods that learn nothing by its name."""
    if (name := str(folder)) in MODULES and not folder.is_dir():
        if name not in READY:
            raise ModelError(f"{name} learns from your documents. Run `{how_to_make(name)}`, and give DIR.")
        return module_of(name).load(folder, module_of(name).fit([]).settings, device)
    try:
        settings = read_settings(folder)
        if (name := settings["method"]) not in MODULES:
            raise ModelError(
                f"'{folder}' holds the method {name!r}, and this release knows {', '.join(MODULES)}. "
                "Upgrade passage-ordering."
            )
        return module_of(name).load(folder, settings, device)
    except (PassageOrderingError, MemoryError, ImportError):
        raise
    except Exception as error:  # a damaged file can raise nearly any type
        cause = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
        raise ModelError(
            f"Cannot read the method in '{folder}' ({cause}). The folder is damaged or incomplete: "
            "copy it or make it again."
        ) from error
