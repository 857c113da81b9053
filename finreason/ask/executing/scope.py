"""What a query has said so far of the figures within it, and what one attempt at it has done."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from finreason.ask.executing.amounts import Amount
from finreason.ask.executing.fact_index import Cited
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.outcome import Binding
from finreason.ask.executing.spans import FiscalSpan
from finreason.core.periods import Period
from finreason.models.finder.wanted import FigureType
from finreason.rules.queries.tree import Query


class GroupMember(NamedTuple):
    """One entry of a breakdown: in it, `lead` is the figure `cited`."""

    lead: Query
    cited: Cited
    is_negated: bool = False  # a cost, in a table that prints it in brackets


@dataclass(frozen=True)
class Scope:
    span: FiscalSpan
    is_assumed: bool = True  # no period is named; `span` is the latest, or counted from it
    shape: Period | None = None  # a period without a year, such as Q3, for years within to take
    part: str = ""  # `Europe; Garden` for a part of a part
    member: GroupMember | None = None
    basis: tuple[tuple[str, str], ...] = ()  # fields of Basis, and `currency`
    where: str = ""
    wanted: FigureType | None = None
    is_by_year: bool = False  # within a stretch of named years
    uses_closing: bool = False
    is_computed: bool = False
    is_whole_formula: bool = True  # no arithmetic stands between here and the query or the measure
    needs_digits: bool = False  # so that a printed ratio's rounding would show
    measures: tuple[str, ...] = ()  # whose formulas are being worked out, the outermost first

    def during(self, span: FiscalSpan, is_named: bool = False) -> "Scope":
        return replace(self, span=span, is_assumed=self.is_assumed and not is_named)

    def narrowed_to(self, part: str) -> "Scope":
        return replace(self, part="; ".join(filter(None, (self.part, part))))

    def operand(self, wanted: FigureType | None) -> "Scope":
        return replace(self, wanted=wanted, is_whole_formula=False, needs_digits=True)

    def asks(self, aspect: str) -> str | None:
        return dict(self.basis).get(aspect)

    def asking(self, **aspects: str) -> "Scope":
        return replace(self, basis=tuple(sorted((dict(self.basis) | aspects).items())))


class NameKey(NamedTuple):
    """Wherever these are alike in a query, the finder's choice is one line."""

    name: str
    part: str
    basis: tuple[tuple[str, str], ...]
    where: str


@dataclass
class QueryAttempt:
    root: FiscalSpan  # the period in force where the query names none
    takes_other_length: bool = False  # for a period that states none: see `sized`
    ranks: Mapping[NameKey, int] = field(default_factory=dict)  # of the finder's choices to take
    file: str | None = None  # the only one to read
    splits: Mapping[Cited, float] = field(default_factory=dict)  # what to multiply figures by

    bindings: dict[object, Binding] = field(default_factory=dict)
    lines: dict[NameKey, list[Cited]] = field(default_factory=dict)
    rivals: dict[NameKey, list[float]] = field(default_factory=dict)  # each choice's probability
    nodes: dict[int, set[NameKey]] = field(default_factory=dict)  # by the id of a name in the tree
    spans: list[FiscalSpan] = field(default_factory=list)
    definitions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    has_assumed: bool = False
    lacks_assumed: bool = False  # a figure was missing for a period that the query did not name
    has_guessed_length: bool = False
    places: int | None = None
    steps: int = 0

    def again(self, **changes: object) -> "QueryAttempt":
        """With nothing done yet."""
        kept = QueryAttempt(self.root, self.takes_other_length, self.ranks, self.file, self.splits)
        return replace(kept, **changes)  # type: ignore[arg-type]

    @property
    def doubts(self) -> list[Binding]:
        return [own for own in self.bindings.values() if own.is_doubtful]

    def mark(self) -> Callable[[], None]:
        """Gives the function that forgets every figure taken from now on."""
        bindings, lines, definitions = dict(self.bindings), dict(self.lines), dict(self.definitions)
        notes, spans = len(self.notes), len(self.spans)

        def forget() -> None:
            self.bindings, self.lines, self.definitions = {**bindings}, {**lines}, {**definitions}
            del self.notes[notes:], self.spans[spans:]

        return forget

    def tried(self, evaluate: Callable[[], Amount]) -> Amount | None:
        """For a figure that the query can do without: none, if it is missing or in doubt."""
        forget, doubts = self.mark(), len(self.doubts)
        with suppress(MissingError):
            amount = evaluate()
            if len(self.doubts) == doubts:
                return amount
        forget()
        return None

    def sized(self, span: FiscalSpan) -> FiscalSpan:
        """With no length, it is the quarter or else the year to date. At the year's end it is the
        year, or else, if only its last day was named, the quarter.
        """
        if span.months or not span.year:
            return span
        if not span.quarter or (span.quarter == 4 and not span.day):
            return span._replace(months=12)
        self.has_guessed_length = True
        is_to_date = self.takes_other_length != (span.quarter == 4)
        return span._replace(months=3 * span.quarter if is_to_date else 3)
