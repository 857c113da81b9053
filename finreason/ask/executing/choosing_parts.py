"""Chooses the breakdown that a query means.

It must be of the figure: its parts add up to that, or it bears its whole name and is of about its
size. And its members must be of the kind that was asked for.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import mean
from typing import NamedTuple

from finreason.ask.executing.breakdowns import TableParts, across_tables, breakdowns_in
from finreason.ask.executing.concept_facts import rounding_of
from finreason.ask.executing.fact_index import Cited, FactIndex, timeless_words
from finreason.ask.executing.member_kinds import (
    is_deduction,
    is_no_segment,
    is_remainder,
    is_rung,
    part_words,
    share_of_places,
)
from finreason.ask.executing.sums import is_total
from finreason.core.report_facts import PERCENT, ReportFact
from finreason.models.finder.matching import SAME
from finreason.rules.finance.concepts import concepts, concepts_by_name
from finreason.rules.finance.wording import Words, words_of

_TABLES = 8
_MOST_MEMBERS = 60
_WHOLLY_NAMED = 0.7
_LEAST_FIT = 0.3
_EVEN_ODDS = 4.0  # the score of a breakdown that is as likely wrong as right
_OF_LINES = words_of("component part item line each main major")
_SAY_NO_KIND = _OF_LINES | words_of("type kind class category")
_OF_COUNTRIES = words_of("country")
_OF_PLACES = _OF_COUNTRIES | words_of(
    "region regional geography geographic geographical geographies area territory location"
)
_OF_SEGMENTS = words_of("segment division business unit reportable")
_OF_PRODUCTS = words_of("product service offering brand platform merchandise source stream market")
_PROFITS = ("operating_income", "pretax_income", "net_income")
SAY_ANY_LADDER = words_of(
    "expected estimated future minimum scheduled contractual payment repayment principal maturity "
    "mature maturing due falls falling comes coming payable repayable obligation liability schedule"
)
_OF_INVESTMENTS = words_of("investment marketable amortized")
_OF_HOLDINGS = _OF_INVESTMENTS | words_of("securities bond portfolio loan deposit")
DEBTS = ("long_term_debt", "total_debt")
_OF_DEBT = [*map(words_of, ("debt", "notes payable", "principal payments", "loans payable"))]


class Sought(NamedTuple):
    name: str
    concept: str | None
    kind: str  # what the parts are, in the query's words
    is_ladder: bool
    wholes: Sequence[tuple[Cited, float]]  # the figures that the name may mean, and how surely
    allows_shares: bool  # percentages may stand for the amounts


class ChosenParts(NamedTuple):
    breakdown: TableParts
    probability: float
    margin: float
    unaccounted: tuple[str, ...]
    traits: tuple[tuple[str, float], ...]


def choose_breakdown(
    sought: Sought, usable: Callable[[list[Cited]], list[Cited]], index: FactIndex
) -> ChosenParts | None:
    """`usable` keeps the figures of the period and the basis in force."""
    scored: dict[object, tuple[float, TableParts, float]] = {}
    for whole in _candidates(sought, usable, index):
        breakdown = _trimmed(whole, sought)
        if not 1 < len(breakdown.members) <= _MOST_MEMBERS:
            continue
        if (fit := _kind_fit(breakdown, sought, index)) < _LEAST_FIT:
            continue
        age = index.files.index(next(iter(breakdown.members.values())).file)
        score = _figure_fit(whole, breakdown, sought, index) + 3 * fit - 0.01 * age
        key = frozenset(map(part_words, breakdown.members))
        if score > scored.get(key, (_EVEN_ODDS,))[0]:
            scored[key] = score, breakdown, fit
    if not scored:
        return None
    (score, breakdown, fit), *others = sorted(scored.values(), key=lambda own: -own[0])
    margin = 1 - math.exp(2 * (others[0][0] - score)) if others else 1
    probability = 0.5 + 0.5 * math.tanh(score - _EVEN_ODDS) * (0.4 + 0.6 * margin)
    unsaid = _unsaid(breakdown, sought, index) if fit >= 0.5 else tuple(sought.kind.split())
    traits = {"score": score - _EVEN_ODDS, "kind": fit} | _traits(breakdown, sought, index)
    named = tuple((f"parts: {name}", float(own)) for name, own in traits.items())
    return ChosenParts(breakdown, probability, margin, unsaid, named)


def _unsaid(breakdown: TableParts, sought: Sought, index: FactIndex) -> tuple[str, ...]:
    """The words of the kind, and of a name that is no concept's, that are nowhere in its table."""
    idle = _SAY_NO_KIND | _OF_PLACES | _OF_SEGMENTS | _OF_PRODUCTS | SAY_ANY_LADDER
    asked = f"{sought.name * (not sought.concept)} {sought.kind}".split()
    words = [own for own in asked if words_of(own) - idle]
    return _unsaid_of(" ".join(words), breakdown, index)


