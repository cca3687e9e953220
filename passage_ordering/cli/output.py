"""Where results go, and in what form."""

import io
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from modeling_bart_pointer import InputError
from modeling_bart_pointer.document import text_of

from ..atomic import new_file
from ..files.detection import FAMILIES
from ..files.form import Arranged, Entry, Form
from ..files.json_files import to_json
from ..files.prose import unwrap
from .common import say
from .file_options import Format

REPLACED = ("indices", "truncated")  # a file that has these got them from an earlier run


@contextmanager
def writing(name: str | None) -> Iterator[TextIO]:
    """Standard output, or a file that appears only if the block succeeds. A link is followed, and not replaced."""
    if name in (None, "-", "/dev/stdout"):
        yield sys.stdout
        return
    path = Path(str(name))
    if path.is_char_device() or path.is_fifo():
        with _open(path) as out:
            yield out
        return
    path = path.resolve()
    with new_file(path) as scratch:
        try:
            out = _open(scratch)
        except OSError as error:
            raise InputError(f"Cannot write '{name}': {error.strerror}. Choose another place.") from error
        with out:
            if path.exists():
                shutil.copymode(path, scratch)
            yield out


def _open(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n")


def is_same_file(one: str | None, other: str | None) -> bool:
    if one is None or other is None or "-" in (one, other):
        return False
    a, b = Path(one), Path(other)
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def choose_format(form: Form, asked: Format, output: str | None) -> Format:
    """None for the input's form. A file's name must not promise another."""
    if output in (None, "-"):
        if form.family != "Parquet" or asked:
            return asked
        say("Printing JSON Lines. To get Parquet, give --output.")
        return "json"
    made = {"json": "JSON", "text": "text", None: form.family}[asked]
    promised = FAMILIES.get(Path(str(output)).suffix.lower(), made)
    if promised != made:
        fix = "Give --format json, or another" if promised == "JSON" else "Choose another"
        raise InputError(f"The result is {made}, but '{output}' is a name for {promised}. {fix} name.")
    return asked


def json_line(entry: Entry, result: dict[str, Any]) -> str:
    """The document's own fields, then the result's. Where a name is taken, the result's is `result_NAME`."""
    own = {"input_passages" if name == "passages" and name in result else name: x for name, x in entry.fields.items()}
    added = {f"result_{name}" if name in own and name not in REPLACED else name: x for name, x in result.items()}
    return to_json(own | added) + "\n"


def write_documents(
    form: Form, documents: Iterable[tuple[Arranged, list[Any], dict[str, Any]]], output_format: str | None, out: TextIO
) -> None:
    """Each document comes with its passages in their new order, and with its result as JSON has it."""
    if output_format is None:
        if out is not sys.stdout and isinstance(out, io.TextIOWrapper):
            out.reconfigure(encoding=form.encoding, errors=out.errors, newline=form.newline)
        form.write((document for document, _, _ in documents), out)
        return
    for document, passages, result in documents:
        if output_format == "json":
            out.write(json_line(document.entry, result | form.shown(document.items)))
        else:
            out.writelines(unwrap(text_of(passage).splitlines() or [""]) + "\n" for passage in passages)
            out.write("\n" * (form.bulk or form.family == "JSON"))
