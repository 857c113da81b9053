"""What the finder is asked, and what it replies. It never sees the question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from finreason.core.report_facts import PERCENT, ReportFact

FigureType = Literal["money", "percent", "per share", "shares", "count", "amount"]
"""An amount is anything but a percentage."""


def is_of_type(fact: ReportFact, wanted: FigureType | None) -> bool:
    """A figure with no unit may be anything but a percentage."""
    if wanted is None or PERCENT in (wanted, fact.unit):
        return wanted in (None, fact.unit)
    is_money = fact.unit[:3].isupper()
    return wanted == "amount" or not fact.unit or is_money == (wanted in ("money", "per share"))


class WantedPeriod(Protocol):
    @property
    def year(self) -> int: ...

    def holds(self, fact: ReportFact) -> bool: ...


@dataclass(frozen=True)
class Wanted:
    name: str  # the user's words, less the company, the period and any operation
    segment: str = ""  # words that narrow it to a part of the company
    period: WantedPeriod | None = None  # None: each line's latest
    type: FigureType | None = None
    basis: Mapping[str, str] = field(default_factory=dict)  # fields of Basis that were named


class FoundFigure(NamedTuple):
    fact: ReportFact
    file: str
    probability: float  # of its value, wherever that is printed
    unaccounted: tuple[str, ...]  # words of the name and the segment that nothing here says
    unasked: tuple[str, ...]  # words of its label, column and segment that were not asked for
    line: tuple[ReportFact, ...]  # the same figure in each period that is printed beside it


class Finding(NamedTuple):
    figures: tuple[FoundFigure, ...]  # the likeliest first, each with another value
    none: float  # the probability that it is none of them
