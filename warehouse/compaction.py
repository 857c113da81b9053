"""Merges many small commits into one snapshot, which is much quicker to query."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from finreason.core.errors import FinreasonError
from finreason.sources.records import name_some
from finreason.warehouse import layout
from finreason.warehouse.catalogue import refresh_catalogue
from finreason.warehouse.integrity import verify
from finreason.warehouse.reader import connect
from finreason.warehouse.schemas.tables import SCHEMAS
from finreason.warehouse.views import literal


def compact() -> None:
    """Verifies every part first. Safe beside writers and readers, and if killed."""
    with layout.exclusively("compaction"):
        with layout.exclusively("commit"):  # so that the list has no gap
            contents = layout.list_contents()
        verify(contents)  # or the snapshot would give the damage a hash of its own
        _check_all_is_known(contents)
        if contents.commits:
            _write_snapshot(contents)
        _discard_leftovers(refresh_catalogue())


def _check_all_is_known(contents: layout.Contents) -> None:
    """A snapshot holds only the declared columns, and the folders that it replaces are removed."""
    for folder in contents.folders:
        if unknown := list(_unknown_in(folder)):
            raise FinreasonError(
                f"Nothing was compacted: {folder} holds {name_some(unknown)}, which this release "
                "does not know and would lose. Upgrade finreason, or move out what you put there."
            )


def _unknown_in(folder: Path) -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".parquet" and path.stem in SCHEMAS:
            declared = {field.name: field.type for field in SCHEMAS[path.stem]}
            for field in pq.read_schema(path):
                if declared.get(field.name) != field.type:
                    yield f"the column {path.stem}.{field.name} ({field.type})"
        elif path.name != layout.HASHES and not path.name.startswith("."):  # such as .DS_Store
            yield path.name


def _write_snapshot(contents: layout.Contents) -> None:
    folder = layout.snapshot_folder(contents.last_commit)
    try:
        with connect(contents) as connection, layout.publishing(folder) as staging:
            for table in SCHEMAS:
                target = literal(str(staging / f"{table}.parquet"))
                connection.execute(f"COPY stored.{table} TO {target} (COMPRESSION zstd)")
    except duckdb.Error as error:
        raise FinreasonError(f"Compaction failed, and nothing was lost. {error}") from error


def _discard_leftovers(catalogue_snapshot: int | None) -> None:
    """A catalogue that an analyst holds open stays on its snapshot, so its files stay too."""
    if catalogue_snapshot is None:
        return
    for number in layout.snapshot_numbers()[:-1]:
        if number != catalogue_snapshot:
            layout.discard(layout.snapshot_folder(number))
    for number in layout.commit_numbers():
        if number <= catalogue_snapshot:
            layout.discard(layout.commit_folder(number))
