"""Each invented file stands for a kind of fault, which must stay fixed in every format."""

import csv
import io
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    ("name", "concept", "year", "period", "value"),
    [
        ("cached-zero-a.xlsx", "gross_profit", 2024, "FY", 3_300_000),
        ("fiscal-year-a.md", "revenue", 2021, "FY", 912_400_000),
        ("split-year-a.csv", "rental_income", 2023, "FY", 5_200_000),
        ("mixed-scale-a.md", "shares_diluted", 2024, "FY", 162_000_000),
        ("mixed-scale-a.md", "net_income", 2024, "FY", 486_000_000),
        ("mixed-scale-a.md", "eps_diluted", 2024, "FY", 3),
        ("crore-a.csv", "revenue", 2024, "FY", 1_245_605_000_000),
        ("invented-a.md", "research_and_development", 2024, "FY", 48_000_000),
        ("invented-a.md", "employees", 2024, "FY", 1250),
        ("quarter-a.html", "revenue", 2024, "Q2", 52_800_000),
        ("quarter-a.html", "revenue", 2024, "6M", 101_300_000),
        ("nested-table-a.html", "revenue", 2024, "FY", 1_540_000_000),
        ("nested-table-a.html", "sga", 2023, "FY", 245_000_000),
        ("watermark-a.pdf", "net_income", 2024, "FY", 10_300_000),
        ("sideways-a.pdf", "revenue", 2023, "FY", 690_000_000),
        ("dr-cr-a.csv", "cash", 2024, "FY", 18_250),
        ("dr-cr-a.csv", "payables", 2024, "FY", 21_600),
        ("print-stamp-a.csv", "revenue", 2024, "FY", 412_000),
        ("print-stamp-a.csv", "revenue", 2025, "FY", None),
        ("short-year-a.csv", "revenue", 2023, "FY", 480_000_000),
        ("short-year-a.csv", "total_debt", 2023, "FY", None),
        ("hidden-cell-a.html", "research_and_development", 2023, "FY", 287_000_000),
        ("xbrl-sign-scale-a.html", "net_income", 2024, "FY", -27_000_000),
    ],
)
def test_the_case_gives_its_right_value(figures, name, concept, year, period, value):
    assert figures(CASES / name).get((concept, year, period)) == value


def as_html(rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"


def as_text(rows):
    return "\n".join(f"{first:40}" + "".join(f"{c:>30}" for c in rest) for first, *rest in rows)


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_pdf(rows):
    titles = [Paragraph(row[0]) for row in rows if len(row) == 1]
    table = Table([row for row in rows if len(row) > 1], hAlign="LEFT")
    SimpleDocTemplate(file := io.BytesIO()).build([*titles, table])
    return file.getvalue()


SAVERS = {"html": as_html, "txt": as_text, "xlsx": as_workbook, "pdf": as_pdf}


@pytest.mark.parametrize("suffix", SAVERS)
@pytest.mark.parametrize("path", sorted(CASES.glob("*.csv")), ids=lambda path: path.stem)
def test_the_same_rows_give_the_same_facts_in_any_format(figures, path, suffix):
    rows = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
    if suffix == "pdf":  # its standard fonts have no rupee sign
        rows = [[cell.replace("₹", "Rs.") for cell in row] for row in rows]
    assert figures(SAVERS[suffix](rows), f"a.{suffix}") == figures(path) != {}


def test_a_fiscal_year_keeps_its_name_and_its_dates(filing):
    read = filing(CASES / "fiscal-year-a.md")
    first = read.facts[0]
    assert (read.company, read.fiscal_year_end) == ("Pellam Pizza Co.", date(2022, 1, 2))
    assert (first.period_start, first.period_end) == (date(2021, 1, 4), date(2022, 1, 2))


def test_a_cell_of_a_workbook_is_cited(filing):
    assert filing(CASES / "cached-zero-a.xlsx").facts[0].source.endswith("sheet Income, cell B3")


def test_lakhs(figures):
    read = figures('(Rs. in lakhs),2024\nRevenue,"1,24,560.50"', "a.csv")
    assert read == {("revenue", 2024, "FY"): 12_456_050_000}


def test_labels_in_the_last_column_and_a_rule_of_dashes(filing):
    facts = filing("2023,2024,$ million\n-,-,\n480,530,Revenue\n80,92,Inventory", "a.csv").facts
    assert [fact.value for fact in facts] == [480e6, 530e6, 80e6, 92e6]
