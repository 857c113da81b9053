"""formats/N.txt lists the stored columns of format N. Once released, a listing never changes."""

import re
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from finreason.core.errors import FinreasonError
from finreason.warehouse import layout
from finreason.warehouse.compaction import compact
from finreason.warehouse.integrity import verify_warehouse
from finreason.warehouse.reader import fetch
from finreason.warehouse.schemas.tables import FORMAT_VERSION, stored_columns
from finreason.warehouse.writer import record_run


def listing(version):
    return (Path(__file__).parent / "formats" / f"{version}.txt").read_text().splitlines()


def marker():
    return layout.root() / "format-version"


def rewrite(folder, name, rows):
    """As another release would have written it, hash and all."""
    pq.write_table(rows, folder / name)
    (folder / layout.HASHES).unlink()
    marker().write_text("1\n")


def test_the_schemas_are_those_of_their_format():
    assert stored_columns() == listing(FORMAT_VERSION), (
        f"If format {FORMAT_VERSION} has been released, raise FORMAT_VERSION. Then run: "
        "python -m finreason.warehouse.schemas.tables > tests/warehouse/formats/VERSION.txt"
    )


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION))
def test_every_column_of_an_earlier_format_is_still_read(version):
    assert set(stored_columns()) >= set(listing(version)) > set()


def test_a_later_format_is_refused_before_any_work(store):
    store()
    marker().write_text(f"{FORMAT_VERSION + 1}\n")
    for use in (lambda: fetch("FROM runs"), compact, record_run("train").__enter__):
        with pytest.raises(FinreasonError, match=rf"format '{FORMAT_VERSION + 1}'.*Upgrade"):
            use()


def test_format_1_is_read_as_it_is_and_migrated_by_the_first_write(store):
    store(answers=[{"answer": "old", "unit": "dropped"}])
    folder = layout.commit_folder(1)
    rewrite(folder, "answers.parquet", pq.read_table(folder / "answers.parquet").drop(["unit"]))
    assert fetch("SELECT answer, unit FROM answers") == [{"answer": "old", "unit": None}]
    assert marker().read_text() == "1\n"

    store(answers=[{"answer": "new", "unit": "%"}])
    assert marker().read_text() == f"{FORMAT_VERSION}\n"
    assert verify_warehouse() == 4
    assert fetch("SELECT unit FROM answers ORDER BY answer") == [{"unit": "%"}, {"unit": None}]


def test_the_migration_cuts_older_data_docs_off_from_other_hosts(store, home):
    page = home / "data_docs/mine/validations/questions.html"
    page.parent.mkdir(parents=True)
    page.write_text('<html><head><script src="https://cdn.example/a.js"></script></head>rows')
    store()
    assert re.fullmatch(r"<html><head><meta [^>]*default-src 'none'.*rows", page.read_text())


def test_the_migration_keeps_a_hash_that_shows_damage_and_adds_those_that_are_missing(store):
    store(answers=[{"answer": "1"}])
    folder = layout.commit_folder(1)
    shutil.copy(folder / "answers.parquet", folder / "replies.parquet")
    (folder / "answers.parquet").write_bytes(b"damaged")
    marker().write_text("1\n")
    with pytest.raises(FinreasonError, match=rf"changed: {folder}/answers\.parquet\. "):
        verify_warehouse()


@pytest.mark.parametrize(
    ("name", "columns", "named"),
    [
        ("forecasts.parquet", {"value": [1]}, "forecasts.parquet"),
        ("answers.parquet", {"answer": ["1"], "colour": ["red"]}, "answers.colour"),
        ("answers.parquet", {"answer": [1.5]}, r"answers.answer \(double\)"),
        ("notes.txt", {"value": [1]}, "notes.txt"),
    ],
)
def test_compaction_stops_at_anything_that_it_does_not_know(store, name, columns, named):
    store()
    rewrite(layout.commit_folder(1), name, pa.table(columns))
    with pytest.raises(FinreasonError, match=f"Nothing was compacted.*{named}"):
        compact()
    assert (layout.snapshot_numbers(), layout.commit_numbers()) == ([], [1])
