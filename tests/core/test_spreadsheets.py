import csv
import io

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from finreason.core.spreadsheets import (
    SheetCell,
    Worksheet,
    printable,
    sheet_titles,
    workbook_bytes,
    write_csv,
)

AWKWARD = "=+-@;,'\"<>&\t\r\n 1a\0\x1b\x7f\x9b\ud800\ufffe\uffff€"


def opened(*sheets, **options):
    return openpyxl.load_workbook(io.BytesIO(workbook_bytes(sheets)), **options)


def as_csv(*cells):
    write_csv(file := io.StringIO(newline=""), [cells])
    return file.getvalue()


@settings(max_examples=15)
@given(st.lists(st.text(AWKWARD.replace("\r", ""), min_size=1), min_size=1, max_size=20))
@example(["=1+1", "{=A1}", "#N/A", "007", "https://example.com", "<r><t>a</t></r>", "<r>&</r>"])
def test_in_a_workbook_any_text_is_text(texts):
    cells = opened(Worksheet("a", [texts])).active[1]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (printable(text), "s", None) for text in texts
    ]


@given(st.text(AWKWARD))
def test_in_csv_no_text_is_a_formula_or_a_terminal_code(text):
    written = as_csv("label", text)
    assert not set(written.encode().decode().replace("\r\n", "")) & set("\0\r\x1b\x7f\x9b")
    [[_, cell]] = csv.reader(io.StringIO(written, newline=""))
    assert cell.replace("'", "") == printable(text).replace("'", "")
    for piece in cell.split(";"):
        assert not piece.startswith(("=", "+", "-", "@")) or cell.lstrip("+-").isdigit()


def test_what_cannot_be_shown_is_spelled_out():
    assert printable("a\ufffe\x1b[2J\ud800\ré\r\n") == "a\\ufffe\\x1b[2J\\ud800\\ré\r\n"


def test_a_cell_keeps_its_formula_result_format_and_note():
    total = SheetCell(3, formula="=A1+B1", number_format="0.0%", bold=True, note="page\ufffe 4")
    sheet = Worksheet("Sums", [[1, 2, total, float("nan"), None, "x" * 40_000]])
    cell = opened(sheet).active["C1"]
    assert (cell.value, cell.number_format, cell.font.bold) == ("=A1+B1", "0.0%", True)
    assert cell.comment.text == "page\\ufffe 4"
    [values] = opened(sheet, data_only=True).active.values
    assert values == (1, 2, 3, "nan", None, "x" * 32_766 + "…")
    assert as_csv(1, total) == "1,3\n"


@pytest.mark.parametrize("wanted", [["a/b", "A:B", "'", ""], ["x" * 40, "x" * 41, "\ufffe"]])
def test_any_titles_make_distinct_sheets(wanted):
    assert opened(*(Worksheet(title, []) for title in wanted)).sheetnames == sheet_titles(wanted)
