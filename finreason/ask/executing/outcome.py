"""What executing a query gives: its result, and how each name in it was bound."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from finreason.ask.executing.amounts import Amount
from finreason.ask.executing.fact_index import Cited
from finreason.core.report_facts import ReportFact
from finreason.rules.finance.wording import words_of
from finreason.rules.queries.tree import Query

SURE = 0.5


class Binding(NamedTuple):
    name: str  # with its part, if any
    fact: ReportFact  # the first that it gave
    file: str
    probability: float
    margin: float  # over the best other figure, and over none; negative if it was not the best
    way: Literal["concept", "finder", "pinned", "breakdown"]
    unaccounted: tuple[str, ...] = ()  # words of the name that nothing around the figure says
    unasked: tuple[str, ...] = ()  # words of the figure's label that the name lacks
    rival: float = 0  # the probability of the finder's best other figure
    traits: tuple[tuple[str, float], ...] = ()  # of a breakdown, for the judge

    @property
    def is_doubtful(self) -> bool:
        """Such a name is pinned in an outcome's query, and declined in a bare one."""
        is_mostly_unsaid = 2 * len(self.unaccounted) > len(words_of(self.name))
        return self.way == "finder" and (self.probability < SURE or is_mostly_unsaid)


class Listing(NamedTuple):
    entries: dict[str, Amount]
    considered: dict[str, Amount]  # before a ranking or a filter left some out
    tests: tuple[Amount, ...] = ()  # the filter's conditions
    is_over_time: bool = False


class Labels(NamedTuple):
    labels: tuple[str, ...]
    listing: Listing


Executed = Amount | Listing | Labels


def cited_in(result: Executed) -> tuple[Cited, ...]:
    if isinstance(result, Amount):
        return result.cited
    listing = result.listing if isinstance(result, Labels) else result
    amounts = (*listing.entries.values(), *listing.considered.values(), *listing.tests)
    return tuple(dict.fromkeys(own for amount in amounts for own in amount.cited))


def shown_amounts(result: Executed) -> dict[str, Amount]:
    """Those whose formulas an answer gives, by label. For `which`, all that were compared."""
    if isinstance(result, Amount):
        return {"": result}
    return result.listing.considered if isinstance(result, Labels) else result.entries


@dataclass(frozen=True)
class Outcome:
    query: Query
    exact_query: Callable[[], Query]  # with doubtful names pinned, so that it gives this by itself
    reading: str  # the query in plain words
    result: Executed
    bindings: tuple[Binding, ...]
    periods: tuple[str, ...]
    definitions: tuple[str, ...]
    notes: tuple[str, ...]
    is_period_assumed: bool
    places: int | None  # to which it is to be shown
    names_files: bool

    @property
    def cited(self) -> tuple[Cited, ...]:
        return cited_in(self.result)

    @property
    def score(self) -> float:
        """The concepts of one table are right or wrong together, so their least counts."""
        known = [own.probability for own in self.bindings if own.way == "concept"]
        found = (own.probability for own in self.bindings if own.way != "concept")
        return min(known, default=1) * math.prod(found)

    @property
    def kind(self) -> str:
        if isinstance(self.result, Amount):
            return self.result.kind
        return "label" if isinstance(self.result, Labels) else "list"

    @property
    def value(self) -> float | str | dict[str, float]:
        """In full, by floats, for judging. An Answer's comes from its solver."""
        result = self.result
        if isinstance(result, Labels):
            return "; ".join(result.labels) or "none"
        if isinstance(result, Listing):
            return {label: own.value for label, own in result.entries.items()}
        return ("yes" if result.value else "no") if result.is_condition else result.value
