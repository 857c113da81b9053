"""Tarn Instruments is invented. Its 2024 report renames, regroups and re-signs lines of 2023's."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from finreason.ask.tables.printed import ColumnPeriod, PrintedLine, PrintedStatement, StatementCell
from finreason.ask.tables.sums import find_sums
from finreason.cli.app import app
from finreason.core.errors import InputError
from finreason.core.report_facts import ReportFact

TARN = Path(__file__).with_name("tarn")
YEARS = [TARN / "10-k-2023.md", TARN / "10-k-2024.md"]
EXCERPTS = Path(__file__).parents[2] / "documents/excerpts"


def invoke(*arguments):
    return CliRunner().invoke(app, ["statements", *map(str, arguments)], catch_exceptions=False)


def statements(*arguments):
    found = json.loads(invoke(*arguments, "--json").stdout)["statements"]
    return {own["statement"]: own for own in found}


def row(statement, label, occurrence=0):
    line = [own for own in statement["lines"] if own["label"] == label][occurrence]
    cells = zip(statement["columns"], line["cells"], strict=True)
    return {
        column["period"]: cell["reason"] or cell["value"] / line["scale"]
        for column, cell in cells
        if cell["reason"] or cell["value"] is not None
    }


def test_lines_are_matched_across_filings_and_stay_in_printed_order():
    found = statements(*YEARS)
    income = found["income"]
    assert [own["label"] for own in income["lines"]][2:8] == [
        *("Gross profit", "Research and development", "Selling and administrative"),
        *("Restructuring", "Operating income", "Interest expense"),
    ]
    assert row(income, "Research and development") == {"FY2022": 141, "FY2023": 150, "FY2024": 172}
    assert row(income, "Interest expense") == {"FY2022": 24, "FY2023": 21, "FY2024": 19}
    assert row(income, "Restructuring") == {"FY2023": 0, "FY2024": 30}
    assert row(found["cash flow"], "Other", 1) == {"FY2022": -6, "FY2023": 4, "FY2024": 9}
    assert all(column["adds_up"] for own in found.values() for column in own["columns"])


def test_a_column_is_wholly_as_last_restated_or_wholly_as_reported():
    restated, reported = (statements(*YEARS, *flag)["income"] for flag in ([], ["--as-reported"]))
    lines = ("Cost of sales", "Selling and administrative", "Diluted earnings per share")
    assert [row(restated, label)["FY2023"] for label in lines] == [1190, 260, 1.5]
    assert [row(reported, label)["FY2023"] for label in lines] == [1200, 250, 3.0]
    assert [own["basis"] for own in reported["columns"]] == [YEARS[0].name] * 2 + [YEARS[1].name]
    assert "FY2022: It may be on another basis than FY2023" in restated["notes"][0]
    assert restated["lines"][1]["cells"][1]["restated_from"] == 1200e6


def test_quarters_are_derived_only_from_figures_on_one_basis():
    found = statements(TARN, "--quarterly")
    income, cash = found["income"], found["cash flow"]
    twelve_months = "TTM to 2025-03-31"
    assert row(income, "Revenue") == {
        **{"Q3 FY2023": 505, "Q4 FY2023": 530, "Q1 FY2024": 530, "Q3 FY2024": 590},
        **{"Q4 FY2024": 620, "Q1 FY2025": 610, twelve_months: 2380},
    }
    assert row(income, "Interest expense")["Q4 FY2024"] == 5  # 19, and (14) for nine months
    assert "two bases" in row(income, "Cost of sales")["Q4 FY2024"]
    assert "cannot be subtracted" in row(income, "Diluted earnings per share")[twelve_months]
    assert "does not print" in row(cash, "Deferred income taxes")["Q4 FY2024"]
    assert isinstance(row(cash, "Other")["Q4 FY2024"], str)
    assert row(cash, "Cash at beginning of period")["Q4 FY2024"] == 362
    assert row(cash, "Cash at end of period")["Q4 FY2024"] == 395
    assert row(cash, "Cash at beginning of period")[twelve_months] == 322


def test_the_first_quarter_is_the_half_year_less_the_second():
    income = statements(EXCERPTS / "coca-cola-10-q-2025.html.gz", "--quarterly")["income"]
    assert row(income, "Net Operating Revenues")["Q1 FY2025"] == 23_664 - 12_535


def test_a_column_that_does_not_add_up_says_so(tmp_path):
    (path := tmp_path / "a.md").write_text(YEARS[0].read_text().replace("| 402 |", "| 442 |"))
    balance = statements(path)["balance"]
    assert [own["adds_up"] for own in balance["columns"]] == [True, False]
    assert '"Total current assets" is -40 from the sum' in invoke(path).stdout


@pytest.mark.parametrize(
    ("rows", "subtotals"),
    [
        (
            "Revenue 900 800;Oil 610 500;Power 270 285;Fees 20 15;Wages (413) (402);"
            "Depreciation (51) (47);Finance costs (12) (9);Profit before tax 424 342",
            ["Revenue", "Profit before tax"],
        ),
        (
            "Revenue 900 800;Rent 111 104;Wages 413 402;Total expenses 524 506;Fines (7) (3);"
            "Grants 31 17;Interest 5 8;Impairment (43) (61);Exchange 2 (1);"
            "Profit before tax 364 254",
            ["Total expenses", "Profit before tax"],
        ),
    ],
)
def test_totals_over_their_parts_and_costs_among_signed_lines_are_traced(tmp_path, rows, subtotals):
    lines = (",".join(own.rsplit(" ", 2)) for own in rows.split(";"))
    heading = "Consolidated income statement\n(in millions),2024,2023\n"
    (path := tmp_path / "a.csv").write_text(heading + "\n".join(lines))
    income = statements(path)["income"]
    assert [own["label"] for own in income["lines"] if own["is_subtotal"]] == subtotals
    assert all(own["adds_up"] for own in income["columns"])


def test_the_workbook_has_live_subtotals_formats_and_sources(tmp_path):
    invoke(EXCERPTS / "apple-10-k-2024.html.gz", "--out", out := tmp_path / "model.xlsx")
    sheet = openpyxl.load_workbook(out)["Income statement"]
    cells = {own[0].value: own[4] for own in sheet.iter_rows()}
    assert cells["Gross margin"].value == (
        f"={cells['Total net sales'].coordinate}-{cells['Total cost of sales'].coordinate}"
    )
    research = cells["Research and development"]
    assert (research.value, research.number_format) == (31370, "#,##0_);(#,##0)")
    assert "apple-10-k-2024.html.gz, CONSOLIDATED STATEMENTS OF OPERATIONS" in research.comment.text


def test_what_cannot_be_done_is_refused(tmp_path):
    with pytest.raises(InputError, match="different companies: Tarn Instruments"):
        invoke(YEARS[0], EXCERPTS / "apple-10-k-2024.html.gz")
    with pytest.raises(InputError, match="print no quarters"):
        invoke(*YEARS, "--quarterly")
    (path := tmp_path / "staff.csv").write_text("Site,2024\nLeeds,40\nYork,12\n")
    with pytest.raises(InputError, match="No income statement"):
        invoke(path)
    with pytest.raises(InputError, match="write over the input"):
        invoke(path, "--out", path)
    shutil.copy(YEARS[0], path := tmp_path / "a.md")
    with pytest.raises(InputError, match="must end in"):
        invoke(path, "--out", tmp_path / "model.pdf")


@settings(max_examples=25)
@given(st.randoms(use_true_random=True), st.lists(st.integers(2, 6), min_size=2, max_size=4))
def test_nested_subtotals_are_found_whatever_the_signs(random, sizes):
    periods = [ColumnPeriod(year, "FY") for year in (2022, 2023, 2024)]

    def line(label, values):
        cells = {p: StatementCell(v, "", "", 0) for p, v in zip(periods, values, strict=True)}
        return PrintedLine(ReportFact(None, label, None, values[0], "USD"), cells)

    def total(parts):
        return line("Total", [sum(own.value(p) * sign for own, sign in parts) for p in periods])

    lines, wanted, subtotals = [], {}, []
    for size in sizes:
        figures = [
            line("Item", [random.randint(10**4, 10**7) for _ in periods]) for _ in range(size)
        ]
        parts = [(own, random.choice((1, -1)) if place else 1) for place, own in enumerate(figures)]
        wanted[subtotal := total(parts)] = parts
        lines += [*figures, subtotal]
        subtotals.append((subtotal, 1))
    wanted[grand := total(subtotals)] = subtotals
    find_sums(PrintedStatement("cash flow", "", None, periods, [*lines, grand]))
    assert {own: own.parts for own in [*lines, grand] if own.parts} == wanted
