"""What the commands share."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console

if TYPE_CHECKING:
    from ..orderer import Orderer

messages = Console(stderr=True)

Precision = Annotated[Literal["auto", "fp32", "bf16", "fp16", "int8"], typer.Option(help="The model's number format.")]
Device = Annotated[str | None, typer.Option(help="A torch device. Default: a CUDA GPU if there is one, else the CPU.")]
BeamSize = Annotated[int | None, typer.Option(min=1, help="The search's width; 1 is greedy. Default: the model's.")]
Model = Annotated[
    str | None, typer.Option(help="A folder, a Hub name, or 'large': slower and better. Default: built in.")
]


def say(message: str, style: str | None = None) -> None:
    """Write to standard error. Users' text in the message is not taken for markup."""
    messages.print(message, style=style, markup=False, emoji=False, highlight=False, soft_wrap=True)


def load_orderer(model: str | None, precision: str, device: str | None) -> "Orderer":
    with messages.status("Loading the model"):
        from ..orderer import Orderer

        return Orderer(model, precision=precision, device=device)
