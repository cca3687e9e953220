"""`passage-order export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..atomic import check_vacant
from .common import Model, messages, say


def export(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], model: Model = None) -> None:
    """Write the model as a full folder, ready for the Hub, that needs only torch and transformers."""
    check_vacant(folder)
    with messages.status("Writing the model"):
        from ..models import export_model

        export_model(folder, model)
    say(f"Wrote '{folder}'.")
