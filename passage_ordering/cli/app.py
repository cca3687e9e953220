"""The program, and the one place where errors become a message and an exit code."""

import io
import signal
import sys
from typing import Annotated

import typer

from .. import PassageOrderingError, __version__
from .common import say
from .demo import demo
from .evaluate import evaluate
from .export import export
from .fit import describe, fit
from .insert import insert
from .order import order
from .prepare import prepare
from .score import score

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (order, score, insert, export, prepare, fit, describe, evaluate, demo):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Put shuffled sentences or paragraphs back in order."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # any script can be printed, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that scratch files are removed
    try:
        app(prog_name="passage-order")
    except (PassageOrderingError, OSError) as error:
        say(f"Error: {error}", "red")
        sys.exit(1)
