"""The kinds of table and sentence that an annual report has."""

import random

from finreason.rules.questions import vocabulary
from finreason.rules.questions.page_builder import (
    Breakdown,
    Pair,
    PlacedFigure,
    SampleQuestion,
    Series,
)


def draft_page(rng: random.Random) -> SampleQuestion:
    draft = SampleQuestion(rng)
    (add_table,) = rng.choices(list(_TABLE_WEIGHTS), list(_TABLE_WEIGHTS.values()))
    add_table(draft)
    for measure in rng.sample(vocabulary.PROSE_MEASURES, rng.randint(1, 2)):
        _prose_series(draft, measure)
    if rng.random() < 0.3:
        _borrowing(draft)
    for filler in rng.sample(vocabulary.FILLERS, rng.randint(3, 8)):
        numbers = {
            "low": rng.randint(3, 25),
            "high": f"{rng.randint(120, 9000):,}",
            "rate": f"{rng.uniform(2, 35):.1f}",
        }
        draft.sentences.append(
            filler.format(
                company=draft.company, year=draft.year, next_year=draft.year + 1, **numbers
            )
        )
    return draft


def _begin_table(draft: SampleQuestion, subject: str, headers: list[str]) -> None:
    rng, note = draft.rng, f"(in {draft.unit}s)"
    opening = rng.choice(
        ("The following table presents {}", "The table below summarizes {}", "Details of {} follow")
    ).format(subject)
    in_caption = not headers or rng.random() < 0.5
    draft.caption = f"{opening} {note}:" if in_caption else f"{opening}:"
    if headers:
        draft.rows.append(["" if in_caption else note, *headers])


def _recent_years(draft: SampleQuestion, count: int) -> list[int]:
    return list(range(draft.year - count + 1, draft.year + 1))


def _items_by_year(draft: SampleQuestion) -> None:
    rng = draft.rng
    whole, items = rng.choice(list(vocabulary.BREAKDOWNS.items()))
    order = rng.choice((-1, -1, 1))
    years = _recent_years(draft, rng.choice((2, 3, 3, 3, 4, 5)))[::order]
    header = rng.choice(("{}", "{}", "December 31, {}", "Fiscal {}"))
    _begin_table(draft, whole, [header.format(year) for year in years])
    amounts = {
        item: draft.amounts(len(years))[::order] for item in rng.sample(items, rng.randint(3, 5))
    }
    rows = [
        draft.add_row(item, values, currency=not index)
        for index, (item, values) in enumerate(amounts.items())
    ]
    sums = [sum(column) for column in zip(*amounts.values(), strict=True)]
    totals = draft.add_row(rng.choice(("Total", f"Total {whole}")), sums, f"total {whole}", True)
    for row, figures in enumerate([*rows, totals], 1):
        by_year = dict(zip(years, figures, strict=True))
        draft.subjects.series.append(Series(figures[0].name, by_year, row))
    for column, year in enumerate(years):
        parts = [figures[column] for figures in rows]
        draft.subjects.breakdowns.append(Breakdown(parts, totals[column], f"in {year}"))


def _years_by_item(draft: SampleQuestion) -> None:
    rng = draft.rng
    whole, items = rng.choice(list(vocabulary.BREAKDOWNS.items()))
    years = _recent_years(draft, rng.randint(3, 5))
    amounts = {item: draft.amounts(len(years)) for item in rng.sample(items, rng.randint(2, 3))}
    _begin_table(draft, f"selected {whole}", list(amounts))
    rows = {
        year: draft.add_row(str(year), [values[year - years[0]] for values in amounts.values()])
        for year in years[:: rng.choice((-1, 1))]
    }
    for column, item in enumerate(amounts):
        by_year = {year: figures[column] for year, figures in rows.items()}
        draft.subjects.series.append(Series(item.lower(), by_year))


def _roll_forward(draft: SampleQuestion) -> None:
    rng = draft.rng
    subject, increases, decreases = rng.choice(vocabulary.ROLL_FORWARDS)
    _begin_table(draft, f"the changes in {subject}", rng.choice(([], ["Amount"])))
    opening_label, closing_label = rng.choice(
        (
            (f"Balance at January 1, {draft.year}", f"Balance at December 31, {draft.year}"),
            ("Beginning balance", "Ending balance"),
        )
    )
    start = balance = draft.amounts(1)[0]
    (opening,) = draft.add_row(opening_label, [start], subject, currency=True)
    for label in (*increases, *decreases):
        change = round(start * rng.uniform(0.02, 0.3), draft.places)
        change *= 1 if label in increases else -1
        draft.add_row(label, [change])
        balance += change
    (closing,) = draft.add_row(closing_label, [balance], subject, currency=True)
    draft.subjects.balances.append(Pair(opening, closing))


