"""`passage-order prepare`."""

from pathlib import Path
from typing import Annotated

import typer

from ..preparation import BUILDERS, upload_dataset, write_dataset
from .common import say


def prepare(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(BUILDERS)}. 'text' is for your own documents.")],
    source: Annotated[Path | None, typer.Option(help="A file, a folder or an archive. Default: download it.")] = None,
    output: Annotated[Path | None, typer.Option(help="The folder to write. Default: data/NAME.")] = None,
    unit: Annotated[str | None, typer.Option(help="For text and news: sentences (default) or paragraphs.")] = None,
    field: Annotated[str | None, typer.Option(help="For text: the column that holds it.")] = None,
    language: Annotated[str | None, typer.Option(help="For text: the splitter's language. Default: en.")] = None,
    skip_broken: Annotated[bool, typer.Option("--skip-broken", help="Leave out records that cannot be read.")] = False,
    push_to_hub: Annotated[str | None, typer.Option(metavar="USER/NAME", help="Upload to this repository.")] = None,
    private: Annotated[bool, typer.Option("--private", help="Make a new repository private.")] = False,
) -> None:
    """Make a dataset for training and evaluation from raw data."""
    folder = write_dataset(name, source, output, skip_broken=skip_broken, unit=unit, field=field, language=language)
    if push_to_hub:
        upload_dataset(folder, push_to_hub, private)
        say(f"Uploaded it to '{push_to_hub}'.")
