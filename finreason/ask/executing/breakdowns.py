"""Finds the table that splits a figure into its parts: by segment, by kind, or by due date."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from finreason.ask.executing.concept_facts import rounding_of
from finreason.ask.executing.fact_index import Cited, FactIndex, timeless_words
from finreason.ask.executing.spans import span_of
from finreason.ask.executing.sums import columns_of, is_total, nested
from finreason.core.report_facts import PERCENT, ReportFact
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import Words, words_of

_TABLES = 8
_MOST_MEMBERS = 60
_NO_BREAKDOWN = 4.0  # the score of finding none
_SAY_NO_KIND = words_of("type kind category class component part item line each main major")
_OF_PLACES = words_of("region regional geography geographic geographical country area territory")
_OF_SEGMENTS = words_of("segment division business unit")
_OF_PRODUCTS = words_of("product service offering brand platform")
_PLACE = re.compile(
    r"americas?\b|europe|asia|pacific|africa|middle east|emea|apac|international|domestic|foreign"
    r"|united (?:states|kingdom)|\bu\.?[sk]\b|china|japan|canada|germany|france|australia|india"
    r"|mexico|brazil|rest of|other countries|overseas|hong kong",
    re.IGNORECASE,
)
_NO_SEGMENT = re.compile(r"eliminat|reconcil|unallocated|inter-?segment|^corporate\b", re.I)
_DUE = re.compile(
    r"^\W*(?:fiscal |fy ?)?(?:19|20)\d\d\b|thereafter|remainder|\bdue\b|on demand"
    r"|(?:within|after|over|than|to|through|[-\u2013]) ?\w+ (?:years?|months?)",
    re.IGNORECASE,
)


class Breakdown(NamedTuple):
    members: dict[str, Cited]  # by their labels as printed
    total: Cited | None


class Sought(NamedTuple):
    name: str
    concept: str | None
    kind: str  # what the parts are, in the query's words
    is_ladder: bool
    wholes: Sequence[tuple[Cited, float]]  # the figures that the name may mean, with probabilities


def best_breakdown(
    sought: Sought, usable: Callable[[list[Cited]], list[Cited]], index: FactIndex
) -> tuple[Breakdown, float, float] | None:
    """With its probability, and its margin over the next. `usable` keeps a period's figures."""
    scored: dict[object, tuple[float, Breakdown]] = {}
    for breakdown in _candidates(sought, usable, index):
        if sought.is_ladder != _is_ladder(breakdown) and (sought.is_ladder or sought.kind):
            continue
        score = _score(breakdown, sought, index)
        if words_of(sought.kind) & (_OF_SEGMENTS | _OF_PLACES):
            members = breakdown.members.items()
            breakdown = breakdown._replace(
                members={label: own for label, own in members if not _NO_SEGMENT.search(label)}
            )
        values = frozenset(own.fact.value for own in breakdown.members.values())
        if 1 < len(breakdown.members) <= _MOST_MEMBERS and score > scored.get(values, (0,))[0]:
            scored[values] = score, breakdown
    ranked = sorted(scored.values(), key=lambda own: -own[0])
    if not ranked or ranked[0][0] <= _NO_BREAKDOWN:
        return None
    odds = [math.exp(2 * score) for score in (*(own for own, _ in ranked), _NO_BREAKDOWN)]
    return ranked[0][1], odds[0] / sum(odds), (odds[0] - max(odds[1:])) / sum(odds)


def _candidates(
    sought: Sought, usable: Callable[[list[Cited]], list[Cited]], index: FactIndex
) -> Iterator[Breakdown]:
    sizes = {abs(own.fact.value) for own, _ in sought.wholes} - {0}
    of_concept = usable([own for own in index.of_concept(sought.concept or "") if own.fact.segment])
    printed = [own for own in index.cited if abs(own.fact.value) in sizes]
    words = f"{sought.name} {'maturities due' if sought.is_ladder else sought.kind}"
    passages = [(own.file, own.fact.passage) for own in (*printed, *of_concept)]
    passages += [
        (own.file, own.fact.passage)
        for own in index.cited
        if sought.is_ladder and own.fact.due_year
    ]
    for passage in dict.fromkeys([*passages, *index.finder.tables(words, _TABLES)]):
        figures = usable(index.in_passage(*passage))
        for column in columns_of(figures):
            yield from _along(column, lambda fact: fact.label)
            yield from _by_heading(column)
        rows = defaultdict(list)
        for own in figures:
            rows[own.fact.row, own.fact.unit, span_of(own.fact)].append(own)
        for row in rows.values():
            yield from _along(row, _column_label)
    # Each segment may have a table of its own.
    alone = defaultdict(list)
    for own in of_concept:
        alone[own.file, own.fact.passage].append(own)
    single = [
        own[0] for own in alone.values() if len(own) == 1 and own[0].file == of_concept[0].file
    ]
    yield from _labelled(list({own.fact.segment: own for own in single}.values()), None, _segment)


def _along(figures: list[Cited], label: Callable[[ReportFact], str]) -> Iterator[Breakdown]:
    """Each run that a total adds up; and each section's figures, which may have no total."""
    tops = nested(figures, [label(own.fact) for own in figures])
    totals = set()
    for subtotal in (own for top in tops for own in top.subtotals()):
        totals.add(subtotal.total)
        parts = [own.total for own in subtotal.parts]
        yield from _labelled(subtotal.leaves(), subtotal.total, label)
        if parts != subtotal.leaves():
            yield from _labelled(parts, subtotal.total, label)
    sections = defaultdict(list)
    for own in figures:
        sections[own.fact.section].append(own)
    for section in sections.values():
        is_apart = [own in totals or is_total(label(own.fact)) for own in section]
        parts = [own for own, apart in zip(section, is_apart, strict=True) if not apart]
        if not totals.intersection(section):
            yield from _labelled(parts, section[-1] if is_apart[-1] else None, label)


