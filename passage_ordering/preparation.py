"""Makes a dataset folder from raw data, and uploads it."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling_bart_pointer import InputError, PassageOrderingError
from modeling_bart_pointer.errors import first_line

from .atomic import check_vacant, new_folder
from .extras import require

if TYPE_CHECKING:
    from datasets import DatasetDict

BUILDERS = {
    "arxiv": "Arxiv",
    "vist": "Vist",
    "rocstories": "RocStories",
    "wikipedia": "Wikipedia",
    "cnn_dailymail": "CnnDailyMail",
    "news": "News",
    "text": "Text",
}
OPTIONS = {"unit": ("text", "news"), "field": ("text",), "language": ("text",)}  # and the datasets that take each
MANIFEST = "preparation.json"
OWN_FILES = {MANIFEST, "README.md", "data", *(f"data/{split}.parquet" for split in ("train", "validation", "test"))}


def prepare(
    name: str,
    source: str | os.PathLike[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    *,
    unit: str | None = None,
    field: str | None = None,
    language: str | None = None,
    skip_broken: bool = False,
    push_to_hub: str | None = None,
    private: bool = False,
) -> "DatasetDict":
    """Write Parquet and a dataset card that `datasets.load_dataset(output)` opens, and return the dataset.

    Args:
        name: `arxiv`, `vist`, `rocstories`, `wikipedia`, `cnn_dailymail`, `news` for AQUAINT or Gigaword, or
            `text` for your own documents.
        source: A file, a folder or an archive. Default: download it.
        output: A new folder, or one that an earlier call wrote. Default: `data/NAME`.
        unit: For `text` and `news`: cut running text into `sentences` (the default) or `paragraphs`.
        field: For `text`: the column that holds it. Default: `passages`, `sentences` or `text`.
        language: For `text`: the sentence splitter's language code. Default: `en`.
        skip_broken: Leave out records that cannot be read, and list them in the card, rather than stop.
        push_to_hub: The Hub repository to upload to, as `user/name`.
        private: Make that repository private, if it is new.
    """
    options = {"unit": unit, "field": field, "language": language}
    folder = write_dataset(name, source, output, skip_broken=skip_broken, **options)
    if push_to_hub:
        upload_dataset(folder, push_to_hub, private)
    from datasets import load_dataset

    return load_dataset(str(folder.resolve()))


def write_dataset(
    name: str,
    source: str | os.PathLike[str] | None,
    output: str | os.PathLike[str] | None,
    skip_broken: bool,
    **text: Any,
) -> Path:
    """The folder appears whole or not at all. What was left out is said on standard error."""
    if name not in BUILDERS:
        raise InputError(f"There is no dataset {name!r}. Use one of: {', '.join(BUILDERS)}.")
    text = {key: value for key, value in text.items() if value is not None}
    for key in text:
        if name not in OPTIONS[key]:
            takers = " and ".join(map(repr, OPTIONS[key]))
            raise InputError(f"{key} applies only to the dataset {takers}. Leave it out for {name}.")
    folder = Path(output or Path("data", name)).expanduser()
    _check_replaceable(folder, source)
    require("data", "datasets", "sentencex", *(["lxml"] if name == "news" else []))
    script, card, base, errors = (
        import_module(f".dataset_scripts.{module}", __package__) for module in (name, "card", "builder", "errors")
    )
    try:
        builder = getattr(script, BUILDERS[name])(source, skip_broken=skip_broken, **text)
        with new_folder(folder) as scratch:
            (scratch / "data").mkdir()
            report = builder.write(scratch / "data")
            (scratch / "README.md").write_text(card.make_card(builder, report), encoding="utf-8", errors="replace")
            manifest = {"format_version": base.FORMAT_VERSION, "dataset": name, **vars(report)}
            (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    except errors.SourceError as error:
        raise InputError(str(error)) from error
    counts = ", ".join(f"{report.counts[split]:,} {split}" for split in report.splits)
    print(f"Wrote '{folder}': {counts}.", *report.omissions(), sep="\n  ", file=sys.stderr)
    return folder


def _check_replaceable(folder: Path, source: str | os.PathLike[str] | None) -> None:
    if source is not None and folder.exists() and Path(source).resolve().is_relative_to(folder.resolve()):
        raise InputError(f"The source is inside the output folder '{folder}', which would be replaced. Choose another.")
    if source is not None and folder.resolve().is_relative_to(Path(source).resolve()):
        raise InputError(f"The output '{folder}' is inside the source, and would be read as data. Choose another.")
    if not (folder / MANIFEST).is_file() or {x.relative_to(folder).as_posix() for x in folder.rglob("*")} - OWN_FILES:
        check_vacant(folder)


def upload_dataset(folder: Path, repository: str, private: bool) -> None:
    from huggingface_hub import HfApi

    try:
        api = HfApi()
        repository = api.create_repo(repository, repo_type="dataset", private=private or None, exist_ok=True).repo_id
        api.upload_folder(repo_id=repository, repo_type="dataset", folder_path=folder, commit_message="Add the dataset")
    except Exception as error:  # the HTTP client's errors pass through the library
        raise PassageOrderingError(
            f"The dataset is whole in '{folder}', but the upload to '{repository}' failed ({first_line(error)}). "
            "Check the name and the network, and log in with `hf auth login`."
        ) from error
