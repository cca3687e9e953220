"""The options of the commands that read a user's file."""

from typing import Annotated, Literal

import typer

READING = "Reading the file"

File = Annotated[
    str, typer.Argument(help="Text, Markdown, JSON, JSON Lines, CSV, TSV or Parquet. - is standard input.")
]
Format = Annotated[
    Literal["text", "json"] | None,
    typer.Option("--format", help="json: an object a document. text: the passages alone. Default: the input's form."),
]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", help="A file to write, whole or not at all. It may be the input."),
]
Unit = Annotated[
    Literal["lines", "paragraphs", "list", "sentences"] | None,
    typer.Option(help="What a passage is, in text and Markdown. Default: detected.", rich_help_panel=READING),
]
Field = Annotated[
    str | None,
    typer.Option(
        "--field",
        "--column",
        help="The field or column with the passages. Default: passages, sentences, text or the like.",
        rich_help_panel=READING,
    ),
]
Group = Annotated[
    str | None,
    typer.Option(
        "--group", help="With a passage a row, the column that groups rows into documents.", rich_help_panel=READING
    ),
]
