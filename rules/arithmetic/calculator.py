"""Puts a problem to the network: copies its text into brackets, and reads the last state."""

import re
from collections.abc import Iterable, Iterator, Sequence

from finreason.core.errors import FinreasonError
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.syntax import (
    CROSS,
    ProblemError,
    check_factors,
    check_places,
    parse_problem,
)
from finreason.rules.arithmetic.verigate import (
    MAX_REWRITES,
    EndlessRewriteError,
    RefusalError,
    RewriteError,
)

_NUMBER = r"-?\d+(\.\d+)?"
_ANSWER = re.compile(rf"YES|NO|{_NUMBER}|\({_NUMBER},{_NUMBER},{_NUMBER}\)", re.ASCII)
_REFUSALS = {"Z": "Division by zero.", "F": "MetaRuleGPT has no rule for a fractional power."}


class Calculator:
    def __init__(self, formatter: RefeedFormatter) -> None:
        self._formatter = formatter

    def solve(self, text: str, places: int | None = None, trace: list[str] | None = None) -> str:
        return read_answer(self.run(first_state(text, places), trace))

    def solve_all(
        self, texts: Iterable[str], places: int | None = None
    ) -> Iterator[str | FinreasonError]:
        """Each problem's answer, or why it has none."""
        states: list[str | ProblemError] = []
        for text in texts:
            try:
                states.append(first_state(text, places))
            except ProblemError as error:
                states.append(error)
        outcomes = self._formatter.run_all(own for own in states if isinstance(own, str))
        for state in states:
            outcome = next(outcomes) if isinstance(state, str) else state
            try:
                yield read_answer(outcome) if isinstance(outcome, str) else _explained(outcome)
            except RewriteError as error:
                yield error

    def run(self, state: str, trace: list[str] | None = None, budget: int | None = None) -> str:
        if trace is not None:
            trace.append(f"{'':<36}{state}")
        try:
            return self._formatter.run(state, trace, budget)
        except (RefusalError, EndlessRewriteError) as error:
            raise _explained(error) from None


def first_state(text: str, places: int | None) -> str:
    check_places(places)
    problem = parse_problem(text)
    check_factors(problem)
    values = list(map(expression_state, problem.expressions))
    if problem.joiner == CROSS:
        return f"«({','.join(values[:3])})x({','.join(values[3:])})={scale_of(places)}»"
    if problem.joiner:
        return f"«{problem.joiner.join(values)}»"
    return f"{{{values[0]}={scale_of(places)}}}"


def expression_state(tokens: Sequence[str]) -> str:
    """The tokens in their order: each number in braces, and a closing mark after each symbol."""
    marked = (f"{{{token}}}" if token.strip(".")[0].isdigit() else f"{token}»" for token in tokens)
    return f"«{''.join(marked)}$»"


def scale_of(places: int | None) -> str:
    return "E" if places is None else "1" + "0" * places


def read_answer(state: str) -> str:
    if not _ANSWER.fullmatch(state):
        raise RewriteError(f"The network's answer is malformed: {state[:40]!r}.")
    return state.lower()


def _explained(error: FinreasonError) -> FinreasonError:
    if isinstance(error, RefusalError):
        reason = _REFUSALS.get(str(error))
        return ProblemError(reason) if reason else RewriteError("The network's reply is malformed.")
    if isinstance(error, EndlessRewriteError) and error.budget == MAX_REWRITES:
        return ProblemError(
            f"A problem may take at most {MAX_REWRITES:,} rewrites, and this did not end in that "
            "many. Use shorter numbers, or work it in parts."
        )
    return error
