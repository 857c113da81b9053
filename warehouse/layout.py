"""Where the warehouse keeps its files.

    recent/0000000042/TABLE.parquet      the rows of commit 42: one attempt at one run
    compacted/0000000040/TABLE.parquet   a snapshot: the rows of every commit up to 40
    either/NUMBER/SHA256SUMS             the hash of each part, as `sha256sum` writes it

A folder is filled elsewhere, renamed into place and never changed, so it appears whole or not at
all. The warehouse is the newest snapshot plus the commits after it; anything older is left over.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from finreason.core.errors import FinreasonError
from finreason.core.files import file_hash, naming_full_disk, write_text
from finreason.core.settings import home
from finreason.warehouse.schemas.tables import FORMAT_VERSION

HASHES = "SHA256SUMS"


def root() -> Path:
    return home() / "warehouse"


def commit_folder(number: int) -> Path:
    return root() / "recent" / f"{number:010d}"


def snapshot_folder(number: int) -> Path:
    return root() / "compacted" / f"{number:010d}"


def commit_numbers() -> list[int]:
    return _numbers_in(root() / "recent")


def snapshot_numbers() -> list[int]:
    return _numbers_in(root() / "compacted")


def _numbers_in(folder: Path) -> list[int]:
    # Number 0 is not data: it holds the empty files that keep the catalogue's globs from failing.
    return sorted({int(path.name) for path in folder.glob("[0-9]" * 10)} - {0})


@dataclass(frozen=True)
class Contents:
    """What the warehouse held at one moment."""

    snapshot: int  # 0 before the first compaction
    commits: tuple[int, ...]

    @property
    def last_commit(self) -> int:
        return max(self.commits, default=self.snapshot)

    @property
    def folders(self) -> list[Path]:
        snapshot = [snapshot_folder(self.snapshot)] if self.snapshot else []
        return [*snapshot, *map(commit_folder, self.commits)]

    def files(self, table: str) -> list[Path]:
        # Listing a folder that a compaction has removed raises, where a test for the file would
        # quietly lose its rows.
        paths = (folder / f"{table}.parquet" for folder in self.folders)
        return [path for path in paths if path in path.parent.iterdir()]


def list_contents() -> Contents:
    check_format()
    # Commits first: any that a compaction removes meanwhile are in the snapshot listed after.
    commits = commit_numbers()
    snapshot = max(snapshot_numbers(), default=0)
    return Contents(snapshot, tuple(number for number in commits if number > snapshot))


def check_format() -> None:
    marker = root() / "format-version"
    found = marker.read_text(encoding="utf-8", errors="replace").strip() if marker.exists() else ""
    if found not in ("", *map(str, range(1, FORMAT_VERSION + 1))):
        raise FinreasonError(
            f"The warehouse in {root()} has format {found[:20]}, and this release of finreason "
            f"reads format {FORMAT_VERSION}. Upgrade finreason, or set another FINREASON_HOME."
        )


@contextmanager
def exclusively(job: str) -> Iterator[None]:
    """Wait for other processes doing the same job. The lock dies with its process."""
    check_format()
    with FileLock(root() / "locks" / job):
        marker = root() / "format-version"
        if not marker.exists() or marker.read_text(encoding="utf-8") != f"{FORMAT_VERSION}\n":
            write_text(marker, f"{FORMAT_VERSION}\n")
        yield


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `folder` if the block succeeds. Needs a lock held."""
    staging = root() / "staging" / folder.parent.name
    shutil.rmtree(staging, ignore_errors=True)  # left by a process that was killed
    with naming_full_disk(root()):
        staging.mkdir(parents=True)
        try:
            yield staging
            record_hashes(staging)
            for path in (*staging.iterdir(), staging):
                _flush(path)
            folder.parent.mkdir(exist_ok=True)
            staging.rename(folder)
            _flush(folder.parent)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def record_hashes(folder: Path) -> None:
    lines = (f"{file_hash(part)}  {part.name}\n" for part in sorted(folder.glob("*.parquet")))
    write_text(folder / HASHES, "".join(lines))


def discard(folder: Path) -> None:
    """Remove a folder at one stroke, so that no reader finds it half empty. Needs a lock held."""
    trash = root() / "staging" / "discarded"
    shutil.rmtree(trash, ignore_errors=True)
    trash.parent.mkdir(exist_ok=True)
    shutil.rmtree(folder.rename(trash))


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
