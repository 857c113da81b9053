"""Merges many small commits into one snapshot, which is much quicker to query."""

import duckdb

from finreason.core.errors import FinreasonError
from finreason.warehouse import layout
from finreason.warehouse.catalogue import refresh_catalogue
from finreason.warehouse.integrity import adopt_older_parts, verify
from finreason.warehouse.reader import connect
from finreason.warehouse.schemas.tables import SCHEMAS
from finreason.warehouse.views import literal


def compact() -> None:
    """Verifies every part first. Safe beside writers and readers, and if killed."""
    adopt_older_parts()
    with layout.exclusively("compaction"):
        with layout.exclusively("commit"):  # so that the list has no gap
            contents = layout.list_contents()
        verify(contents)  # or the snapshot would give the damage a hash of its own
        if contents.commits:
            _write_snapshot(contents)
        _discard_leftovers(refresh_catalogue())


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
