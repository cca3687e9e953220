"""Turns what a user calls a model into a folder or a Hub name."""

import os
from pathlib import Path

from modeling_bart_pointer import InputError, ModelError

DEFAULT_MODEL = Path(__file__).with_name("default_model")
LARGE_MODEL = Path(__file__).with_name("large_model")


def locate(name: str | os.PathLike[str] | None) -> str:
    """None, "default" and "large" mean the models inside the package. A folder named `large` comes first."""
    if name is None or name == "default":
        return str(DEFAULT_MODEL)
    if name == "large" and not Path("large").is_dir():
        return str(LARGE_MODEL)
    if not isinstance(name, str | os.PathLike) or not name:
        raise InputError(f"The model must be a folder or a Hub name, not {name!r}. Give passages to .order().")
    text = os.path.expanduser(name)
    if not Path(text).exists() and (not isinstance(name, str) or text.startswith((".", "/")) or text.count("/") > 1):
        raise ModelError(f"There is no model at '{text}'. Give a model's folder, or a Hub name such as 'user/model'.")
    return text