def _by_heading(column: list[Cited]) -> Iterator[Breakdown]:
    """One label that comes again under each segment's heading."""
    repeated = defaultdict(list)
    for own in column:
        repeated[own.fact.concept or words_of(own.fact.label)].append(own)
    for figures in repeated.values():
        parts = [own for own in figures if _segment(own.fact) and not is_total(_segment(own.fact))]
        yield from _labelled(parts, None, _segment)


def _segment(fact: ReportFact) -> str:
    return fact.segment or fact.section.rpartition(" > ")[2]


def _column_label(fact: ReportFact) -> str:
    if fact.sentence:
        return fact.segment or fact.label
    levels = [own for own in fact.column.split(" > ") if timeless_words(own) or _DUE.search(own)]
    return str(fact.due_year or fact.segment or (levels[-1] if levels else ""))


def _labelled(
    figures: list[Cited], total: Cited | None, label: Callable[[ReportFact], str]
) -> Iterator[Breakdown]:
    labels = [label(own.fact).strip(" :") for own in figures]
    members = {
        f"{_segment(own.fact)}: {name}" if labels.count(name) > 1 else name: own
        for name, own in zip(labels, figures, strict=True)
    }
    if len(members) == len(figures) > 1 and all(labels):
        yield Breakdown(members, total)


def _is_ladder(breakdown: Breakdown) -> bool:
    members = breakdown.members.items()
    return 2 * sum(bool(own.fact.due_year or _DUE.search(label)) for label, own in members) > len(
        members
    )


def _score(breakdown: Breakdown, sought: Sought, index: FactIndex) -> float:
    """Mostly: whether the parts add up to the figure, and whether the words around them fit."""
    facts = [own.fact for own in breakdown.members.values()]
    total, slack = sum(own.value for own in facts), sum(map(rounding_of, facts))
    ends = [total, *([breakdown.total.fact.value] if breakdown.total else [])]
    adds_up = max(
        (
            chance
            * (1 if gap <= slack + rounding_of(whole.fact) / 2 else 0.5 * (gap < 0.1 * abs(total)))
            for whole, chance in sought.wholes
            for gap in [min(abs(abs(end) - abs(whole.fact.value)) for end in ends)]
        ),
        default=0,
    )
    near, far = _shared_words(breakdown)
    named = _coverage(words_of(sought.name), near, far)
    if sought.concept:
        names = concepts()[sought.concept].names
        named = max(named, *(_coverage(words_of(own), near, far) for own in names))
        bearing = [own.concept for own in facts if own.concept and own.segment]
        if 2 * len(bearing) > len(facts):
            named = 1 if sought.concept in bearing else -1
    kind = words_of(sought.kind) - _SAY_NO_KIND - words_of(sought.name)
    of_kind = _kind_coverage(kind, breakdown, near | far) if kind else 0.7
    is_rate = facts[0].unit == PERCENT and not any(w.fact.unit == PERCENT for w, _ in sought.wholes)
    has_totals = any(map(is_total, breakdown.members))
    age = index.files.index(next(iter(breakdown.members.values())).file)
    score = 2.5 * adds_up + 3 * named + 3 * of_kind + 0.5 * bool(breakdown.total)
    is_another_kind = of_kind == 0 and kind <= _OF_PLACES | _OF_SEGMENTS
    return score - 2 * is_rate - 0.7 * has_totals - 0.01 * age - 3 * is_another_kind


def _shared_words(breakdown: Breakdown) -> tuple[Words, Words]:
    """What is said of all the members: in their table, and in the text above it."""
    facts = [own.fact for own in breakdown.members.values()]
    each = (words_of(own.label) | words_of(own.section) | words_of(own.column) for own in facts)
    near = frozenset.intersection(*each)
    near |= words_of(breakdown.total.fact.label) if breakdown.total else frozenset()
    first = facts[0]
    return near, words_of(first.title) | words_of(first.heading) | words_of(first.sentence)


def _coverage(words: Words, near: Words, far: Words) -> float:
    return (len(words & near) + 0.8 * len(words & far - near)) / max(len(words), 1)


def _kind_coverage(kind: Words, breakdown: Breakdown, around: Words) -> float:
    labels = list(breakdown.members)
    places = sum(bool(_PLACE.search(own)) for own in labels) / len(labels)
    if kind & _OF_PLACES:
        return 0 if places < 0.4 else 0.7 + 0.3 * bool(around & _OF_PLACES) + 0.2 * places
    if kind & _OF_SEGMENTS and not kind & _OF_PRODUCTS:
        is_marked = all(own.fact.segment for own in breakdown.members.values())
        is_said = "segment" in around or any("segment" in words_of(own) for own in labels)
        has_rivals = around & (_OF_PRODUCTS | _OF_PLACES) - kind
        return max(is_said - 0.2 * bool(has_rivals), 0.5 * is_marked, 0.3 * bool(around & kind))
    within = around.union(*map(words_of, labels))
    covered = (len(kind & around) + 0.5 * len(kind & within - around)) / len(kind)
    return max(covered, 0.4) * (places < 0.5) if kind & _OF_PRODUCTS else covered
