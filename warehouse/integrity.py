"""Checks each Parquet part against its recorded hash. Parquet alone lets a flipped bit pass.

A query checks the parts that it reads, and each version of a file once: `cache/verified-parts.json`
keeps the size, times and inode that a part had when it matched. `verify` trusts none of that.
"""

import json
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from finreason.core.errors import FinreasonError
from finreason.core.files import file_hash, write_text
from finreason.core.settings import home
from finreason.warehouse import layout

_MOST_NAMED = 5
_CLOCK_TICK_SECONDS = 2  # of the coarsest disk: a second write within it leaves the same times


class DamageError(FinreasonError):
    """A stored file is not as it was written."""


def verify_warehouse() -> int:
    """The number of parts, all of which are intact; or an error that names those that are not."""
    with layout.exclusively("compaction"):
        return verify(layout.list_contents())


def verify(contents: layout.Contents) -> int:
    """Reads every byte, since a failing disk changes a file and leaves its times."""
    hashes = _hashes(contents)
    damaged = [part for part, known in hashes.items() if known and not _matches(part, known)]
    if damaged:
        _memory_path().unlink(missing_ok=True)  # so that queries find it too
        raise _damage(damaged)
    return len(hashes)


class VerifiedParts:
    """The parts that one query reads."""

    def __init__(self, contents: layout.Contents) -> None:
        self._hashes = _hashes(contents)
        self._new: dict[str, str] = {}

    def of(self, table: str) -> list[Path]:
        name = f"{table}.parquet"
        parts = [part for part in self._hashes if part.name == name]
        if damaged := [part for part in parts if not self._is_intact(part)]:
            raise _damage(damaged)
        return parts

    def remember(self) -> None:
        if self._new:
            current = set(map(str, self._hashes))
            kept = {part: state for part, state in self._memory.items() if part in current}
            with suppress(OSError):  # a home that we may only read
                write_text(_memory_path(), json.dumps(kept | self._new))

    def _is_intact(self, part: Path) -> bool:
        if not (known := self._hashes[part]):
            return True
        try:
            found = part.stat()
        except FileNotFoundError:
            return False
        state = f"{known} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"
        if self._memory.get(str(part)) == state:
            return True
        is_at_rest = time.time() - found.st_ctime > _CLOCK_TICK_SECONDS
        if (is_intact := _matches(part, known)) and is_at_rest:
            self._new[str(part)] = state
        return is_intact

    @cached_property
    def _memory(self) -> dict[str, str]:
        try:
            return dict(json.loads(_memory_path().read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}


def _memory_path() -> Path:
    return home() / "cache" / "verified-parts.json"


def _hashes(contents: layout.Contents) -> dict[Path, str | None]:
    """Every part that there is or should be, in order, with its hash if it has one."""
    hashes: dict[Path, str | None] = {}
    for folder in contents.folders:
        present, recorded = layout.part_names(folder), layout.recorded_hashes(folder)
        is_whole = recorded and present <= recorded.keys()
        if (contents.has_every_hash and not is_whole) or "" in (*recorded, *recorded.values()):
            raise _damage([folder / layout.HASHES])
        hashes |= {folder / name: recorded.get(name) for name in sorted(present | set(recorded))}
    return hashes


def _matches(part: Path, known: str) -> bool:
    return part.is_file() and file_hash(part) == known


def _damage(paths: list[Path]) -> DamageError:
    more = f" and {len(paths) - _MOST_NAMED} more" if paths[_MOST_NAMED:] else ""
    return DamageError(
        f"The warehouse is damaged. Missing or changed: {', '.join(map(str, paths[:_MOST_NAMED]))}"
        f"{more}. Restore each one's folder from a backup, or move that folder out of the "
        "warehouse to give up its results."
    )
