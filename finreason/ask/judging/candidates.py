"""Executes a question's readings, and gathers the evidence for each outcome."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from finreason.ask.executing.executor import Executor
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.outcome import Outcome
from finreason.ask.judging.features import features_of
from finreason.ask.judging.leftovers import PRINTED, WORD, Leftover, leftovers
from finreason.ask.judging.rivals import Standing, rivalry
from finreason.ask.reading.parsing import COMPOSED, QuestionParser
from finreason.ask.reading.proposing import Reading, ReadQuestion
from finreason.rules.queries.printer import query_text
from finreason.rules.queries.tree import QueryError

_OUTCOMES = (3, 2, 2)  # of the first readings; each later one gives its likeliest alone
_MOST_BREAKDOWNS = 3  # each asks the finder about every part
_BEYOND_DOUBT, _LIKELY, _NO_RIVAL = 0.6, 0.4, 0.1
_UNHEARD = 4  # a reading's misfit, from which it is not worth executing beside a likely one


class Candidate(NamedTuple):
    reading: Reading
    outcome: Outcome
    leftovers: list[Leftover]
    features: dict[str, float]

    @property
    def is_ruled_out(self) -> bool:
        return any(own.rules_out for own in self.leftovers)

    @property
    def chance(self) -> float:
        """By the reader and the finder, before the judge."""
        return (
            0 if self.is_ruled_out else math.exp(self.reading.log_probability) * self.outcome.score
        )


@dataclass
class Candidates:
    question: ReadQuestion
    executor: Executor
    parser: QuestionParser
    executed: list[Candidate] = field(default_factory=list)
    failures: list[tuple[Reading, MissingError]] = field(default_factory=list)

    @property
    def eligible(self) -> list[Candidate]:
        """None, where the question is plainly one that has no meaningful answer."""
        meaningless = (own for own, lack in self.failures if lack.kind == "not meaningful")
        if any(math.exp(own.log_probability) > _LIKELY for own in meaningless):
            return []
        kept = [own for own in self.executed if not own.is_ruled_out]
        every = [Standing(own.outcome.value, own.chance, own.reading.query) for own in kept]
        return [
            own._replace(features=own.features | rivalry(standing, every))
            for own, standing in zip(kept, every, strict=True)
        ]

    @property
    def are_doubtful(self) -> bool:
        return all(own.chance < _LIKELY for own in self.executed)

    def execute(self, readings: Iterable[Reading]) -> None:
        """It stops at a plain reading of known concepts, so that most questions need no finder."""
        breakdowns = 0
        for place, reading in enumerate(readings):
            breakdowns += (is_breakdown := "parts(" in query_text(reading.query))
            if is_breakdown and breakdowns > _MOST_BREAKDOWNS:
                continue
            best = max((own.chance for own in self.executed), default=0)
            if reading.way == COMPOSED and math.exp(reading.log_probability) < _NO_RIVAL * best:
                continue
            if reading.misfit > _UNHEARD and best > _LIKELY:
                continue
            try:
                outcomes = self.executor.run(
                    reading.query, 1 if is_breakdown else (*_OUTCOMES[place:], 1)[0]
                )
            except MissingError as lack:
                self.failures.append((reading, lack))
                continue
            except QueryError as error:
                self.failures.append((reading, MissingError(str(error), "type")))
                continue
            self.executed += [self._candidate(reading, own) for own in outcomes]
            first = self.executed[-len(outcomes)]
            is_plain = all(own.way == "concept" for own in first.outcome.bindings)
            if (
                is_plain
                and first.chance > _BEYOND_DOUBT
                and all(
                    own.place == "far" and own.kind in (WORD, PRINTED) for own in first.leftovers
                )
            ):
                return

    def _candidate(self, reading: Reading, outcome: Outcome) -> Candidate:
        index = self.executor.index
        left = leftovers(self.question, reading, outcome, index, self.parser)
        features = features_of(self.question, reading, outcome, left, index)
        # A likelier reading that the report lacks a figure for is a sign that it lacks the answer.
        lacking = [
            (own, lack)
            for own, lack in self.failures
            if own.log_probability > reading.log_probability
        ]
        for kind in {lack.kind for _, lack in lacking}:
            chance = max(
                math.exp(own.log_probability) for own, lack in lacking if lack.kind == kind
            )
            features[f"a likelier reading failed: {kind}"] = round(chance, 3)
        return Candidate(reading, outcome, left, features)