def _unsaid_of(text: str, breakdown: TableParts, index: FactIndex) -> tuple[str, ...]:
    words = text.split()
    members = [*filter(None, [breakdown.total]), *breakdown.members.values()][:_TABLES]
    said = zip(*(index.finder.coverage(words, own.fact) for own in members), strict=True)
    return tuple(word for word, each in zip(words, said, strict=True) if max(each) < SAME)


def _traits(breakdown: TableParts, sought: Sought, index: FactIndex) -> dict[str, float]:
    facts = [own.fact for own in breakdown.members.values()]
    is_whole = bool(breakdown.total and _adds_up(breakdown, breakdown.total))
    is_across = len({own.row for own in facts}) == 1
    return {
        "named": _naming(breakdown, sought, index),
        "add up to the figure": max(
            (sure * _adds_up(breakdown, own) for own, sure in sought.wholes), default=0
        ),
        "add up to their total": is_whole,
        "across a row": is_across,
        "across a row, with no total": is_across and not is_whole,
        "of a concept": bool(sought.concept),
        "of no kind": not sought.kind,
        "of the company": _asks_of_the_company(sought),
        "a ladder": sought.is_ladder,
        "rates": facts[0].unit == PERCENT,
    }


def _candidates(
    sought: Sought, usable: Callable[[list[Cited]], list[Cited]], index: FactIndex
) -> Iterator[TableParts]:
    of_concept = usable([own for own in index.of_concept(sought.concept or "") if own.fact.segment])
    telling = [own for whole, _ in sought.wholes for own in index.of_size(whole.fact.value)]
    telling += [own for own in index.cited if own.fact.due_year] if sought.is_ladder else []
    words = f"{sought.name} {'maturities due' if sought.is_ladder else sought.kind}"
    passages = [(own.file, own.fact.passage) for own in (*telling, *of_concept)]
    passages += index.finder.tables(words, _TABLES) + index.finder.tables(sought.name, _TABLES)
    for passage in dict.fromkeys(passages):
        yield from breakdowns_in(usable(index.in_passage(*passage)))
    yield from across_tables(of_concept)


def _trimmed(breakdown: TableParts, sought: Sought) -> TableParts:
    """Without what only reconciles the members to their total."""
    largest = max((own.fact.value for own in breakdown.members.values()), key=abs)

    def is_member(label: str, own: Cited) -> bool:
        if sought.is_ladder:
            return is_rung(label) or label == str(own.fact.due_year)
        if is_deduction(label) and words_of(sought.kind) - _OF_LINES:
            return False
        is_all = "segment" in words_of(label) and not part_words(label)
        is_empty = is_all or (is_remainder(label) and own.fact.value * largest <= 0)
        return not (_asks_of_the_company(sought) and (is_no_segment(label) or is_empty))

    members = breakdown.members.items()
    return breakdown._replace(members={name: own for name, own in members if is_member(name, own)})


def _asks_of_the_company(sought: Sought) -> bool:
    """For parts of the company, and not for the lines that make up a figure."""
    return bool(words_of(sought.kind) & (_OF_SEGMENTS | _OF_PLACES | _OF_PRODUCTS))


