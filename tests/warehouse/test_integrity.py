from random import Random

import pytest

from finreason.core.errors import FinreasonError
from finreason.warehouse import layout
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
        for check in (verify_warehouse, compact):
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


def test_parts_without_a_hash_get_theirs_at_the_next_run(part):
    (part.parent / layout.HASHES).unlink()
    with record_run("answer"):
        pass
    flip(part, 99)
    with pytest.raises(FinreasonError, match=str(part)):
        verify_warehouse()
