"""Where the warehouse keeps its files.

    format-version                       a release refuses a higher number than its own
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
from finreason.warehouse.quality.older_data_docs import forbid_other_hosts
from finreason.warehouse.schemas.tables import FORMAT_VERSION

HASHES = "SHA256SUMS"
_FORMAT = "format-version"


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
    format_version: int = FORMAT_VERSION

    @property
    def has_every_hash(self) -> bool:
        """In format 1 a part may have none."""
        return self.format_version > 1

    @property
    def last_commit(self) -> int:
        return max(self.commits, default=self.snapshot)

    @property
    def folders(self) -> list[Path]:
        snapshot = [snapshot_folder(self.snapshot)] if self.snapshot else []
        return [*snapshot, *map(commit_folder, self.commits)]


def list_contents() -> Contents:
    version = stored_format()
    # Commits first: any that a compaction removes meanwhile are in the snapshot listed after.
    commits = commit_numbers()
    snapshot = max(snapshot_numbers(), default=0)
    return Contents(snapshot, tuple(number for number in commits if number > snapshot), version)


def stored_format() -> int:
    """Raises if it is a later release's. A warehouse with no marker yet is taken for format 1."""
    marker = root() / _FORMAT
    found = marker.read_text(encoding="utf-8", errors="replace").strip() if marker.exists() else ""
    if found not in ("", *map(str, range(1, FORMAT_VERSION + 1))):
        raise FinreasonError(
            f"The warehouse in {root()} has format {found[:20]!r}, and this release of finreason "
            f"reads format {FORMAT_VERSION}. Upgrade finreason, or set another FINREASON_HOME."
        )
    return int(found or 1)


@contextmanager
def exclusively(job: str) -> Iterator[None]:
    """Wait for other processes doing the same job. The lock dies with its process."""
    if stored_format() < FORMAT_VERSION:
        _migrate()
    with _lock(job):
        stored_format()  # a later release may have migrated it during the wait
        yield


def _lock(job: str) -> FileLock:
    return FileLock(root() / "locks" / job)


def _migrate() -> None:
    """No part is rewritten, and the marker changes last, so it is safe to kill and to repeat."""
    with _lock("compaction"), _lock("commit"):
        contents = list_contents()
        if not contents.has_every_hash:
            for folder in contents.folders:
                _record_hashes(folder)
            forbid_other_hosts()
        write_text(root() / _FORMAT, f"{FORMAT_VERSION}\n")


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `folder` if the block succeeds. Needs a lock held."""
    staging = root() / "staging" / folder.parent.name
    shutil.rmtree(staging, ignore_errors=True)  # left by a process that was killed
    with naming_full_disk(root()):
        staging.mkdir(parents=True)
        try:
            yield staging
            _record_hashes(staging)
            for path in (*staging.iterdir(), staging):
                _flush(path)
            folder.parent.mkdir(exist_ok=True)
            staging.rename(folder)
            _flush(folder.parent)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def part_names(folder: Path) -> set[str]:
    """Raises if a compaction has removed the folder, where a glob would quietly find nothing."""
    names = (path.name for path in folder.iterdir())
    return {name for name in names if name.endswith(".parquet") and not name.startswith(".")}


def recorded_hashes(folder: Path) -> dict[str, str]:
    """By each part's name; empty if the folder has no record."""
    try:
        lines = (folder / HASHES).read_text("ascii", "replace").splitlines()
    except FileNotFoundError:
        return {}
    return {name: known for known, _, name in (line.partition("  ") for line in lines)}


def _record_hashes(folder: Path) -> None:
    """Of the parts that have none. A recorded hash is never replaced."""
    known = recorded_hashes(folder)
    if new := {name: file_hash(folder / name) for name in part_names(folder) - known.keys()}:
        lines = (f"{digest}  {name}\n" for name, digest in sorted((known | new).items()))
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
