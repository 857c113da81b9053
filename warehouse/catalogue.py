"""`warehouse.duckdb`: the views, for analysts' own tools. It holds no results.

Its views read one snapshot and glob the commits after it, so an open connection sees new runs at
once. The file is changed only when the views, the snapshot or the folder's place have changed, and
then in place, under DuckDB's own lock: that keeps whatever an analyst created in it, and cannot
happen under an open connection. A stamp beside it says what it was last built from.
"""

import glob
import json
import logging
import re
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from finreason.core.files import atomic_path, content_hash, write_text
from finreason.warehouse import layout
from finreason.warehouse.schemas.tables import SCHEMAS
from finreason.warehouse.views import (
    CONFIG,
    create_statements,
    definitions,
    literal,
    select_parquet,
)

logger = logging.getLogger(__name__)


def catalogue_path() -> Path:
    return layout.root() / "warehouse.duckdb"


def refresh_catalogue() -> int | None:
    """Bring the catalogue up to date if it can be. Return the snapshot that it reads, if known."""
    try:
        with layout.exclusively("catalogue"):
            _rebuild_if_stale()
    except (duckdb.Error, OSError) as error:
        # Never a reason to fail a run: the results are in the Parquet files.
        is_open = re.search("set lock|already attached|file handle conflict", str(error))
        reason = "it is open in another program" if is_open else error
        logger.warning("%s will be updated later: %s", catalogue_path(), reason)
    return _read_stamp()[1]


def _stamp_path() -> Path:
    return layout.root() / "catalogue.json"


def _read_stamp() -> tuple[str | None, int | None]:
    try:
        stamp = json.loads(_stamp_path().read_bytes())
    except (FileNotFoundError, ValueError):
        return None, None
    return stamp["views"], stamp["snapshot"]


def _rebuild_if_stale() -> None:
    snapshot = layout.list_contents().snapshot
    statements = create_statements(lambda table: _select_growing(table, snapshot)) + [
        f"COMMENT ON VIEW {view.name} IS {literal(view.summary)}"
        for view in definitions().values()
        if view.is_view
    ]
    views_hash = content_hash(statements)
    if catalogue_path().exists() and _read_stamp()[0] == views_hash:
        return
    _write_empty_parts()
    if catalogue_path().exists():
        _define(catalogue_path(), statements)
    else:
        with atomic_path(catalogue_path()) as temporary:
            _define(temporary, statements)
    write_text(_stamp_path(), json.dumps({"views": views_hash, "snapshot": snapshot}))


def _define(path: Path, statements: list[str]) -> None:
    with duckdb.connect(config=CONFIG) as connection:
        # The old storage format lets tools that embed DuckDB 1.x open the file.
        connection.execute(f"ATTACH {literal(str(path))} AS catalogue (STORAGE_VERSION 'v1.0.0')")
        _stamp_path().unlink(missing_ok=True)  # if we are killed, no stamp is better than a lie
        connection.execute(";\n".join(["USE catalogue", "BEGIN", *statements, "COMMIT"]))
        connection.execute("CHECKPOINT")


def _select_growing(table: str, snapshot: int) -> str:
    name = f"{table}.parquet"
    commits = layout.commit_folder(0).parent
    recent = select_parquet(table, [f"{glob.escape(str(commits))}/{'[0-9]' * 10}/{name}"])
    if not snapshot:
        return recent
    # DuckDB applies a filter on `filename` before it opens a file, so the commits that are in
    # the snapshot may be removed while a query runs.
    folder = layout.snapshot_folder(snapshot)
    is_there = name in layout.recorded_hashes(folder) or (folder / name).exists()
    compacted = select_parquet(table, [glob.escape(str(folder / name))] if is_there else [])
    last_compacted = literal(str(layout.commit_folder(snapshot) / name))
    return f"{compacted} UNION ALL {recent} WHERE filename > {last_compacted}"


def _write_empty_parts() -> None:
    """A glob that matches nothing is an error."""
    for table, schema in SCHEMAS.items():
        if not (path := layout.commit_folder(0) / f"{table}.parquet").exists():
            with atomic_path(path) as temporary:
                pq.write_table(schema.empty_table(), temporary)