def _figure_fit(
    whole: TableParts, breakdown: TableParts, sought: Sought, index: FactIndex
) -> float:
    """Up to about 6; minus infinity for a breakdown of something else."""
    facts = [own.fact for own in breakdown.members.values()]
    if sum(bool(own.value) for own in facts) < 2 - sought.is_ladder:
        return -math.inf
    named = _naming(breakdown, sought, index)
    if facts[0].unit == PERCENT and all(own.fact.unit != PERCENT for own, _ in sought.wholes):
        is_all = abs(sum(own.value for own in facts) - 1) < 0.03
        is_fit = sought.allows_shares and (is_all or _is_named_for_kind(breakdown, sought))
        return 2.5 * named if is_fit else -math.inf
    adds_up = max((sure * _adds_up(whole, own) for own, sure in sought.wholes), default=0)
    figure = next((own for own, sure in sought.wholes if sure == 1), None)
    if figure:
        nearness = _nearness(breakdown, figure, sought, bool(adds_up), index)
        if not nearness or not (adds_up or named >= _WHOLLY_NAMED):
            return -math.inf
    else:
        members = breakdown.members.values()  # the finder may have found one of them
        found = (sure for own, sure in sought.wholes if own in members and named > 0.55)
        named = max([named, *found])
        nearness = 0.6
        if adds_up + named / 2 < 0.75 and named < _WHOLLY_NAMED:
            return -math.inf
    detail = 0.35 * math.log(min(len(facts), 5)) - 0.005 * len(facts)
    layout = 0.2 * bool(breakdown.total) - 2 * mean(map(is_total, breakdown.members))
    layout -= 0.1 * max(mean(len(own.split()) for own in breakdown.members) - 6, 0)
    return max(3 * adds_up, 2.6 * nearness**2) + 2.5 * named + detail + layout


def _is_named_for_kind(breakdown: TableParts, sought: Sought) -> bool:
    """As `Customer A` and `Customer B` are, which need not be all the customers."""
    kind = words_of(sought.kind) - _SAY_NO_KIND - _OF_SEGMENTS - _OF_PRODUCTS
    return bool(kind) and all(kind <= words_of(own) for own in breakdown.members)


def _adds_up(breakdown: TableParts, figure: Cited) -> bool:
    facts = [own.fact for own in breakdown.members.values()]
    slack = sum(map(rounding_of, (*facts, figure.fact))) / 2
    size = abs(figure.fact.value)
    return size > 4 * slack and abs(abs(sum(own.value for own in facts)) - size) <= slack


def _nearness(
    breakdown: TableParts, figure: Cited, sought: Sought, adds_up: bool, index: FactIndex
) -> float:
    """Of the members' sum to the figure, up to 1; 0 if they cannot be its parts."""
    members, size = [*breakdown.members.values()], abs(figure.fact.value)
    total = abs(sum(own.fact.value for own in members))
    if not (size and total) or any(abs(own.fact.value) == size for own in members):
        return 0  # the steps from it to another figure
    nearness = min(total, size) / max(total, size)
    if sought.is_ladder and sought.concept == "amortization":  # of the years to come, not its own
        return 0.6
    if sought.is_ladder:  # some stop after five years
        is_partial = total < size and not any(map(is_remainder, breakdown.members))
        return nearness * (nearness > 0.5 or is_partial)
    if _is_named_for_kind(breakdown, sought):
        return nearness * (total < 1.01 * size)
    if not _asks_of_the_company(sought):  # parts at cost, say, before their depreciation
        table = index.in_passage(members[0].file, members[0].fact.passage)
        is_beside = breakdown.total and any(abs(own.fact.value) == size for own in table)
        return 1 if adds_up else 0.8 * bool(is_beside and not members[0].fact.statement)
    if not words_of(sought.kind) & _OF_SEGMENTS:
        return nearness * (nearness > 0.85)
    is_profit = sought.concept in _PROFITS  # segments' may be far above it, or offset each other
    is_material = sum(abs(own.fact.value) for own in members) > size / 2
    return nearness * (nearness > 0.5 or (is_profit and is_material))