def _maturities(draft: SampleQuestion) -> None:
    rng = draft.rng
    subject = rng.choice(vocabulary.COMMITMENTS)
    _begin_table(draft, f"future {subject}", rng.choice(([], ["Amount"], ["Payments due"])))
    years = range(draft.year + 1, draft.year + 6)
    amounts = draft.amounts(len(years))[::-1]
    by_year = {
        year: draft.add_row(str(year), [amount], f"payments due in {year}", year == years[0])[0]
        for year, amount in zip(years, amounts, strict=True)
    }
    later = round(amounts[-1] * rng.uniform(1.5, 6), draft.places)
    rest = draft.add_row("Thereafter", [later], f"payments due after {years[-1]}")
    (total,) = draft.add_row("Total", [sum(amounts) + later], f"total {subject}", currency=True)
    draft.subjects.series.append(Series(subject, by_year))
    when = f"as of December 31, {draft.year}"
    draft.subjects.breakdowns.append(Breakdown([*by_year.values(), *rest], total, when))


def _performance_graph(draft: SampleQuestion) -> None:
    rng, years = draft.rng, _recent_years(draft, 6)
    draft.caption = (
        f"The comparison assumes that $100 was invested on December 31, {years[0]}, "
        "and that dividends were reinvested."
    )
    draft.rows.append(["", *map(str, years)])
    for name in (draft.company, *rng.sample(vocabulary.INDEXES, 2)):
        values = [100.0]
        for _ in years[1:]:
            values.append(values[-1] * rng.uniform(0.85, 1.35))
        draft.rows.append([name, *(f"${value:.2f}" for value in values)])
        called = name if name == draft.company else f"the {name.lower()}"
        figures = [PlacedFigure(called, f"{value:.2f}", len(draft.rows) - 1) for value in values]
        draft.subjects.investments.append(Series(called, dict(zip(years, figures, strict=True))))


def _share_awards(draft: SampleQuestion) -> None:
    rng = draft.rng
    award = rng.choice(vocabulary.AWARDS)
    draft.caption = f"Activity in {award} during {draft.year} was as follows:"
    draft.rows.append(["", "Number of shares", "Weighted average fair value per share"])
    shares = {"granted": rng.randint(40_000, 400_000), "vested": rng.randint(30_000, 300_000)}
    shares["forfeited"] = rng.randint(2_000, 30_000)
    start, price = rng.randint(400_000, 2_000_000), rng.uniform(12, 140)
    end = start + shares["granted"] - shares["vested"] - shares["forfeited"]
    counts = []
    for event, count in {
        "unvested at January 1": start,
        **shares,
        "unvested at year end": end,
    }.items():
        value = f"{price * rng.uniform(0.8, 1.25):.2f}"
        draft.rows.append([event[0].upper() + event[1:], f"{count:,}", f"${value}"])
        name, row = f"{award} {event}", len(draft.rows) - 1
        counts.append(PlacedFigure(f"the number of unvested {award}", str(count), row))
        draft.subjects.grants.append(
            Pair(PlacedFigure(name, str(count), row), PlacedFigure(name, value, row))
        )
    draft.subjects.balances.append(Pair(counts[0], counts[-1]))


def _prose_series(draft: SampleQuestion, measure: str) -> None:
    rng = draft.rng
    years = _recent_years(draft, rng.choice((2, 3, 3)))[::-1]
    shrink = 600 if draft.unit == "thousand" else 10
    values = [f"{amount / shrink:.1f}" for amount in draft.amounts(len(years))][::-1]
    money = [f"${value} million" for value in values]
    each_year = _listed([f"{amount} in {year}" for amount, year in zip(money, years, strict=True)])
    all_years = _listed([str(year) for year in years])
    sentence = rng.choice(
        (
            f"{measure.capitalize()} totaled {_listed(money)} in {all_years}, respectively.",
            f"For {all_years}, we recorded {measure} of {_listed(money)}, respectively.",
            f"{measure.capitalize()} amounted to {each_year}.",
            f"{draft.company} reported {measure} of {each_year}.",
        )
    )
    draft.sentences.append(sentence)
    figures = [PlacedFigure(measure, value, sentence) for value in values]
    draft.subjects.series.append(Series(measure, dict(zip(years, figures, strict=True))))


def _borrowing(draft: SampleQuestion) -> None:
    rng = draft.rng
    principal, rate = rng.randrange(150, 1000, 25), f"{rng.randrange(200, 900, 5) / 100:.2f}%"
    name = f"notes due {draft.year + rng.choice((5, 7, 10, 30))}"
    sentence = rng.choice(
        (
            f"In {draft.year}, we issued ${principal} million of {rate} {name}.",
            f"The {name} have a principal of ${principal} million and bear interest at {rate}.",
        )
    )
    draft.sentences.append(sentence)
    pair = Pair(PlacedFigure(name, str(principal), sentence), PlacedFigure(name, rate, sentence))
    draft.subjects.borrowings.append(pair)


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}"


_TABLE_WEIGHTS = {
    _items_by_year: 10,
    _years_by_item: 2,
    _roll_forward: 2,
    _maturities: 2,
    _performance_graph: 1.5,
    _share_awards: 1.5,
}
