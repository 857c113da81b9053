from random import Random

import pytest

from finreason import InputError


def annual(year, rows, name="Corvid Systems, Inc."):
    """Each row has this year's figure and last year's."""
    lines = "".join(f"| {label} | {new} | {old} |\n" for label, (new, old) in rows.items())
    return (
        f"# {name}\n\nAnnual report on Form 10-K for the fiscal year ended December 31, {year}\n\n"
        "## Consolidated Statements of Income\n\n(in millions, except per share amounts)\n\n"
        f"| Year ended December 31, | {year} | {year - 1} |\n|---|---|---|\n{lines}"
    )


def results(revenue, profit, shares=100):
    return {
        "Revenue": [f"${own:,}" for own in revenue],
        "Net income": profit,
        "Diluted earnings per share": [f"${own / shares:.2f}" for own in profit],
        "Diluted weighted average shares": (shares, shares),
    }


@pytest.mark.parametrize("shares", [400, 150, 10])
def test_a_stock_split_is_undone_by_the_year_that_two_filings_share(company, shares):
    ask = company(
        annual(2023, results((2500, 2200), (1200, 960))),
        annual(2024, results((2900, 2500), (1440, 1200), shares)),
    )
    answer = ask("growth(eps_diluted, 2022, 2024)")
    assert answer.value == pytest.approx(0.5)
    assert "stock split" in answer.notes[0]
    each = ask("by(eps_diluted, years())").value
    assert list(each.values()) == pytest.approx([960 / shares, 1200 / shares, 1440 / shares])
    assert ask('at(basis(eps_diluted, "as first reported"), 2023)').value == 12
    assert ask("growth(revenue, 2022, 2024)").notes == ()


def test_a_line_printed_for_one_year_is_adjusted_by_the_number_of_shares(company):
    def with_dividend(text, year, paid):
        return (
            f"{text}\n## Dividends\n\n| | {year} |\n|---|---|\n| Dividends per share | {paid} |\n"
        )

    ask = company(
        with_dividend(annual(2023, results((2500, 2200), (1200, 960))), 2023, "$2.00"),
        with_dividend(annual(2024, results((2900, 2500), (1440, 1200), 400)), 2024, "$0.60"),
    )
    assert ask("growth(dividends_per_share)").value == pytest.approx(0.2)


def test_a_split_with_no_shared_year_is_declined(company):
    ask = company(
        annual(2021, results((2000, 1900), (900, 800))),
        annual(2024, results((2900, 2500), (1440, 1200), 400)),
    )
    assert "different bases" in ask("cagr(eps_diluted, 2021, 2024)").reason
    assert ask("change(revenue, 2021, 2024)").answer == 900


def test_after_a_restatement_one_filing_gives_all_or_there_is_no_answer(company):
    ask = company(
        annual(2023, results((2500, 2200), (400, 320))),
        annual(2024, results((2900, 2300), (480, 400))),
    )
    assert ask("at(revenue, 2023)").answer == 2300
    assert ask("change(revenue, 2023, 2024)").answer == 600
    earlier = ask("change(revenue, 2022, 2023)")
    assert (earlier.answer, {own.file for own in earlier.operands}) == (300, {"0.md"})
    for query in ("cagr(revenue, 2022, 2024)", "mean(by(net_margin, years()))"):
        assert "$2,500 in 0.md and $2,300 in 1.md" in ask(query).reason
    assert "another basis" in ask("at(revenue, 2022)").notes[0]


def test_any_quarter_and_twelve_months_follow_from_years_to_date(company):
    rng = Random(0)
    sales = {(year, at): rng.randrange(100, 999) for year in (2023, 2024, 2025) for at in range(4)}

    def to_date(year, quarters):
        return sum(sales[year, at] for at in range(quarters))

    def interim(year, months, day):
        headings = " | ".join(f"{months} months ended {day}, {own}" for own in (year, year - 1))
        figures = " | ".join(str(to_date(own, months // 3)) for own in (year, year - 1))
        return (
            f"# Corvid Systems, Inc.\n\nForm 10-Q for the quarterly period ended {day}, {year}\n\n"
            f"## Statements of Income\n\n($ in millions)\n\n| | {headings} |\n|---|---|---|\n"
            f"| Revenue | {figures} |\n| Net income | 5 | 4 |\n"
        )

    ask = company(
        interim(2024, 9, "September 30"),
        annual(2024, results((to_date(2024, 4), to_date(2023, 4)), (9, 8))),
        interim(2025, 3, "March 31"),
        interim(2025, 6, "June 30"),
    )
    quarters = [sales[2024, 2], sales[2024, 3], sales[2025, 0], sales[2025, 1]]
    assert list(ask("by(revenue, quarters(4))").answer.values()) == quarters
    assert list(ask("by(revenue, years())").answer) == ["2023", "2024"]
    assert ask("ttm(revenue)").answer == sum(quarters)
    assert ask('at(change(revenue), "Q4 2024")').answer == sales[2024, 3] - sales[2023, 3]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("General Motors Company", "General Electric Company", False),
        ("The Coca-Cola Company", "Coca-Cola Consolidated, Inc.", False),
        ("Apple Inc.", "Apple Hospitality REIT, Inc.", False),
        ("The Coca-Cola Company", "COCA COLA CO", True),
        ("Procter & Gamble Co.", "The Procter and Gamble Company", True),
    ],
)
def test_two_files_are_of_one_company_by_its_whole_name(company, one, other, is_same):
    texts = (
        annual(2021, results((2000, 1900), (900, 800)), one),
        annual(2024, results((2900, 2500), (1440, 1200)), other),
    )
    if is_same:
        assert company(*texts)("change(revenue, 2021, 2024)").answer == 900
    else:
        with pytest.raises(InputError, match="different companies"):
            company(*texts)


def test_a_company_that_changed_its_name_is_known_by_its_figures(company):
    ask = company(
        annual(2023, results((2517, 2200), (403, 320)), "Corvid Systems, Inc."),
        annual(2024, results((2900, 2517), (480, 403)), "Rook Platforms, Inc."),
    )
    assert ask("change(revenue, 2022, 2024)").answer == 700