def _naming(breakdown: TableParts, sought: Sought, index: FactIndex) -> float:
    """From 0 to 1: how fully what is said of all the members names the figure."""
    facts = [own.fact for own in breakdown.members.values()]
    near, above = _shared_words(breakdown)
    if sought.concept:
        bearing = [own.concept for own in facts if own.concept and own.segment]
        if 2 * len(bearing) > len(facts):
            return float(any(own.startswith(sought.concept) for own in bearing))  # `ppe_gross`
        other = concepts_by_name().get(near) or concepts_by_name().get(_own_words(facts))
        if other and other.name != sought.concept and not sought.is_ladder:
            return 0
        printed = [own.fact.label for own, sure in sought.wholes if sure == 1]
        called = concepts()[sought.concept].names[: None if printed else 1]
        names = [words_of(own) - {"net"} for own in (*called, *printed)]
        names += _OF_DEBT * (sought.is_ladder and sought.concept in DEBTS)
        names = [own for own in names if own]
        if any(own <= near for own in names):
            return 1
        return 0.75 * any(own <= near | text for own in names for text in above)
    idle = SAY_ANY_LADDER if sought.is_ladder else frozenset()
    words = [own for own in sought.name.replace("-", " ").split() if words_of(own) - idle]
    ends = (index.finder.coverage(words, own) for own in (facts[0], facts[-1]))
    far = frozenset().union(*above)
    said = [
        1 if words_of(word) <= near else max(0.85 * (words_of(word) <= far), 0.75 * min(like))
        for word, *like in zip(words, *ends, strict=True)
    ]
    return mean(said) if said else float(sought.is_ladder)


def _own_words(facts: list[ReportFact]) -> Words:
    """The label or the column that all of them have."""
    labels, columns = {own.label for own in facts}, {own.column for own in facts}
    shared = labels if len(labels) == 1 else columns if len(columns) == 1 else {""}
    return timeless_words(shared.pop())


def _shared_words(breakdown: TableParts) -> tuple[Words, list[Words]]:
    """What is said of all the members: in their table, and in each text above it."""
    facts = [own.fact for own in breakdown.members.values()]
    each = (words_of(own.label) | words_of(own.section) | words_of(own.column) for own in facts)
    near = frozenset.intersection(*each)
    near |= words_of(breakdown.total.fact.label) if breakdown.total else frozenset()
    first = facts[0]
    above = first.title, first.sentence, *first.heading.split(" > ")
    return near, [*map(words_of, above)]


def _kind_fit(breakdown: TableParts, sought: Sought, index: FactIndex) -> float:
    """From 0 to about 1: how surely the members are of the kind."""
    labels = [own for own in breakdown.members if not is_remainder(own)] or [*breakdown.members]
    near, above = _shared_words(breakdown)
    asked, around = words_of(sought.kind), near.union(*above)
    if sought.is_ladder:
        if around & _OF_INVESTMENTS and not words_of(sought.name) & _OF_HOLDINGS:
            return 0  # of the debt that the company holds, not of what it owes
        return 0.7 + 0.3 * any(own.fact.due_year for own in breakdown.members.values())
    places = share_of_places(labels)
    segments = mean(index.segments.get(part_words(own), 0) for own in labels)
    if asked & _OF_PLACES:
        countries = share_of_places(labels, of_countries=True)
        is_right_size = countries if asked & _OF_COUNTRIES else 1 - countries
        said = 0.1 * bool(around & _OF_PLACES)
        return 0 if places < 0.5 else 0.5 + 0.3 * places + 0.2 * is_right_size + said
    if asked & _OF_SEGMENTS and not asked & (_OF_PRODUCTS | _SAY_NO_KIND):
        is_said = "segment" in around and not (places > 0.5 and around & _OF_PLACES)
        has_segments = sum(own == 1 for own in index.segments.values()) > 1
        return max(segments + 0.1 * is_said, (0.25 if has_segments else 0.7) * is_said)
    asked -= words_of(sought.name) - _SAY_NO_KIND
    kind = asked - _SAY_NO_KIND
    within = around.union(*map(words_of, labels))
    said = (len(kind & around) + 0.8 * len(kind & within - around)) / max(len(kind), 1)
    if kind & _OF_PRODUCTS:
        said = 0.7 * bool(within & _OF_PRODUCTS) + 0.15 * said
    if kind and kind == asked and not kind & _OF_PRODUCTS:
        is_reworded = not _unsaid_of(" ".join(sorted(kind)), breakdown, index)
        return max(said, 0.7 * is_reworded) * (1 - places / (1 + is_reworded))
    # `Type of issuer` or `product` may not be printed, but they are no places and no times.
    unlike = (
        (0.45 if asked else 0.3) * places
        + (0.15 if kind else 0.3) * segments
        + 0.45 * mean(map(is_rung, labels))
    )
    return (0.55 if kind else 0.7) + 0.4 * said + 0.15 * bool((asked - kind) & around) - unlike
