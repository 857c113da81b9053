import gzip
import re
from datetime import date
from pathlib import Path

import pytest

EXCERPTS = Path(__file__).parent / "excerpts"
APPLE = EXCERPTS / "apple-10-k-2024.html.gz"
COCA_COLA = EXCERPTS / "coca-cola-10-q-2025.html.gz"
TWELVE = (
    *("revenue", "operating_income", "net_income", "income_tax", "eps_diluted", "cash"),
    *("current_assets", "total_assets", "current_liabilities", "equity"),
    *("operating_cash_flow", "capex"),
)


def without_tags(path):
    html = gzip.decompress(path.read_bytes()).decode()
    return re.sub(r"(?s)<ix:header>.*</ix:header>|</?ix:[^>]*>", "", html)


def test_a_tagged_annual_report(filing):
    read = filing(APPLE)
    assert (read.company, read.form) == ("Apple Inc.", "10-K")
    assert read.fiscal_year_end == date(2024, 9, 28)
    capex = next(fact for fact in read.facts if fact.concept == "capex")
    assert capex[:11] == (
        *("capex", "Payments for acquisition of property, plant and equipment", None),
        *(9_447_000_000, "USD", date(2023, 10, 1), date(2024, 9, 28), 2024, "FY", "cash flow"),
        "CONSOLIDATED STATEMENTS OF CASH FLOWS, table 3",
    )
    revenues = {f.segment: f.value for f in read.facts[::-1] if f.concept == "revenue"}
    assert revenues == {"Product": 294_866e6, "Service": 96_169e6, None: 391_035e6}
    assert read.checks
    assert not read.warnings


def test_a_quarter_stands_beside_its_year_to_date_and_a_minority_is_left_out(figures):
    read = figures(COCA_COLA)
    assert read["net_income", 2025, "Q2"] == 3_810e6
    assert read["net_income_including_noncontrolling", 2025, "Q2"] == 3_803e6
    assert read["revenue", 2025, "6M"] == 23_664e6


@pytest.mark.parametrize("path", [APPLE, COCA_COLA], ids=["10-K", "10-Q"])
def test_without_its_tags_a_filing_gives_the_same_facts(filing, path):
    def core(read):
        return {
            (f.concept, f.value, f.unit, f.period_end, f.fiscal_year, f.fiscal_period, f.statement)
            for f in read.facts
            if f.concept in TWELVE and not f.segment and f.label
            if (f.statement == "cash flow") == (f.concept in TWELVE[-2:])
        }

    tagged, stripped = filing(path), filing(without_tags(path))
    assert (tagged.is_tagged, stripped.is_tagged) == (True, False)
    assert {fact[0] for fact in core(tagged)} == set(TWELVE)
    assert core(stripped) == core(tagged)


def test_a_release_in_pdf(filing):
    read = filing(EXCERPTS / "ulta-release-2022.pdf")
    latest = [fact for fact in read.facts if fact.period_end == date(2023, 1, 28)]
    assert read.company == "Ulta Beauty, Inc."
    assert [(f.fiscal_period, f.value) for f in latest if f.concept == "revenue"] == [
        ("Q4", 3_226_773_000),
        ("FY", 10_208_580_000),
    ]
    # The cash flow statement has a line of the same name.
    [inventory] = [fact for fact in latest if fact.concept == "inventory"]
    assert (inventory.value, inventory.period_start) == (1_603_451_000, None)
    assert inventory.source == "Condensed Consolidated Balance Sheets, page 2"
