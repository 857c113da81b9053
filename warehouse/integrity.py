"""Checks each Parquet part against its recorded hash. Parquet alone lets a flipped bit pass."""

from collections.abc import Iterator
from pathlib import Path

from finreason.core.errors import FinreasonError
from finreason.core.files import file_hash
from finreason.warehouse import layout

_MOST_NAMED = 5


def verify_warehouse() -> int:
    """The number of parts, all of which are intact; or an error that names those that are not."""
    adopt_older_parts()
    with layout.exclusively("compaction"):
        return verify(layout.list_contents())


def verify(contents: layout.Contents) -> int:
    parts = [pair for folder in contents.folders for pair in _recorded(folder)]
    damaged = [str(part) for part, known in parts if not part.is_file() or file_hash(part) != known]
    if damaged:
        more = f" and {len(damaged) - _MOST_NAMED} more" if damaged[_MOST_NAMED:] else ""
        raise FinreasonError(
            f"The warehouse is damaged. Missing or changed: {', '.join(damaged[:_MOST_NAMED])}"
            f"{more}. Restore each one's folder from a backup, or move that folder out of the "
            "warehouse to give up its results."
        )
    return len(parts)


def adopt_older_parts() -> None:
    """Release 1 recorded no hashes, so its parts are taken as they are found."""
    if _without_hashes():
        with layout.exclusively("compaction"):
            for folder in _without_hashes():
                layout.record_hashes(folder)


def _without_hashes() -> list[Path]:
    return [own for own in layout.list_contents().folders if not (own / layout.HASHES).exists()]


def _recorded(folder: Path) -> Iterator[tuple[Path, str]]:
    if (folder / layout.HASHES).exists():
        for line in (folder / layout.HASHES).read_text("ascii", "replace").splitlines():
            known, _, name = line.partition("  ")
            yield folder / (name or layout.HASHES), known
