import os
import subprocess
import sys
from pathlib import Path

import pytest

from finreason.core.errors import InputError
from finreason.documents import reading
from finreason.registry import filings
from finreason.registry.filings import ReportFile, file_names, report_files

SALES = "Acme Inc.\n(in millions),31 Dec 2024\nSales,1.250\nNet income,5.5"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.csv").write_text(SALES)
    return tmp_path / "a.csv"


def test_what_another_process_read_is_not_parsed_again(path, home, monkeypatch):
    script = f"from {filings.__name__} import *; ReportFile(Path({str(path)!r})).filing()"
    subprocess.run([sys.executable, "-c", script], check=True)
    with monkeypatch.context() as patch:
        patch.delattr(reading, "parse_document")
        cached = (file := ReportFile(path.rename(path.with_stem("b")))).filing()
        assert [own.rows for own in file.tables().values()] == [
            [["Sales", "1.250"], ["Net income", "5.5"]]
        ]
    monkeypatch.setenv("FINREASON_HOME", str(home / "other"))
    assert cached == ReportFile(path.with_stem("b")).filing()


def test_the_content_the_options_and_the_version_are_in_the_key(path, monkeypatch):
    assert ReportFile(path).filing().facts[0].value == 1.25e6
    assert ReportFile(path, "comma").filing().facts[0].value == 1250e6
    path.write_text(SALES.replace("1.250", "1.350"))
    assert (file := ReportFile(path)).filing().facts[0].value == 1.35e6
    monkeypatch.setattr(reading, "VERSION", reading.VERSION + 1)
    assert ReportFile(path).key != file.key


@pytest.mark.parametrize("damage", ["", "{", "{}", "[1]"])
def test_a_damaged_entry_is_read_again(path, home, damage):
    first = ReportFile(path).filing()
    [entry] = (home / "cache/reports").glob("*.facts")
    entry.write_text(damage)
    assert ReportFile(path).filing() == first


def test_an_entry_with_one_digit_changed_is_rebuilt(path, home):
    first = ReportFile(path).filing()
    [entry] = (home / "cache/reports").glob("*.facts")
    intact = entry.read_bytes()
    place = intact.index(repr(first.facts[0].value).encode(), intact.index(b"\n"))
    entry.write_bytes(intact[:place] + bytes([intact[place] ^ 4]) + intact[place + 1 :])
    assert ReportFile(path).filing() == first
    assert entry.read_bytes() == intact


def test_the_entry_that_was_used_longest_ago_makes_room(path, home, monkeypatch):
    def entry(number):
        path.write_text(f"{SALES}{number}")
        (file := ReportFile(path)).filing()
        file.tables()
        return set((home / "cache/reports").glob(f"{file.key}*"))

    first, second = entry(1), entry(2)
    for age, own in enumerate((*first, *second)):
        os.utime(own, (age, age))
    monkeypatch.setattr(filings, "CACHE_BYTES", 2.01 * sum(own.stat().st_size for own in first))
    assert entry(1) | entry(3) == set((home / "cache/reports").iterdir())


def test_files_of_one_name_are_told_apart():
    paths = [*map(Path, ("a/2023/10-K.pdf", "b/2023/10-K.pdf", "a/2024/10-K.pdf", "a/q.pdf"))]
    assert [*file_names(paths).values()] == [*map(str, paths[:2]), "2024/10-K.pdf", "q.pdf"]


def test_a_folder_gives_its_reports(path, tmp_path):
    for name in ("b.html.gz", "~$c.xlsx", "logo.png"):
        (tmp_path / name).touch()
    assert [own.name for own in report_files([tmp_path, path])] == ["a.csv", "b.html.gz"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="holds no reports"):
        report_files([tmp_path / "empty"])
