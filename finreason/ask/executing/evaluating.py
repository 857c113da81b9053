"""Walks a query's tree once, for one choice of periods and bindings."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from finreason.ask.executing import timing
from finreason.ask.executing.amounts import Amount, CitedLeaf, combine, compare, mean_of
from finreason.ask.executing.bases import aspects_of
from finreason.ask.executing.changes import changed, other_base
from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.executing.failures import MissingError, unclear
from finreason.ask.executing.groups import OF_TABLES, OF_TIME, PrintedParts, named_members
from finreason.ask.executing.lists import LIST_FUNCTIONS, added, applied, period_labels
from finreason.ask.executing.naming import Names
from finreason.ask.executing.outcome import Executed, Listing
from finreason.ask.executing.printed_rates import is_growth, printed_rate
from finreason.ask.executing.ratios import annualized, divided
from finreason.ask.executing.scope import QueryAttempt, Scope
from finreason.ask.executing.showing import SHOWING, WANTED, shown
from finreason.core.report_facts import PERCENT
from finreason.models.finder.wanted import FigureType
from finreason.rules.queries.checker import check, literal_of
from finreason.rules.queries.describing import in_words, title_of
from finreason.rules.queries.functions import DAYS, MONTHS
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.periods import Shift
from finreason.rules.queries.tree import (
    COMPARISONS,
    NEGATIVE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    Text,
    call,
)

MAX_STEPS = 5_000

_CHANGES = ("change", "growth", "cagr")


class Evaluator:
    def __init__(
        self, index: FactIndex, measures: Mapping[str, Measure], attempt: QueryAttempt
    ) -> None:
        self._index, self._measures, self._attempt = index, measures, attempt
        self._names = Names(index, measures, attempt, self._amount)
        self._parts = PrintedParts(index, self._names, attempt)

    def result(self, query: Query, scope: Scope) -> Executed:
        """The query has been checked. Raises MissingError."""
        self._attempt.steps += 1
        if self._attempt.steps > MAX_STEPS:
            raise RecursionError
        match query:
            case Constant(literal):
                return Amount.constant(literal)
            case Infix():
                return self._infix(query, scope)
            case Call(function) if function != "cell":
                return self._call(query, scope)
        named = self._measures.get(self._names.known_as(query) or "")
        if named and check(named.formula, self._measures).shape in ("list", "labels"):
            self._attempt.definitions[title_of(named.name, self._measures)] = named.text
            return self.result(named.formula, scope)
        amount = self._parts.falling_due(query, scope) or self._names.amount(query, scope)
        if amount.cited and not scope.measures:
            self._attempt.spans.append(self._attempt.sized(scope.span))
            self._attempt.has_assumed |= scope.is_assumed and not isinstance(query, Call)
        return amount

    def lead_of(self, query: Query, scope: Scope) -> tuple[Query, Scope] | None:
        """The first figure that a query names, with the scope that it has there."""
        if isinstance(query, Infix):
            scope = replace(scope, wanted=None) if query.symbol in ("*", "/", "^") else scope
            return self.lead_of(query.left, scope) or self.lead_of(query.right, scope)
        if isinstance(query, Call) and query.function != "cell":
            if query.function in _CHANGES:
                scope = timing.ends(_words(query), scope, self._index)[1]
            if query.function in ("growth", "cagr"):
                scope = replace(scope, wanted=None)
            return self.lead_of(query.arguments[0], self._narrowed(query, scope) or scope)
        measure = self._measures.get(self._names.known_as(query) or "")
        if measure and measure.names and measure.name not in scope.measures:
            within = replace(scope, measures=(*scope.measures, measure.name), wanted=None)
            return self.lead_of(measure.formula, within)
        is_figure = not isinstance(query, Constant) and query not in (Name(DAYS), Name(MONTHS))
        return (query, scope) if is_figure else None

    def _amount(self, query: Query, scope: Scope) -> Amount:
        if not isinstance(result := self.result(query, scope), Amount):
            raise MissingError("A measure that is a list cannot stand for one figure.", "type")
        return result

    def _infix(self, query: Infix, scope: Scope) -> Amount:
        symbol, left, right = query.symbol, query.left, query.right
        if symbol == "or":
            first = self._attempt.tried(lambda: self._amount(left, scope))
            return first or self._amount(right, scope)
        if _is_share_of_whole(query) and scope.member and scope.member.cited.fact.unit == PERCENT:
            return self._amount(left, scope)
        is_part = isinstance(left, Call) and left.function == "of" and left.arguments[0] == right
        if symbol == "/" and is_part:
            return self._or_printed("share", left, scope, lambda: self._arithmetic(query, scope))
        return self._arithmetic(query, scope)

    def _arithmetic(self, query: Infix, scope: Scope) -> Amount:
        symbol, left, right = query.symbol, query.left, query.right
        is_alike = symbol in ("+", "-", *COMPARISONS)
        wanted = scope.wanted if is_alike else None
        if is_alike and isinstance(right, Constant) and right.literal.endswith("%"):
            wanted = "percent"
        if symbol == "/" and isinstance(left, Text) and isinstance(right, Name):
            wanted = "amount"
        one = self._amount(left, scope.operand(wanted))
        inner = scope.operand(_type_like(one) if is_alike or symbol == "/" else None)
        if isinstance(right, Call) and right.function == "optional" and symbol in "+-":
            forget = self._attempt.mark()
            part = self._attempt.tried(lambda: self._amount(right.arguments[0], inner))
            if part and _is_beside(part, one):
                return combine(symbol, one, part)
            forget()
            return one
        other = self._amount(right, inner)
        if one.cited and one.cited == other.cited and one.node == other.node and left != right:
            label = one.cited[0].fact.label
            raise MissingError(f'Both sides of the formula came to "{label}".', "ambiguous", label)
        if symbol in COMPARISONS:
            return compare(symbol, one, other)
        if symbol == "/":
            return divided(query, (one, other), scope, self._measures, self._attempt)
        return added(one, other, self._index) if symbol == "+" else combine(symbol, one, other)

    def _narrowed(self, query: Call, scope: Scope) -> Scope | None:
        """The scope of the first argument, for a function that does no more than set it."""
        match query.function:
            case "at":
                return timing.during(_words(query)[0], scope, self._index)
            case "prior":
                shift = Shift(-12 * int((*_words(query), "1")[0]))
                return scope.during(timing.moved(scope, shift, self._index))
            case "ttm":
                return timing.trailing(scope, self._index)
            case "of":
                return scope.narrowed_to(_words(query)[0])
            case "whole":
                return replace(scope, part="", member=None)
            case "basis":
                return scope.asking(**aspects_of(_words(query)))
            case "within":
                return replace(scope, where=_words(query)[0])
            case "closing":
                return replace(scope, uses_closing=True)
            case "computed":
                return replace(scope, is_computed=True)
            case "optional" | "guess":
                return scope
        return None

    def _call(self, query: Call, scope: Scope) -> Executed:
        function, first = query.function, query.arguments[0]
        if narrowed := self._narrowed(query, scope):
            return self.result(first, narrowed)
        if function in SHOWING:
            wanted = WANTED.get(function, scope.wanted)
            needs_digits = scope.needs_digits or function == "round"
            result = self.result(first, replace(scope, wanted=wanted, needs_digits=needs_digits))
            return shown(function, result, _words(query), self._attempt)
        if function == "growth" and len(query.arguments) == 1:
            return self._or_printed("growth", first, scope, lambda: self._change(query, scope))
        if function in _CHANGES:
            return self._change(query, scope)
        if function in ("by", "list", *LIST_FUNCTIONS):
            return self._list(query, replace(scope, needs_digits=True))
        if function == "opening":
            return self._opening(first, scope)
        if function == "average":
            return self._average(first, scope)
        if function == "annualized":
            amount = self._amount(first, scope.operand(scope.wanted))
            lengths = {own.fact.months or 0 for own in amount.cited} - {0}
            is_done = amount.is_ratio and not isinstance(first, Infix)  # a named ratio is already
            months = amount.months or (self._attempt.sized(scope.span).months if lengths else None)
            return amount if is_done else annualized(amount, self._attempt, months)
        amount = self._amount(first, scope)
        return amount.negated() if function == NEGATIVE or amount.value < 0 else amount

    def _change(self, query: Call, scope: Scope) -> Amount:
        function, figure, words = query.function, query.arguments[0], _words(query)
        inner = scope.operand(scope.wanted if function == "change" else None)
        inner = replace(inner, is_whole_formula=scope.is_whole_formula)
        earlier, later = timing.ends(words, inner, self._index)
        new = self._amount(figure, later)
        is_one = isinstance(new.node, CitedLeaf) and not new.cited[0].fact.concept
        if function == "growth" and not words and is_one and is_growth(new.cited[0].fact):
            return new
        old = None
        if words and words[0].isdigit() and new.months in (3, 6, 9):  # `Q1 2024, from 2023`
            earlier = earlier.during(earlier.span._replace(quarter=later.span.quarter))
        if other := other_base(earlier, later, new, bool(words)):
            base, note = other
            old = self._attempt.tried(partial(self._amount, figure, earlier))
            if not old and (old := self._attempt.tried(partial(self._amount, figure, base))):
                earlier = base
                self._attempt.notes.append(note)
        old = old or self._amount(figure, earlier)
        is_mixed = isinstance(old.node, CitedLeaf) != isinstance(new.node, CitedLeaf)
        if (
            is_mixed and not scope.is_computed
        ):  # as printed in one period, and worked out in the other
            alike = partial(self._change, query, replace(scope, is_computed=True))
            if amount := self._attempt.tried(alike):
                return amount
        return changed(function, old, new, (earlier.span, later.span), self._index.latest.calendar)

    def _or_printed(
        self, kind: str, figure: Query, scope: Scope, work_out: Callable[[], Amount]
    ) -> Amount:
        """A growth or a share, from its amounts if the filing surely has them."""
        if amount := self._attempt.tried(work_out):
            return amount
        while isinstance(figure, Call) and figure.function in ("of", "basis", "within"):
            scope, figure = self._narrowed(figure, scope) or scope, figure.arguments[0]
        if isinstance(figure, Name | Text) and not scope.member:
            name, figures = in_words(figure, self._measures), self._names.figures
            find = partial(printed_rate, kind, name, scope, figures, self._attempt)
            if amount := self._attempt.tried(find):
                self._attempt.spans.append(self._attempt.sized(scope.span))
                self._attempt.has_assumed |= scope.is_assumed
                return amount
        return work_out()

    def _opening(self, query: Query, scope: Scope) -> Amount:
        span = self._attempt.sized(scope.span)
        start = timing.moved(scope, Shift(-(span.months or 12)), self._index)
        amount = self._amount(query, scope.during(start))
        if amount.months and not amount.cited[0].fact.roll_forward:
            label = amount.cited[0].fact.label
            raise MissingError(f'"{label}" is a flow, so it has no opening balance.', "type")
        return amount

    def _average(self, query: Query, scope: Scope) -> Amount:
        now = self._amount(query, scope)
        if scope.measures and (now.months or scope.uses_closing):
            return now
        if now.months:
            return mean_of(
                [now, self._amount(query, timing.during("previous year", scope, self._index))]
            )
        try:
            before = self._opening(query, scope)
        except MissingError:
            if scope.span.quarter in (0, 1, 4):
                raise
            before = self._amount(query, timing.during("start of year", scope, self._index))
            self._attempt.notes.append(
                "The opening balance is the year's, as the quarter's is not printed."
            )
        return mean_of([now, before])

    def _list(self, query: Call, scope: Scope) -> Executed:
        function, arguments = query.function, query.arguments
        if function == "by":
            return self._by(query, scope)
        if function in ("which", "count"):
            scope = replace(scope, wanted=None)
        first = self.result(arguments[0], scope)
        if isinstance(first, Listing):
            count = int((*_words(query), "1")[0])
            return applied(function, first, count, self._index)
        assert isinstance(first, Amount)
        inner = replace(scope, wanted=_type_like(first))
        amounts = [first, *(self._amount(own, inner) for own in arguments[1:])]
        labels = [_label(own) for own in amounts]
        if not all(labels) or len(set(labels)) < len(labels):
            labels = [in_words(own, self._measures) for own in arguments]
        if len(set(labels)) < len(labels):
            labels = [f"{label} ({place})" for place, label in enumerate(labels, 1)]
        entries = dict(zip(labels, amounts, strict=True))
        listing = Listing(entries, entries)
        return listing if function == "list" else applied(function, listing, 1, self._index)

    def _by(self, query: Call, scope: Scope) -> Listing:
        figure, group, *conditions = query.arguments
        assert isinstance(group, Call)
        is_open = group.function in OF_TABLES or not group.arguments
        entries, tests, failures = {}, {}, {}
        for label, inner in self._members(group, figure, scope).items():
            forget, doubts = self._attempt.mark(), len(self._attempt.doubts)
            try:
                amount = self._amount(figure, inner)
                tests[label] = [
                    self._amount(own, replace(inner, wanted=None)) for own in conditions
                ]
                if doubted := self._attempt.doubts[doubts:] * (group.function in OF_TABLES):
                    raise unclear(doubted[0].name)
                entries[label] = amount
            except MissingError as lack:
                if not is_open:
                    raise
                failures[label] = lack
                forget()
        if failures and len(entries) < 2:
            raise [*failures.values()][-1 if group.function in OF_TIME else 0]
        self._attempt.notes += [
            f"{label} is left out. {lack}"
            for label, lack in failures.items()
            if group.function in OF_TABLES or lack.kind == "not meaningful"
        ]
        is_met = [all(own.value for own in tests[label]) for label in entries]
        if group.function in ("years", "quarters"):
            labels = period_labels([*entries], [*entries.values()], group.function == "years")
            entries = dict(zip(labels, entries.values(), strict=True))
        kept = {
            label: own for (label, own), met in zip(entries.items(), is_met, strict=True) if met
        }
        tested = tuple(own for each in tests.values() for own in each)
        return Listing(kept, entries, tested, group.function in OF_TIME)

    def _members(self, group: Call, figure: Query, scope: Scope) -> Mapping[str, Scope]:
        if group.function not in OF_TABLES:
            return named_members(group, scope, self._index)
        if not (lead := self.lead_of(figure, scope)):
            raise MissingError("Name the figure to break down.", "figure")
        while isinstance(figure, Call) and figure.function in ("percent", "of", "within"):
            figure = figure.arguments[0]
        allows_shares = isinstance(figure, Name | Text) or _is_share_of_whole(figure)
        members = self._parts.members(group, *lead, allows_shares)
        return {own: replace(scope.narrowed_to(own), member=members[own]) for own in members}


def _words(query: Call) -> list[str]:
    return [literal_of(own) for own in query.arguments[1:]]


def _is_share_of_whole(query: Query) -> bool:
    return isinstance(query, Infix) and query == Infix("/", query.left, call("whole", query.left))


def _type_like(amount: Amount) -> FigureType | None:
    """What the finder should look for, to set beside this."""
    if not amount.cited or amount.is_ratio:
        return "percent" if amount.unit == PERCENT else None
    return "amount"


def _label(amount: Amount) -> str:
    """As printed, for one figure or for one line in several periods."""
    labels = {own.fact.segment or own.fact.label for own in amount.cited}
    return labels.pop() if len(labels) == 1 else ""


def _is_beside(part: Amount, rest: Amount) -> bool:
    """A figure that is only in a note is within one of the statement's lines."""
    if not part.cited:
        return True
    is_inside = rest.cited and rest.cited[0].fact.statement and not part.cited[0].fact.statement
    return not (is_inside or set(part.cited) & set(rest.cited))
