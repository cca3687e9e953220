"""Takes a file's documents through the model a batch at a time, and accounts for the bad ones."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, TextIO

from modeling_bart_pointer import InputError
from modeling_bart_pointer.document import text_of

from ..files.detection import open_form
from ..files.form import Entry, Form, Options, no_passages
from .common import messages, say
from .output import is_same_file, writing
from .processes import Work, process_count

# What one process takes at a time.
DOCUMENTS, PASSAGES, CHARACTERS = 128, 4096, 10_000_000

Check = Callable[[Entry], object]  # raises InputError


class Stream:
    """An open file, and where its results go."""

    def __init__(self, form: Form, out: TextIO) -> None:
        self.form, self.out = form, out
        self.done = self.bad = self.in_part = 0

    def results(self, work: Work, check: Check = lambda entry: None) -> Iterator[tuple[Entry, Any]]:
        """Each sound document with its result. The first is made at once, so that a refusal comes before any output."""
        results = self._results(work, check)
        first = next(results, None)
        if first is None:
            raise InputError("Nothing could be read; see above.") if self.bad else no_passages(self.form.name)
        return chain([first], results)

    def tell(self) -> None:
        while self.form.notes:
            say(self.form.notes.pop(0))

    def note_truncated(self, result: Any, size: int) -> None:
        self.in_part += bool(result.truncated)
        if result.truncated and not self.form.bulk:
            count = f"{len(result.truncated)} of the {size} passages"
            say(f"The model read only part of {count}; none is cut. --format json lists them as `truncated`.")

    def _results(self, work: Work, check: Check) -> Iterator[tuple[Entry, Any]]:
        for batch in _batches(self._sound(check), process_count()):
            for entry, result in zip(batch, work([entry.passages for entry in batch]), strict=True):
                self.note_truncated(result, len(entry.passages))
                yield entry, result
            self.out.flush()
            self.done += len(batch)
            if self.form.bulk and messages.is_terminal and not self.out.isatty():
                messages.print(f"Done {self.done:,} documents", end="\r")

    def _sound(self, check: Check) -> Iterator[Entry]:
        for entry in self.form.entries():
            try:
                if isinstance(entry, InputError):
                    raise entry
                check(entry)
            except InputError as error:
                if isinstance(entry, Entry) and not self.form.bulk:
                    raise
                say(f"Error: {error}", "red")
                self.bad += 1
            else:
                yield entry


def _batches(entries: Iterator[Entry], processes: int) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    passages = characters = 0
    for entry in entries:
        batch.append(entry)
        passages += len(entry.passages)
        characters += sum(len(text_of(passage)) for passage in entry.passages)
        fullness = max(len(batch) / DOCUMENTS, passages / PASSAGES, characters / CHARACTERS)
        if min(fullness, len(batch)) >= processes:
            yield batch
            batch, passages, characters = [], 0, 0
    if batch:
        yield batch


@contextmanager
def open_stream(file: str, options: Options, output: str | None) -> Iterator[Stream]:
    """`output` is written if the block succeeds, bad rows or not, unless that would take them out of the input."""
    in_place = is_same_file(file, output)
    with writing(output) as out, open_form(file, options) as form:
        stream = Stream(form, out)
        stream.tell()
        yield stream
        stream.tell()
        if stream.in_part and form.bulk:
            say(f"The model read {stream.in_part:,} of the {stream.done:,} documents only in part; none is cut.")
        if stream.bad and in_place:
            raise InputError(
                f"{file} is left as it was, since it would lose the {stream.bad:,} named above. "
                "Mend them, or give another --output."
            )
    if stream.bad:
        raise InputError(f"Left out the {stream.bad:,} named above. The rest is done.")
