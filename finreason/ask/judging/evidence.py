"""What the filing itself says for an outcome, however the question was read."""

import math
from collections.abc import Iterator

from finreason.ask.calculation import Node, Operation
from finreason.ask.executing.amounts import Amount, CitedLeaf
from finreason.ask.executing.concept_facts import rounding_of
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.outcome import Labels, Listing, Outcome
from finreason.ask.executing.sums import totals_over
from finreason.core.report_facts import PERCENT

_Feature = tuple[str, float]


def evidence_of(outcome: Outcome, index: FactIndex) -> Iterator[_Feature]:
    cited, result = outcome.cited, outcome.result
    yield "figures", math.log(len(cited))
    printings = (len(index.of_size(own.fact.value)) for own in cited)
    yield "printings", math.log(max(min(printings), 1))
    yield "fewest digits", min(min(sum(map(str.isdigit, own.fact.printed)) for own in cited), 4)
    is_found = any(own.way != "concept" for own in outcome.bindings)  # a concept's sign is known
    yield "a bracketed figure", is_found and any(own.fact.value < 0 for own in cited)
    yield "a segment's figure", any(own.fact.segment for own in cited)
    yield (
        "an earlier year's",
        all(own.fact.fiscal_year != index.latest.fiscal_year for own in cited),
    )
    if isinstance(result, Listing | Labels):
        listing = result.listing if isinstance(result, Labels) else result
        yield "members", math.log(max(len(listing.considered), 1))
        yield "members are periods", listing.is_over_time
        yield (
            "a total among the members",
            any(other in cited for own in cited[:1] for other in totals_over(own, index)),
        )
    elif isinstance(value := outcome.value, float):
        yield "negative", is_found and value < 0
        if isinstance(result, Amount):
            yield "odd: a balance added to a flow", _mixes(result.node)
        if len(cited) > 1:
            yield "printed too", _is_printed(value, cited, index)
            yield from _of_a_pair(cited[0], cited[-1], index)


def _mixes(node: Node) -> bool:
    if not isinstance(node, Operation):
        return False
    months = [own.cited.fact.months for own in _addends(node) if own.cited]
    balances = months.count(0)  # two may be a change, which is a flow
    return (balances == 1 and any(months)) or _mixes(node.left) or _mixes(node.right)


def _addends(node: Node) -> list[CitedLeaf]:
    if isinstance(node, Operation) and node.operator in ("add", "subtract"):
        return _addends(node.left) + _addends(node.right)
    return [node] if isinstance(node, CitedLeaf) else []


def _is_printed(value: float, cited: tuple[Cited, ...], index: FactIndex) -> bool:
    """A filing often gives a result beside its figures, so that the same result confirms them."""
    if any(abs(own.fact.value) == abs(value) for own in cited):
        return False
    places = {
        (each.file, each.fact.passage)
        for own in cited[:2]
        for each in index.of_size(own.fact.value)
    }
    rates = (
        own.fact for place in places for own in index.in_passage(*place) if own.fact.unit == PERCENT
    )
    return bool(index.of_size(round(value, 2)) and abs(value) > 100) or any(
        abs(abs(own.value) - abs(value)) <= rounding_of(own) / 2 for own in rates
    )


def _of_a_pair(first: Cited, last: Cited, index: FactIndex) -> Iterator[_Feature]:
    one, other = first.fact, last.fact
    is_together = one.passage == other.passage
    yield "one row", is_together and one.row == other.row
    yield "one column", is_together and one.cell == other.cell
    yield (
        "one period",
        (one.fiscal_year, one.fiscal_period) == (other.fiscal_year, other.fiscal_period),
    )
    yield "one segment", one.segment == other.segment
    yield (
        "a part and its total",
        any(own.fact.value == other.value for own in totals_over(first, index)),
    )
