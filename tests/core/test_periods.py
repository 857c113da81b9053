import pytest

from finreason.core.model_spellings import spell_years
from finreason.core.periods import is_period, years_covered, years_in


@pytest.mark.parametrize(
    "label",
    ["2024", "FY24", "FY 24", "FY2024", "F24", "2024E", "Q1 '24", "1Q24", "Dec-24", "12/31/24",
     "31.12.2024", "2024-12-31", "31-Dec-24", "FY23/24", "Year ended June 30, 2024"],
)  # fmt: skip
def test_a_period_names_its_year(label):
    assert is_period(label)
    assert set(years_in(label)) == {"2024"}
    assert spell_years(spell_years(label)) == spell_years(label)


@pytest.mark.parametrize("text", ["$2024", "2,024", "12024", "December 24", "$'000", "Q1 24%"])
def test_other_numbers_are_not_years(text):
    assert years_in(text) == []


def test_each_short_year_is_spelled():
    assert spell_years("from FY23 (2023) to FY24") == "from FY23 (2023) to FY24 (2024)"


def test_a_label_that_only_holds_a_year_is_no_period():
    assert not is_period("Notes due 2024")


def test_a_january_date_may_end_the_fiscal_year_before():
    assert years_covered("January 3, 2020 and June 30, 2017 %") == {"2020", "2019", "2017"}


def test_an_amount_of_money_is_no_year():
    assert years_in("$2000, ₹2001 or USD2002 in 2024") == ["2024"]
