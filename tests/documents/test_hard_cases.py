"""Files that were once misread, many after a fault that users reported in another tool."""

from pathlib import Path

import pytest

from finreason.core.basis import Basis

FOLDER = Path(__file__).with_name("hard_cases")


@pytest.mark.parametrize(
    ("name", "concept", "year", "value", "more"),
    [
        ("restated-a.html", "revenue", 2023, 79_400_000, {}),
        ("restated-a.html", "revenue", 2023, 84_600_000, {"basis": "as first reported"}),
        ("stock-split-a/later.html", "eps_diluted", 2023, 1.0, {}),
        ("stock-split-a/earlier.html", "eps_diluted", 2023, 4.0, {}),
        ("continuing-eps-a.html", "eps_diluted", 2024, 3.2, {"basis": "continuing operations"}),
        ("continuing-eps-a.html", "eps_diluted", 2024, 2.0, {}),
        ("predecessor-a.html", "revenue", 2023, 388e6, {"fiscal_period": None, "months": 8}),
        ("predecessor-a.html", "revenue", 2022, 498e6, {"entity": "predecessor"}),
        ("long-period-a.md", "revenue", 2025, 18_750_000, {"months": 15}),
        ("long-period-a.md", "revenue", 2023, 14_200_000, {"months": 12}),
        ("class-eps-a.html", "eps_diluted", 2024, 4.29, {"share_class": "A"}),
        ("class-eps-a.html", "eps_basic", 2024, 4.0, {"share_class": "B"}),
        ("basic-and-diluted-a.html", "eps_basic", 2024, -0.79, {}),
        ("basic-and-diluted-a.html", "eps_diluted", 2024, -0.79, {}),
        ("bank-revenue-a.html", "revenue", 2024, 155e6, {}),
        ("group-company-a.html", "total_assets", 2024, 64e6, {}),
        ("group-company-a.html", "total_assets", 2024, 31.5e6, {"entity": "parent"}),
        ("standalone-a.md", "net_income", 2025, 1110e6, {}),
        ("standalone-a.md", "net_income", 2025, 820e6, {"entity": "parent"}),
        ("second-currency-a.html", "revenue", 2024, 7.3e9, {"unit": "CNY"}),
        ("second-currency-a.html", "revenue", 2024, 1e9, {"currency_role": "convenience"}),
        ("monthly-year-a.csv", "net_income", 2024, 70_500, {}),
        ("total-income-a.csv", "revenue", 2024, 400_000, {}),
        ("budget-a.csv", "revenue", 2024, 12e6, {"scenario": "budget"}),
        ("budget-a.csv", "revenue", 2024, 11.4e6, {}),
        ("forecast-a.xlsx", "revenue", 2024, 22.8e6, {}),
        ("forecast-a.xlsx", "revenue", 2026, 30.5e6, {"scenario": "forecast"}),
        ("ttm-a.csv", "net_income", None, 600_000, {"fiscal_period": "TTM"}),
        ("quarter-dates-a.csv", "revenue", 2024, 450e6, {"fiscal_period": "Q1"}),
        ("side-by-side-a.pdf", "total_assets", 2024, 2.7e9, {}),
        ("exceptional-columns-a.html", "net_income", 2024, 52e6, {}),
        ("adjusted-table-a.md", "revenue", 2025, 19.5e6, {}),
        ("adjusted-table-a.md", "revenue", 2025, 17.2e6, {"basis": "adjusted"}),
        ("net-assets-a.md", "total_assets", 2025, 570_000, {}),
        ("net-assets-a.md", "current_liabilities", 2025, 180_000, {}),
        ("pl-reserve-a.html", "net_income", 2025, 12_300, {}),
        ("uk-group-tags-a.html", "net_income", 2024, 1_364_300, {}),
        ("row-tables-a.html", "revenue", 2024, 9_420_600, {}),
        ("cents-heading-a.html", "net_income", 2025, -7.1e6, {}),
        ("cents-heading-a.html", "eps_basic", 2025, -0.0355, {}),
        ("subhead-scale-a.pdf", "net_income", 2024, 1_910_000, {}),
        ("currency-corner-a.csv", "revenue", 2024, 845_000, {"unit": "GBP"}),
    ],
)
def test_a_concept_has_its_one_right_figure(filing, name, concept, year, value, more):
    wanted = Basis()._asdict() | {"concept": concept, "segment": None, "fiscal_year": year}
    wanted |= {"fiscal_period": "FY"} | more
    facts = filing(FOLDER / name).facts
    assert {f.value for f in facts if wanted.items() <= f._asdict().items()} == {value}


def test_a_month_is_a_period_of_its_own(filing):
    facts = filing(FOLDER / "monthly-year-a.csv").facts
    months = [f for f in facts if (f.concept, f.fiscal_period) == ("net_income", "M")]
    march = months[2]
    assert (str(march.period_start), str(march.period_end)) == ("2024-03-01", "2024-03-31")
    assert (march.value, len(months)) == (5000, 12)
