"""Figures from notes, prose and other layouts than an American statement's."""

import pytest

ACCOUNTS = """# Wren Castings Limited

Accounts for the year ended 31 December 2024

## Income statement

| | 2024 £'000 | 2023 £'000 |
|---|---|---|
| Revenue | 8,000 | 7,000 |
| Cost of sales | (5,000) | (4,500) |
| Gross profit | 3,000 | 2,500 |
| Haulage | (400) | (350) |
| Exchange gains and losses | (100) | (50) |
| Operating profit | 2,500 | 2,100 |
| Profit before tax | 2,500 | 2,100 |
| Taxation | (500) | (400) |
| Profit for the year | 2,000 | 1,700 |

## Balance sheet

| | 2024 £'000 | 2023 £'000 |
|---|---|---|
| Stocks | 900 | 800 |
| Debtors | 1,100 | 1,000 |
| Cash at bank | 500 | 400 |
| Total assets | 2,500 | 2,200 |
| Net assets | 1,500 | 1,300 |

## 9. Debtors

| | 2024 £'000 | 2023 £'000 |
|---|---|---|
| Trade debtors | 850 | 790 |
| Prepayments | 250 | 210 |
| Total | 1,100 | 1,000 |

## 12. Warranty provision

| | 2024 £'000 | 2023 £'000 |
|---|---|---|
| Pumps | 135 | 120 |
| Valves | 405 | 280 |
| Total | 540 | 400 |

## 15. Current tax

| | 2024 £'000 | 2023 £'000 |
|---|---|---|
| Domestic | 310 | 260 |
| Foreign | 190 | 140 |
| Total current tax | 500 | 400 |

## 18. Key indicators

| | 2024 | 2023 |
|---|---|---|
| Scrap rate | 4.1% | 4.6% |
| Furnace uptime | 91.0% | 88.5% |

## 20. Pensions

The company expects to contribute £120,000 to the pension scheme in 2025.
"""


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ('"haulage" / revenue', 0.05),  # a cost, where the statement brackets its costs
        ('"exchange gains and losses"', -100e3),
        ('"trade debtors"', 850e3),
        ('"debtors"', 1100e3),
        ('"valves warranty provision" / "warranty provision"', 0.75),
        ('at(at(total_assets, "year end"), 2023)', 2200e3),
        ('at(total_assets, "year end")', 2500e3),
        ('at(basis("contribute to the pension scheme", "guidance"), 2025)', 120e3),
        ('by("current tax", parts("jurisdiction"))', {"Domestic": 310e3, "Foreign": 190e3}),
    ],
)
def test_a_query_on_small_accounts(company, query, value):
    answer = company(ACCOUNTS)(query)
    assert answer.value == pytest.approx(value), answer.reason


@pytest.mark.parametrize("query", ['at("scrap rate", "Q4 2024")', "revenue * total_assets"])
def test_a_query_that_the_accounts_cannot_answer(company, query):
    assert company(ACCOUNTS)(query).value is None


def test_a_years_rate_is_found_for_that_year(company):
    assert company(ACCOUNTS)('at("scrap rate", 2023)').value == 0.046
