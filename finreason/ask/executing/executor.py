"""Executes a query on a company's filings, trying the periods and bindings that it leaves open."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from finreason.ask.executing.evaluating import Evaluator
from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.executing.failures import MissingError, Nearby, unclear
from finreason.ask.executing.finding import find
from finreason.ask.executing.lists import in_one_scale
from finreason.ask.executing.outcome import (
    Executed,
    Listing,
    Outcome,
    cited_in,
    shown_amounts,
)
from finreason.ask.executing.pins import nearby, pinned, with_pins
from finreason.ask.executing.restatements import restatements
from finreason.ask.executing.scope import QueryAttempt, Scope
from finreason.ask.executing.spans import UNDATED, FiscalSpan, is_ambiguous, period_name, span_of
from finreason.core.periods import Period
from finreason.models.finder.wanted import Wanted
from finreason.rules.queries.checker import check, literal_of, literals_in
from finreason.rules.queries.describing import describe
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.periods import named_period
from finreason.rules.queries.tree import Call, Query, call, nodes_of

NEAREST = 5

_LEAST_PROBABILITY = 0.01  # of another binding that is worth executing


class Executor:
    def __init__(self, index: FactIndex, measures: Mapping[str, Measure]) -> None:
        self.index, self.measures = index, measures

    def run(self, query: Query, most: int = 1) -> list[Outcome]:
        """The likeliest outcome, and up to `most` in all, each binding one name to another line.

        Raises QueryError if the query makes no sense, and MissingError if it has no outcome.
        """
        check(query, self.measures)
        self._check_years(query)
        first = QueryAttempt(self._root(query))
        outcomes, failure, guess = [], None, _guess_in(query)
        try:
            outcomes.append(self._outcome(query, first, 1))
        except MissingError as lack:
            failure = lack
        rivals = [
            (chance / chances[0], key, rank)
            for key, chances in first.rivals.items()
            for rank, chance in enumerate(chances)
            if rank and chance >= _LEAST_PROBABILITY and (failure or key in first.bindings)
        ]
        others = [*enumerate(sorted(rivals, reverse=True), 2)][: guess - 1 if guess else most - 1]
        if guess > 1:
            outcomes, others = [], others[guess - 2 :]
            failure = failure or MissingError(f"There is no guess {guess}.", "figure")
        for number, (_, key, rank) in others:
            with suppress(MissingError):
                other = self._outcome(query, first.again(ranks={key: rank}), number)
                outcomes += [other] * all(other.cited != own.cited for own in outcomes)
        if failure and not outcomes:
            failure.find_nearest = partial(self.nearest, failure.name)
            raise failure
        return sorted(outcomes, key=lambda own: -own.score)

    def run_surely(self, query: Query) -> Outcome:
        """For a query that no judge will look at: a name that the finder doubts is declined."""
        [outcome] = self.run(query)
        for binding in outcome.bindings:
            if binding.is_doubtful and not _guess_in(query):
                lack = unclear(binding.name)
                lack.find_nearest = partial(self.nearest, binding.name)
                raise lack
        return outcome

    def nearest(self, name: str) -> tuple[Nearby, ...]:
        found = find(self.index, Wanted(name)).figures[:NEAREST] if name else ()
        return tuple(nearby(self.index.cite(own.fact, own.file), self.index) for own in found)

    def _check_years(self, query: Query) -> None:
        periods = map(named_period, literals_in(query, "period"))
        if is_ambiguous([own for own in periods if isinstance(own, Period)], self.index.latest):
            raise MissingError(
                f"A year ends on {self.index.latest.fiscal_year_end}, and the report does not say "
                "how the company numbers its fiscal years. Name the period by its last day.",
                "ambiguous",
            )

    def _root(self, query: Query) -> FiscalSpan:
        """The period in force where the query names none: its first cell's, or the latest."""
        for node in nodes_of(query):
            if isinstance(node, Call) and node.function == "cell":
                with suppress(MissingError):
                    span = span_of(pinned([*map(literal_of, node.arguments)], self.index).fact)
                    return span if span.year else self.index.latest_span
        return self.index.latest_span

    def _outcome(self, query: Query, first: QueryAttempt, guess: int) -> Outcome:
        attempt, result = self._on_one_basis(query, *self._dated(query, first))
        cited = cited_in(result)
        if not cited:
            raise MissingError("The query names nothing that the report measures.", "figure")
        for fact in dict.fromkeys(own.fact for own in cited):
            if fact.derivation:
                attempt.notes.append(f'"{fact.label}" is not printed: it is {fact.derivation}.')
            if fact.failed_check:
                attempt.notes.append(f"Warning: {fact.failed_check.rstrip('.')}.")
        is_pinned = all(own.way == "pinned" for own in attempt.bindings.values())
        is_dated = any(span_of(own.fact).year or own.fact.fiscal_period for own in cited)
        periods = (period_name(own.fact) for own in cited) if is_pinned else map(str, attempt.spans)
        return Outcome(
            query=query,
            exact_query=partial(self._exact, query, attempt, result, guess),
            reading=describe(query, self.measures),
            result=result,
            bindings=tuple(attempt.bindings.values()),
            periods=tuple(dict.fromkeys(filter(None, periods))) if is_dated else (),
            definitions=tuple(
                f"{name} = {text}" for name, text in reversed(attempt.definitions.items())
            ),
            notes=tuple(dict.fromkeys(attempt.notes)),
            is_period_assumed=attempt.has_assumed
            and attempt.root[:2] in {own[:2] for own in attempt.spans},
            places=attempt.places,
            names_files=len(self.index.files) > 1,
        )

    def _evaluated(self, query: Query, attempt: QueryAttempt) -> Executed:
        try:
            result = Evaluator(self.index, self.measures, attempt).result(
                query, Scope(attempt.root)
            )
            result = in_one_scale(result) if isinstance(result, Listing) else result
            for amount in shown_amounts(result).values():
                _ = amount.value  # raises where there is none
        except RecursionError:
            raise MissingError("The calculation has too many parts.", "type") from None
        return result

    def _dated(self, query: Query, first: QueryAttempt) -> tuple[QueryAttempt, Executed]:
        """With no length: the quarter, or else the year to date. With no period: the latest."""
        try:
            return first, self._evaluated(query, first)
        except MissingError as lack:
            failure = lack
        others = [first.again(takes_other_length=True)] if first.has_guessed_length else []
        if first.lacks_assumed:
            is_ahead = any(
                word in ("guidance", "forecast", "budget") for word in literals_in(query, "basis")
            )
            latest = self.index.latest_span
            known = [
                own
                for own in failure.spans
                if is_ahead or first.lines or own.year <= latest.year + (not own.quarter)
            ]
            others += [
                first.again(root=span) for span in (*known[-1:], UNDATED) if span != first.root
            ]
        for attempt in others:
            with suppress(MissingError):
                return attempt, self._evaluated(query, attempt)
        raise failure

    def _on_one_basis(
        self, query: Query, attempt: QueryAttempt, result: Executed
    ) -> tuple[QueryAttempt, Executed]:
        """After a restatement or a split: one filing for all, or the split undone, or nothing."""
        index, cited = self.index, cited_in(result)
        if len(index.files) == 1 or not cited or "as first reported" in literals_in(query, "basis"):
            return attempt, result
        newest = min((own.file for own in cited), key=index.files.index)
        if not (changes := restatements(cited, newest, index)):
            for later in restatements(cited, index.files[0], index)[:1]:
                attempt.notes.append(f"A later filing is on another basis: {later.evidence}.")
            return attempt, result
        evidence = changes[0].evidence
        for file in index.files:
            with suppress(MissingError):
                result = self._evaluated(query, alone := attempt.again(file=file))
                is_whole = set(alone.spans) >= set(attempt.spans)
                if is_whole and {own.file for own in cited_in(result)} == {file}:
                    alone.notes.append(f"All figures are from {file}, since {evidence}.")
                    return alone, result
        splits = {own.cited: own.factor for own in changes if own.factor}
        if len(splits) < len(changes):
            unexplained = next(own for own in changes if not own.factor)
            reason = f"The filings are on different bases: {unexplained.evidence}."
            raise MissingError(f"{reason} No one of them has all the figures.", "basis")
        adjusted = attempt.again(splits=splits)
        adjusted.notes.append(f"Earlier figures are adjusted for a stock split, since {evidence}.")
        return adjusted, self._evaluated(query, adjusted)

    def _exact(self, query: Query, attempt: QueryAttempt, result: Executed, guess: int) -> Query:
        """A query that gives this result by itself."""
        if _guess_in(query) or not (attempt.doubts or guess > 1):
            return query
        exact = with_pins(query, attempt, cited_in(result), self.index)
        with suppress(MissingError):
            if self.run_surely(exact).result == result:
                return exact
        return call("guess", query, guess) if guess > 1 else call("guess", query)


def _guess_in(query: Query) -> int:
    """Its number; 0 if the query does not ask for one."""
    for node in nodes_of(query):
        if isinstance(node, Call) and node.function == "guess":
            return int(literal_of(node.arguments[1])) if node.arguments[1:] else 1
    return 0
