"""Walks raw data, be it a file, a folder or an archive, as a stream of files. Nothing is unpacked to disk."""

import bz2
import gzip
import hashlib
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from .errors import SourceError
from .lines import decode_lines

DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError)
GZIP_MARK = b"\x1f\x8b\x08"
MOST_NESTING = 4
SPLIT_WORDS = {"train": "train", "test": "test", **dict.fromkeys(("validation", "valid", "val", "dev"), "validation")}


@dataclass
class Member:
    """One file. Its stream can be read once, until the walk moves on."""

    name: str  # its path from the source, through any archives
    stream: IO[bytes]

    @property
    def path(self) -> PurePosixPath:
        """The name, lower-cased for matching."""
        return PurePosixPath(self.name.lower())

    @property
    def split(self) -> str | None:
        """The split that the file's name gives, as in `train.txt` or `ROCStory.validation.csv`."""
        splits = {SPLIT_WORDS[word] for word in re.split(r"[^a-z]+", self.path.name) if word in SPLIT_WORDS}
        return splits.pop() if len(splits) == 1 else None

    def lines(self) -> Iterator[tuple[int, str]]:
        return decode_lines(self.stream, self.name)


def list_files(source: str | Path) -> dict[str, Path]:
    """The files on disk, by name. Hidden ones are left out."""
    root = Path(source).expanduser()
    if root.is_file():
        return {root.name: root}
    if not root.is_dir():
        raise SourceError(f"There is no file or folder at '{source}'. Give the raw data's file, folder or archive.")
    files = {path.relative_to(root).as_posix(): path for path in sorted(root.rglob("*")) if path.is_file()}
    return {name: path for name, path in files.items() if not _hidden(name)}


def fingerprint(files: Mapping[str, Path]) -> str:
    """A hash of the files' names and contents."""
    total = hashlib.sha256()
    for name, path in files.items():
        with path.open("rb") as file:
            total.update(name.encode(errors="replace") + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]


def visit(files: Mapping[str, Path], read: Callable[[Member], Iterator[Any]]) -> Iterator[Any]:
    """All that `read` yields for each file, inside archives too."""
    for name, path in files.items():
        try:
            with path.open("rb") as stream:
                for member in _open(Member(name, stream), 0):
                    yield from read(member)
        except (*DAMAGE, OSError) as error:
            raise SourceError(f"Cannot read {name}: {error}. If it is a download, fetch it again.") from error


def _hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)


def _open(member: Member, depth: int) -> Iterator[Member]:
    suffix = member.path.suffix
    if depth > MOST_NESTING:
        raise SourceError(f"{member.name} is nested in too many archives. Unpack them first.")
    if suffix == ".tgz" or suffix in DECOMPRESSORS:
        name = member.name[: -len(suffix)] + (".tar" if suffix == ".tgz" else "")
        with DECOMPRESSORS.get(suffix, gzip.open)(member.stream) as stream:
            yield from _open(Member(name, stream), depth + 1)
            while stream.read(1 << 20):  # the checksum is at the end
                pass
    elif suffix == ".tar":
        with tarfile.open(fileobj=member.stream, mode="r:*") as tar:
            while entry := tar.next():
                if entry.isfile() and not _hidden(entry.name) and (inner := tar.extractfile(entry)):
                    yield from _open(Member(f"{member.name}/{entry.name}", inner), depth + 1)
                tar.members.clear()  # type: ignore[attr-defined]  # it would remember every entry
    elif suffix == ".zip":
        with zipfile.ZipFile(member.stream) as archive:
            for info in sorted(archive.infolist(), key=lambda info: info.filename):
                if info.flag_bits & 1:
                    raise SourceError(f"{member.name} needs a password. Unpack it first.")
                if not info.is_dir() and not _hidden(info.filename):
                    with archive.open(info) as stream:
                        yield from _open(Member(f"{member.name}/{info.filename}", stream), depth + 1)
    elif member.stream.peek(3).startswith(GZIP_MARK):  # type: ignore[attr-defined]  # each kind of stream has it
        yield from _open(Member(f"{member.name}.gz", member.stream), depth)
    else:
        yield member
