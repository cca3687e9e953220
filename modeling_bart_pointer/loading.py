"""Reads checkpoints and tokenizers, turning the libraries' failures into errors that name a fix."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, BartConfig, PreTrainedConfig
from transformers.utils import logging

from .errors import ModelError, PassageOrderingError, first_line


@contextmanager
def quietly() -> Iterator[None]:
    """Hide transformers' load report and progress bars; the callers check what was loaded."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    hook = (
        logging.set_tqdm_hook(lambda make, args, kwargs: make(*args, **{**kwargs, "disable": True})) if bars else None
    )
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.set_tqdm_hook(hook)


@contextmanager
def reading(name: str | os.PathLike[str], part: str) -> Iterator[None]:
    """Explain a failure to read `part` of a model. A damaged file can raise nearly any type."""
    try:
        with quietly():
            yield
    except (PassageOrderingError, MemoryError):
        raise
    except Exception as error:
        if Path(name).is_dir():
            fix = "The folder is damaged or incomplete: copy, download or save it again."
        else:
            fix = (
                "It is not a folder here, and it could not be fetched from the Hugging Face Hub. Check the name, "
                "your access to it and the network: a model is downloaded on first use and works offline afterwards."
            )
        raise ModelError(f"Cannot read the {part} of '{name}'. {fix} ({first_line(error)})") from error


def read_config(name: str | os.PathLike[str], **hub: Any) -> dict[str, Any]:
    if Path(name).is_file():
        raise ModelError(f"'{name}' is a file. Give the folder that holds the model's config.json.")
    if Path(name).is_dir() and not Path(name, hub.get("subfolder") or "", "config.json").is_file():
        raise ModelError(f"'{name}' has no config.json. Give the folder that train.py or save_pretrained wrote.")
    with reading(name, "config"):
        settings, _ = PreTrainedConfig.get_config_dict(name, **hub)
        return settings


def read_weights(load: Callable[..., Any], name: Any, *args: Any, needed: str = "", **kwargs: Any) -> tuple[Any, Any]:
    """Load safetensors. transformers would fill missing weights at random: refuse that under `needed`."""
    with reading(name, "weights"):
        model, info = load(name, *args, **{**kwargs, "use_safetensors": True, "output_loading_info": True})
    missing = sorted(key for key in info["missing_keys"] if key.startswith(needed))
    if missing:
        raise ModelError(
            f"'{name}' lacks {len(missing)} of the model's weights, such as {missing[0]}. The checkpoint is "
            "damaged, or does not match these settings: copy, download or save it again."
        )
    return model, info


def read_tokenizer(name: str | os.PathLike[str], **hub: Any) -> Any:
    with reading(name, "tokenizer"):
        # With a config at hand, AutoTokenizer does not ask on standard input about running remote code.
        tokenizer = AutoTokenizer.from_pretrained(name, config=BartConfig(), trust_remote_code=False, **hub)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # what transformers returns when it finds no files
        raise ModelError(f"'{name}' has no tokenizer. Add the one it was trained with: tokenizer.save_pretrained(DIR).")
    return tokenizer
