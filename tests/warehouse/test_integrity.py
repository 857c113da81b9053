import os
from random import Random

import pytest

from finreason.core.errors import FinreasonError
from finreason.core.files import file_hash
from finreason.warehouse import integrity, layout
from finreason.warehouse.compaction import compact
from finreason.warehouse.integrity import verify_warehouse
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


@pytest.fixture
def part():
    with record_run("answer") as run:
        run.add("answers", [{"answer": str(number)} for number in range(100)])
    return layout.commit_folder(1) / "answers.parquet"


def flip(path, bit):
    data = bytearray(path.read_bytes())
    data[bit // 8] ^= 1 << bit % 8
    path.write_bytes(data)


def test_each_of_forty_flipped_bits_is_found_and_its_file_named(part):
    for bit in Random(0).sample(range(part.stat().st_size * 8), 40):
        flip(part, bit)
        for check in (verify_warehouse, compact, lambda: fetch("from answers")):
            with pytest.raises(FinreasonError, match=str(part)):
                check()
        flip(part, bit)
    assert layout.snapshot_numbers() == []
    assert verify_warehouse() == 2


def test_a_snapshot_is_verified_and_a_missing_part_is_noticed(part):
    compact()
    merged = layout.snapshot_folder(1) / part.name
    merged.unlink()
    with pytest.raises(FinreasonError, match=str(merged)):
        compact()


def test_a_query_that_trips_on_damage_names_the_file(part):
    part.write_bytes(b"PAR1" + b"\xff" * 200 + part.read_bytes()[204:])
    with pytest.raises(FinreasonError, match=f"changed: {part}"):
        fetch("from answers")


def test_a_query_names_a_deleted_part_and_other_tables_still_answer(part):
    part.unlink()
    with pytest.raises(FinreasonError, match=f"changed: {part}"):
        fetch("from answers")
    assert len(fetch("from runs")) == 1


@pytest.mark.parametrize("lines_left", [None, 0, 1])
def test_lost_hashes_are_damage_and_are_not_made_again(part, lines_left):
    hashes = part.with_name(layout.HASHES)
    lines = hashes.read_text().splitlines(keepends=True)
    hashes.unlink() if lines_left is None else hashes.write_text("".join(lines[:lines_left]))
    with record_run("answer"):
        pass
    for check in (verify_warehouse, compact, lambda: fetch("from answers")):
        with pytest.raises(FinreasonError, match=f"changed: {hashes}"):
            check()


def test_each_version_of_a_part_is_hashed_once(part, monkeypatch):
    hashed = []
    monkeypatch.setattr(integrity, "file_hash", lambda path: hashed.append(path) or file_hash(path))
    for _ in range(2):  # just written, so a change might not show in its times
        fetch("from answers")
    assert hashed.count(part) == 2
    monkeypatch.setattr(integrity, "_CLOCK_TICK_SECONDS", -1)
    for _ in range(3):
        fetch("from answers")
    assert hashed.count(part) == 3

    before = part.stat()
    flip(part, 99)
    os.utime(part, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(FinreasonError, match=str(part)):
        fetch("from answers")


def test_damage_that_leaves_a_files_times_is_found_by_a_full_check(part, monkeypatch):
    monkeypatch.setattr(integrity, "_CLOCK_TICK_SECONDS", -1)
    fetch("from answers")
    monkeypatch.setattr(integrity, "file_hash", lambda path: "decayed")
    assert len(fetch("from answers")) == 100
    for check in (verify_warehouse, lambda: fetch("from answers")):
        with pytest.raises(FinreasonError, match="damaged"):
            check()
