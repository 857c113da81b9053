"""Small files that could take long are read in one pass, or refused."""

import gzip
import io
import zipfile

import openpyxl
import pytest

from finreason.core.errors import InputError
from finreason.documents import reading

SALES = b"(in millions),2024\nSales,5"


def workbook(rows, old=b"", new=b""):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return edited.getvalue()


def test_running_totals_with_no_saved_results_are_refused(read):
    rows = [["Day", "Sales", "To date"], *([n, 5, f"=SUM(B$2:B{n})"] for n in range(2, 2_000))]
    with pytest.raises(InputError, match=r"read over 1,000,000 cells.*save it again"):
        read(workbook(rows), "a.xlsx")


def test_sums_over_empty_ranges_are_refused(read):
    with pytest.raises(InputError, match="read over 1,000,000 cells"):
        read(workbook([["Total", "=SUM(D1:ZZ900000)"]]), "a.xlsx")


def test_a_row_with_a_huge_number_is_refused(read):
    data = workbook([["", 2024], ["Sales", 5]], b'<row r="2"', b'<row r="2000000000"')
    with pytest.raises(InputError, match="too far apart"):
        read(data, "a.xlsx")


def test_huge_spans_are_refused(read):
    row = "<tr><td rowspan=999999 colspan=999999>5</td></tr>"
    with pytest.raises(InputError, match="cells span one row"):
        read(f"<table>{row * 1000}</table>", "a.html")


def test_nested_superscripts(read):
    [figure] = read(f"<p>Sales were $5 million{'<sup> ' * 2000}", "a.html").figures()
    assert figure.value == 5
    with pytest.raises(InputError, match="nested over"):
        read(f"<p>5{'<sup>' * 5000}", "a.html")


def test_a_wide_and_sparse_table_is_refused(read):
    header = ",".join(f"Store {n}" for n in range(990))
    rows = [f"Item {n}{',' * (1 + n)}5" for n in range(989)]
    with pytest.raises(InputError, match="nearly all empty"):
        read("\n".join([header, *rows]))


def test_a_gzipped_file_is_read_by_its_inner_suffix(cells):
    assert cells(gzip.compress(SALES), "a.csv.gz") == {("Sales", "2024"): 5}


def test_the_size_limit_is_on_what_a_file_unpacks_to(read, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 10**6)
    with pytest.raises(InputError, match="Unpacked, it is over the limit of 1 MB"):
        read(gzip.compress(SALES + b"\n" * 10**6), "a.csv.gz")


def test_a_gzipped_file_that_is_cut_short(read):
    with pytest.raises(InputError, match="damaged"):
        read(gzip.compress(SALES)[:-9], "a.csv.gz")
