"""The questions that analysts ask, each with several wordings and the program that answers it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from finreason.rules.questions.page_builder import (
    Breakdown,
    Pair,
    PlacedFigure,
    SampleQuestion,
    Series,
)

_CHANGE = "subtract({0}, {1})"
_GROWTH = "subtract({0}, {1}), divide(#0, {1})"


@dataclass(frozen=True)
class QuestionTemplate:
    weight: float  # how often it is asked, beside the others about the same subject
    program: str  # with {0}, {1} and so on for the figures
    figures: tuple[PlacedFigure, ...]
    wordings: tuple[str, ...]


def draw_template(draft: SampleQuestion) -> QuestionTemplate:
    """One question about something on the page; mostly about its table."""
    subjects, rng = draft.subjects, draft.rng
    in_table = [s for s in subjects.series if isinstance(_last(s).place, int)]
    in_prose = [s for s in subjects.series if s not in in_table]
    kinds: list[
        tuple[
            float,
            list[Series] | list[Breakdown] | list[Pair],
            Callable[..., Iterator[QuestionTemplate]],
        ]
    ] = [
        (6, in_table, _about_series),
        (1.5, in_prose, _about_series),
        (3, subjects.breakdowns, _about_breakdown),
        (4, subjects.investments, _about_investment),
        (2, subjects.balances, _about_balance),
        (3, subjects.grants, _about_grant),
        (1.5, subjects.borrowings, _about_borrowing),
    ]
    ((_, candidates, about),) = rng.choices(kinds, [w * bool(found) for w, found, _ in kinds])
    templates = list(about(draft, candidates[rng.randrange(len(candidates))]))
    return rng.choices(templates, [template.weight for template in templates])[0]


def _last(series: Series) -> PlacedFigure:
    return series.by_year[max(series.by_year)]


def _about_series(draft: SampleQuestion, series: Series) -> Iterator[QuestionTemplate]:
    name, years = series.name, sorted(series.by_year)
    new = draft.rng.choice(years[1:])
    old = new - 1 if draft.rng.random() < 0.8 else years[0]
    both = (series.by_year[new], series.by_year[old])
    yield QuestionTemplate(4, _CHANGE, both, (
        f"What was the change in {name} from {old} to {new}?",
        f"By what amount did {name} change between {old} and {new}?",
        f"What is the difference in {name} in {new} compared with {old}?",
    ))  # fmt: skip
    yield QuestionTemplate(7, _GROWTH, both, (
        f"What was the percentage change in {name} from {old} to {new}?",
        f"What is the growth rate of {name} in {new} compared to {old}?",
        f"By what percent did {name} change between {old} and {new}?",
        f"From {old} to {new}, what was the rate of change in {name}?",
    ))  # fmt: skip
    yield QuestionTemplate(1.5, "divide({0}, {1})", both, (
        f"What is the ratio of {name} in {new} to {old}?",
        f"{name.capitalize()} in {new} came to how many times the {old} level?",
    ))  # fmt: skip
    yield QuestionTemplate(1.5, "add({0}, {1})", both, (
        f"What is the sum of {name} in {new} and {old}?",
        f"How much was {name} for {new} and {old} combined?",
    ))  # fmt: skip
    yield QuestionTemplate(1.2, "greater({0}, {1})", both, (
        f"Was {name} higher in {new} than in {old}?",
        f"Did {name} in {new} exceed the amount for {old}?",
    ))  # fmt: skip
    latest = (_last(series), series.by_year[years[-2]])
    yield QuestionTemplate(0.7, "divide({0}, {1}), multiply(#0, {0})", latest, (
        f"If {name} keeps changing at the {years[-1]} rate, what will it be in {years[-1] + 1}?",
        f"At the same growth as in {years[-1]}, what is the estimate of {name} for the next year?",
    ))  # fmt: skip
    if len(years) >= 3:
        yield from _about_three_years(series, years[-3], years[-1])
    if series.row is not None:
        yield from _about_row(draft, series, series.row)


def _about_three_years(series: Series, first: int, last: int) -> Iterator[QuestionTemplate]:
    name = series.name
    figures = tuple(series.by_year[year] for year in (last, last - 1, first))
    yield QuestionTemplate(1, "add({0}, {1}), add(#0, {2})", figures, (
        f"What is the combined amount of {name} in {last}, {last - 1} and {first}?",
        f"Adding {first}, {last - 1} and {last} together, how much was {name}?",
    ))  # fmt: skip
    yield QuestionTemplate(1.2, "add({0}, {1}), add(#0, {2}), divide(#1, const_3)", figures, (
        f"What is the three-year average of {name} through {last}?",
        f"What was the mean of {name} for {last}, {last - 1} and {first}?",
    ))  # fmt: skip
    compound = "divide({0}, {1}), divide(const_1, const_2), exp(#0, #1), subtract(#2, const_1)"
    yield QuestionTemplate(0.8, compound, figures[::2], (
        f"What was the compound annual growth rate of {name} from {first} to {last}?",
        f"At what compounded yearly rate did {name} move between {first} and {last}?",
    ))  # fmt: skip
    faster = f"{_GROWTH}, subtract({{1}}, {{2}}), divide(#2, {{2}}), subtract(#1, #3)"
    yield QuestionTemplate(0.7, faster, figures, (
        f"By how much did the growth rate of {name} in {last} differ from that in {last - 1}?",
        f"What is the {last} growth rate of {name} less the {last - 1} growth rate?",
    ))  # fmt: skip


def _about_row(draft: SampleQuestion, series: Series, row: int) -> Iterator[QuestionTemplate]:
    name, figures = series.name, (PlacedFigure(series.name, draft.styled(draft.rows[row][0]), row),)
    period = draft.rng.choice(("over the years shown", "across all periods in the table"))
    for weight, operator, words in (
        (1.2, "table_average", ("average", "mean")),
        (0.8, "table_sum", ("sum", "cumulative amount")),
        (0.7, "table_max", ("highest amount", "maximum")),
        (0.7, "table_min", ("lowest amount", "minimum")),
    ):
        wordings = tuple(f"What was the {word} of {name} {period}?" for word in words)
        yield QuestionTemplate(weight, f"{operator}({{0}}, none)", figures, wordings)
    spread = "table_max({0}, none), table_min({0}, none), subtract(#0, #1)"
    yield QuestionTemplate(0.4, spread, figures, (
        f"What is the range of {name} {period}?",
        f"How far apart are the highest and lowest amounts of {name} {period}?",
    ))  # fmt: skip


def _about_breakdown(draft: SampleQuestion, breakdown: Breakdown) -> Iterator[QuestionTemplate]:
    one, other = draft.rng.sample(breakdown.parts, 2)
    total, when = breakdown.total, breakdown.when
    yield QuestionTemplate(8, "divide({0}, {1})", (one, total), (
        f"What percentage of {total.name} came from {one.name} {when}?",
        f"What portion of {total.name} {when} relates to {one.name}?",
        f"{when[0].upper()}{when[1:]}, what was the share of {one.name} in {total.name}?",
    ))  # fmt: skip
    yield QuestionTemplate(1.5, "add({0}, {1}), divide(#0, {2})", (one, other, total), (
        f"What fraction of {total.name} did {one.name} and {other.name} make up {when}?",
        f"Together, {one.name} and {other.name} were what percent of {total.name} {when}?",
    ))  # fmt: skip
    yield QuestionTemplate(1.2, _CHANGE, (total, one), (
        f"What is {total.name} {when} excluding {one.name}?",
        f"Without {one.name}, what would {total.name} have been {when}?",
    ))  # fmt: skip
    yield QuestionTemplate(1, "divide({0}, {1})", (one, other), (
        f"What was the ratio of {one.name} to {other.name} {when}?",
    ))  # fmt: skip
    yield QuestionTemplate(0.7, "greater({0}, {1})", (one, other), (
        f"Was the amount of {one.name} greater than that of {other.name} {when}?",
    ))  # fmt: skip
    larger = "billion" if draft.unit == "million" else "million"
    yield QuestionTemplate(0.6, "divide({0}, const_1000)", (total,), (
        f"What is {total.name} {when}, in {larger}s?",
        f"Expressed in {larger}s of dollars, how much was {total.name} {when}?",
    ))  # fmt: skip


def _about_investment(draft: SampleQuestion, series: Series) -> Iterator[QuestionTemplate]:
    name, first = series.name, min(series.by_year)
    year = draft.rng.choice(sorted(series.by_year)[1:])
    gain = "subtract({0}, const_100), divide(#0, const_100)"
    yield QuestionTemplate(3, gain, (series.by_year[year],), (
        f"What was the cumulative total return on {name} from {first} to {year}?",
        f"What percent did an investment in {name} gain or lose by the end of {year}?",
    ))  # fmt: skip
    rival = draft.rng.choice([other for other in draft.subjects.investments if other != series])
    both = (series.by_year[year], rival.by_year[year])
    gap = f"{gain}, subtract({{1}}, const_100), divide(#2, const_100), subtract(#1, #3)"
    yield QuestionTemplate(1.5, gap, both, (
        f"What is the difference in cumulative return between {name} and {rival.name} by {year}?",
        f"Through {year}, by how much did the return on {name} beat that on {rival.name}?",
    ))  # fmt: skip
    yield QuestionTemplate(1, "greater({0}, {1})", both, (
        f"Did {name} outperform {rival.name} through {year}?",
    ))  # fmt: skip


def _about_balance(draft: SampleQuestion, balance: Pair) -> Iterator[QuestionTemplate]:
    name, year, both = balance.first.name, draft.year, (balance.second, balance.first)
    yield QuestionTemplate(3, _CHANGE, both, (
        f"What was the net change in {name} during {year}?",
        f"By what amount did {name} move over the year?",
    ))  # fmt: skip
    yield QuestionTemplate(3, _GROWTH, both, (
        f"What was the percentage change in {name} during {year}?",
        f"By what percent did {name} change from the start to the end of the year?",
    ))  # fmt: skip
    yield QuestionTemplate(1, "add({0}, {1}), divide(#0, const_2)", both, (
        f"What is the average of the opening and closing balances of {name}?",
    ))  # fmt: skip


def _about_grant(draft: SampleQuestion, grant: Pair) -> Iterator[QuestionTemplate]:
    name, both = grant.first.name, (grant.first, grant.second)
    yield QuestionTemplate(2, "multiply({0}, {1})", both, (
        f"What is the total fair value of the {name}?",
        f"In {draft.year}, what were the {name} worth in dollars?",
    ))  # fmt: skip
    yield QuestionTemplate(1, "multiply({0}, {1}), divide(#0, const_1000000)", both, (
        f"What is the total fair value of the {name}, in millions?",
    ))  # fmt: skip


def _about_borrowing(draft: SampleQuestion, borrowing: Pair) -> Iterator[QuestionTemplate]:
    name, both = borrowing.first.name, (borrowing.first, borrowing.second)
    yield QuestionTemplate(3, "multiply({0}, {1})", both, (
        f"What is the annual interest on the {name}, in millions?",
        f"How many millions in interest does {draft.company} owe each year on the {name}?",
    ))  # fmt: skip
    years = draft.rng.randint(2, 5)
    grown = f"add(const_1, {{1}}), exp(#0, const_{years}), multiply({{0}}, #1)"
    yield QuestionTemplate(1, grown, both, (
        f"If interest on the {name} compounded yearly, what would be owed after {years} years?",
    ))  # fmt: skip
