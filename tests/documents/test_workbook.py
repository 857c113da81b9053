import io
import zipfile
from datetime import date

import openpyxl
import pytest

from finreason.core.errors import InputError


def workbook(rows, formats=(), change=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for address, number_format in dict(formats).items():
        book.active[address].number_format = number_format
    change(book)
    book.save(file)
    return file.getvalue()


def test_numbers_are_read_as_their_formats_mean(cells, clean):
    rows = [
        [None, 2025, 2024],
        ["Net sales", 1452.5, 1_320_000],
        ["Other income", -1021, "-"],
        ["Margin", 0.125, -0.03],
    ]
    formats = {"B2": '"$"#,##0', "C2": "#,##0,", "B3": "#,##0_);(#,##0)", "B4": "0.0%", "C4": "0%"}
    assert cells(workbook(rows, formats), "a.xlsx") == clean


def test_merged_headers_dates_and_hidden_sheets(cells):
    def change(book):
        book.active.merge_cells("B1:C1")
        book.create_sheet("Staff").append(["Employees", 90])
        book.create_sheet("Scratch").append(["Junk", 1])
        book["Scratch"].sheet_state = "hidden"

    rows = [[None, "At"], [None, date(2025, 3, 31), date(2024, 3, 31)], ["Cash", 1.234, 5]]
    assert cells(workbook(rows, change=change), "a.xlsx") == {
        ("Cash", "At March 31, 2025"): 1.234,
        ("Cash", "At March 31, 2024"): 5,
        ("Employees", ""): 90,
    }


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("=SUM(B2:B3)", 14),
        ("=($B$2 - B3) / B3", 1.5),
        ("=-Sheet!B2*10%", -1),
        ("=ROUND(average(B2,B3)/2.8,0)", 3),
        ("=B2/B9", None),
    ],
)
def test_a_formula_with_no_saved_result_is_worked_out(cells, formula, value):
    rows = [[None, 2025], ["Goods", 10], ["Services", "=2*2"], ["Result", formula]]
    assert cells(workbook(rows), "a.xlsx").get(("Result", "2025")) == value


@pytest.mark.parametrize("formula", ["=VLOOKUP(A1,A1:A1,1)", "=B1", '="a"&A1', "=SUM(C1:Z999999)"])
def test_a_formula_that_cannot_be_worked_out_is_named(read, formula):
    with pytest.raises(InputError, match=r"Sheet!B1 has no saved result.*save it again"):
        read(workbook([["Sales", formula]]), "a.xlsx")


def with_42_saved(book):
    """As every formula's result."""
    original, saved = zipfile.ZipFile(io.BytesIO(book)), io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name in original.namelist():
            content = original.read(name)
            archive.writestr(
                name, content.replace(b"<v></v>", b"<v/>").replace(b"<v/>", b"<v>42</v>")
            )
    return saved.getvalue()


def test_a_saved_result_is_used(cells):
    assert cells(with_42_saved(workbook([["Sales", "=NPV(1,2)"]])), "a.xlsx") == {("Sales", ""): 42}


def test_a_workbook_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("finreason.documents.readers.workbook.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="Unpacked, it is over the limit"):
        read(workbook([["Sales", 5]]), "a.xlsx")


@pytest.mark.parametrize(
    ("number_format", "value", "unit"),
    [
        ("#,##0.0_%_)", 1_500_000, ""),
        ("_-* #,##0.00 _€_-", 1_500_000, ""),
        ('_("$"* #,##0_)', 1_500_000, "$"),
        ('$#,##0.0,,"M"', 1.5, "$ million"),
        ('0.0000,,," B"', 0.0015, "billion"),
        ("0.000,\\k", 1500, "thousand"),
    ],
)
def test_padding_is_not_a_unit_and_a_scale_suffix_is(read, number_format, value, unit):
    book = workbook([[None, 2025], ["Sales", 1_500_000]], {"B2": number_format})
    [figure] = read(book, "a.xlsx").figures()
    assert (figure.value, str(figure.unit)) == (value, unit)


def test_a_stale_total_is_worked_out_again(cells, caplog):
    rows = [
        [None, 2025],
        ["Goods", 10],
        ["Services", 4],
        ["All", "=SUM(B2:B3)"],
        ["Half", "=B4*50%"],
    ]
    rows += [["Linked", "=[1]Other!A1"]]
    found = cells(with_42_saved(workbook(rows)), "a.xlsx")
    assert [found[row, "2025"] for row in ("All", "Half", "Linked")] == [14, 7, 42]
    assert "2 formulas, such as Sheet!B4, are out of date" in caplog.text
