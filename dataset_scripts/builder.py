"""What the builders share: finding the raw data, and turning its documents into splits."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import datasets
import huggingface_hub
import pyarrow.parquet as pq

from .documents import Item
from .errors import SourceError
from .sources import Member, fingerprint, list_files, visit
from .writer import SCHEMA, Report, write_splits

FORMAT_VERSION = 1


class OrderingBuilder(datasets.GeneratorBasedBuilder):
    """A builder whose subclass reads one raw file at a time.

    Args:
        source: A file, a folder or an archive. Default: download the data.
        skip_broken: Count records that cannot be read, rather than stop at the first.
        kwargs: Those of `datasets.DatasetBuilder`, such as `cache_dir`.
    """

    VERSION = datasets.Version(f"{FORMAT_VERSION}.0.0")
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]  # what a document is, and the filters
    CREDIT: ClassVar[str]
    TERMS: ClassVar[str]
    LAYOUTS: ClassVar[str]  # what `source` may hold
    HOW_TO_GET: ClassVar[str]
    HUB_FILES: ClassVar[tuple[str, list[str]] | None] = None  # a dataset repository and patterns in it
    URLS: ClassVar[tuple[str, ...]] = ()

    def __init__(self, source: str | Path | None = None, *, skip_broken: bool = False, **kwargs: Any) -> None:
        self.files = self._download() if source is None else list_files(source)
        self.skip_broken = skip_broken
        # `datasets` keys its cache by this name, so a changed source never gets the old rows.
        super().__init__(config_name="-".join([fingerprint(self.files), *self.options()]), **kwargs)

    def options(self) -> list[str]:
        """All that changes the rows, other than the files."""
        return ["lenient"] if self.skip_broken else []

    def read(self, member: Member) -> Iterator[Item]:
        raise NotImplementedError

    def items(self) -> Iterator[Item]:
        return visit(self.files, self.read)

    def write(self, folder: Path) -> Report:
        """Write a Parquet file for each split that has documents."""
        report = write_splits(self.items(), folder, self.skip_broken)
        if not report.splits:
            found = "; ".join(report.omissions()) or "it holds no records"
            raise SourceError(f"The source gives no documents ({found}). It may hold: {self.LAYOUTS}")
        return report

    def _download(self) -> dict[str, Path]:
        files: dict[str, Path] = {}
        if not (self.HUB_FILES or self.URLS):
            raise SourceError(f"--source is missing. {self.HOW_TO_GET}")
        try:
            if self.HUB_FILES:
                repository, patterns = self.HUB_FILES
                root = Path(huggingface_hub.snapshot_download(repository, repo_type="dataset", allow_patterns=patterns))
                found = list_files(root).items()
                files.update({name: path for name, path in found if any(map(Path(name).match, patterns))})
            for url in self.URLS:
                files[url.rsplit("/", 1)[1]] = Path(datasets.DownloadManager().download(url))
        except Exception as error:  # the HTTP clients under these libraries raise many types
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise SourceError(
                f"Cannot download {self.TITLE} ({cause}). {self.HOW_TO_GET} Then give --source."
            ) from error
        return files

    def _info(self) -> datasets.DatasetInfo:
        features = datasets.Features.from_arrow_schema(SCHEMA)
        return datasets.DatasetInfo(description=self.ABOUT, citation=self.CREDIT, license=self.TERMS, features=features)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        # Which splits there are is known only once everything has been read.
        self._scratch = TemporaryDirectory()
        folder = Path(self._scratch.name)
        return [
            datasets.SplitGenerator(name=split, gen_kwargs={"path": str(folder / f"{split}.parquet")})
            for split in self.write(folder).splits
        ]

    def _generate_examples(self, **kwargs: Any) -> Iterator[tuple[int, dict[str, Any]]]:
        batches = pq.ParquetFile(kwargs["path"]).iter_batches(256)
        yield from enumerate(row for batch in batches for row in batch.to_pylist())
