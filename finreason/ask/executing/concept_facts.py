"""Chooses, among the facts that bear a concept, the one that a query means."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.member_kinds import part_words
from finreason.core.report_facts import PERCENT, ReportFact, Statement
from finreason.rules.finance.concepts import Concept
from finreason.rules.finance.wording import words_of

_NOT_THE_FIGURE = re.compile(r"change|increase|decrease|\bvs\b|variance|%", re.IGNORECASE)
_STATEMENTS: dict[Statement, str] = {
    "cash flow": r"cash[- ]?flow",
    "balance": r"balance|financial position",
    "equity": r"equity",
    "income": r"income|operations|earnings|p&l|profit (?:and|or) loss",
}


class PartLines(NamedTuple):
    words: str
    pattern: str
    unless: str


# Totals that a statement may print only as several lines.
ADDED_UP = {
    "total_debt": PartLines(
        "the balance sheet's borrowings",
        r"\bdebt\b|borrowing|(?:notes?|loans?|mortgages?) payable|commercial paper|term loan"
        r"|(?:senior|convertible|subordinated) notes|(?:lines? of credit|credit facilit)",
        r"^total|securit|receivable|reserve|invest|^(?:deferred|unamort)",
    ),
    "cost_of_revenue": PartLines(
        "the income statement's costs of goods and services",
        r"^costs? of ",
        r"^costs? of (?:risk|fund|debt|financ|borrow|hedg|capital)",
    ),
}


def statement_named(where: str) -> Statement | None:
    if "note" in where.lower():
        return None
    return next((name for name, own in _STATEMENTS.items() if re.search(own, where, re.I)), None)


def whole_figure(
    concept: Concept, figures: list[Cited], where: str, index: FactIndex
) -> Cited | None:
    """The whole company's, of figures that are all of one period and basis."""
    figures = (
        [own for own in figures if not own.fact.segment]
        or [
            own  # of the first class of shares
            for own in figures
            if concept.unit == "per share" and own.fact.statement == concept.statement
        ][:1]
    )
    homes = (statement_named(where), concept.statement)

    def rank(own: Cited) -> tuple[object, ...]:
        elsewhere = (not home or own.fact.statement != home for home in homes)
        return *elsewhere, *_soundness(own.fact)

    chosen = _best(figures, rank)
    if chosen and not (chosen[0].fact.statement or chosen[0].fact.tag):
        # In a whole filing a loose row may be about something else.
        chosen = _majority(chosen) if index.is_whole_filing else agreed(chosen, concept.title)
    return chosen[0] if chosen else None


def part_figure(figures: list[Cited], part: str, index: FactIndex) -> Cited | None:
    """The one whose segment, or whose own row in a segment's table, is the part.

    A segment's name may have the company's before it.
    """
    wanted, company = part_words(part), words_of(index.latest.company or "")

    if not wanted:
        return None

    def extra_words(own: Cited) -> float:
        named = part_words(own.fact.segment or "")
        if wanted == part_words(own.fact.label):
            return (own.fact.segment or "").count(",")
        return len(named - wanted - company) if wanted <= named else math.inf

    fitting = [own for own in figures if own.fact.segment and extra_words(own) < 1]
    chosen = _majority(_best(fitting, lambda own: _soundness(own.fact)))
    return chosen[0] if chosen else None


def named_lines(names: Iterable[str], index: FactIndex) -> list[Cited]:
    """The whole company's figures whose label is just one of these names."""
    return [
        own
        for own in index.labelled(names)
        if (own.fact.statement or not own.fact.segment)
        and not _NOT_THE_FIGURE.search(own.fact.column.replace("%", "", own.fact.unit == PERCENT))
    ]


def lines_within(concept: Concept, index: FactIndex) -> list[Cited]:
    """Of a concept in ADDED_UP."""
    _, pattern, unless = ADDED_UP[concept.name]
    return [
        own
        for own in index.cited
        if own.fact.statement == concept.statement
        and re.search(pattern, own.fact.label, re.IGNORECASE)
        and not re.search(unless, own.fact.label, re.IGNORECASE)
    ]


def agreed(figures: list[Cited], name: str) -> list[Cited]:
    if chosen := _majority(figures, may_vote=False):
        return chosen
    differing = {own.fact.value: own.fact for own in figures}.values()
    named = "; ".join(f"{fact.printed} ({fact.source})" for fact in list(differing)[:4])
    raise MissingError(f"Several figures fit {name!r} and they differ: {named}.", "ambiguous", name)


def rounding_of(fact: ReportFact) -> float:
    """One in the last digit that is printed."""
    places = len("".join(filter(str.isdigit, fact.printed.partition(".")[2])))
    return 1.01 * 10.0**-places * (0.01 if fact.unit == PERCENT else fact.scale)


def _soundness(fact: ReportFact) -> tuple[bool, ...]:
    is_prose = bool(fact.sentence) and not fact.tag
    return fact.statement in (None, "equity"), bool(fact.derivation), is_prose, not fact.tag


def _best(figures: list[Cited], rank: Callable[[Cited], tuple[object, ...]]) -> list[Cited]:
    least = min(map(rank, figures), default=None)
    return [own for own in figures if rank(own) == least]


def _majority(chosen: list[Cited], may_vote: bool = True) -> list[Cited]:
    """Of the latest filing's figures: all if they agree, else those that most say, else none."""
    chosen = [own for own in chosen if own.file == chosen[0].file]
    sizes = [abs(own.fact.value) for own in chosen]
    if all(math.isclose(size, sizes[0], rel_tol=0.02) for size in sizes):
        return sorted(chosen, key=lambda own: own.fact.scale)
    (value, most), (_, next_most) = Counter(sizes).most_common(2)
    return [own for own in chosen if abs(own.fact.value) == value and most > next_most and may_vote]
