"""The one scorer: FinQA's execution and program accuracy, and two tolerant readings beside them."""

import math
from dataclasses import dataclass
from typing import Any

from finreason.core.example import Answer, Example
from finreason.core.page import Page
from finreason.rules.programs.equivalence import are_equivalent
from finreason.rules.programs.language import Program, ProgramError, parse_program
from finreason.rules.programs.solver import PLACES, Engine, ProgramSolver, official_rows

ROUNDING_TOLERANCE = 0.005


@dataclass(frozen=True)
class Attempt:
    """What was submitted for one question: a program, a bare answer, or neither if unreadable."""

    program: Program = ()
    answer: Answer | None = None
    text: str = ""  # as submitted, kept where it could not be read
    confidence: float | None = None


@dataclass(frozen=True)
class Verdict:
    answer: Answer | None = None  # None where nothing could be executed
    exe_correct: bool = False
    prog_correct: bool = False
    exe_correct_rounded: bool = False
    exe_correct_scaled: bool = False
    right_by_wrong_program: bool = False


def execute(program: Program, example: Example, engine: Engine[Any] | None = None) -> Answer | None:
    """The program's answer on the example's page by the official rules; None if it has none."""
    return outcome(Attempt(program), example.question.page, engine)


def outcome(attempt: Attempt, page: Page, engine: Engine[Any] | None = None) -> Answer | None:
    """What is compared with the gold answer: the program's result, or else the bare answer."""
    if not attempt.program:
        return (
            round(attempt.answer, PLACES) if isinstance(attempt.answer, float) else attempt.answer
        )
    try:
        return ProgramSolver(official_rows(page.table), engine).solve(attempt.program)
    except ProgramError:
        return None


def is_correct(program: Program, example: Example) -> bool:
    """The official execution rule: the result at five places equals the gold answer."""
    return execute(program, example) == example.gold.answer


def gold_program(example: Example) -> Program:
    """The labelled program, or no steps where a flagged example's cannot be read."""
    try:
        return parse_program(example.gold.program)
    except ProgramError:
        return ()


def label_fault(example: Example) -> str | None:
    """Why the gold program does not give the gold answer; None if it does."""
    solver = ProgramSolver(official_rows(example.question.page.table))
    try:
        answer = solver.solve(parse_program(example.gold.program))
    except ProgramError as error:
        return str(error)
    if answer == example.gold.answer:
        return None
    return f"The program gives {answer}, not the labelled {example.gold.answer}."


def judge(attempt: Attempt | None, example: Example, engine: Engine[Any] | None = None) -> Verdict:
    if attempt is None:
        return Verdict()
    answer, gold = outcome(attempt, example.question.page, engine), example.gold.answer
    prog_correct = are_equivalent(gold_program(example), attempt.program)
    return Verdict(
        answer=answer,
        exe_correct=answer == gold,
        prog_correct=prog_correct,
        right_by_wrong_program=bool(attempt.program) and answer == gold and not prog_correct,
        exe_correct_rounded=is_near(answer, gold),
        exe_correct_scaled=any(is_near(answer, gold, scale) for scale in (1, 100, 0.01)),
    )


def is_near(answer: Answer | None, gold: Answer, scale: float = 1) -> bool:
    """Whether `answer` is `gold` times `scale`, give or take rounding.

    That is within half a percent, or equal once the gold is cut to the answer's own places,
    provided that the answer keeps two significant digits: 0.14 is 0.14464, but 0.1 is not.
    """
    if not isinstance(answer, float | int) or isinstance(gold, str):
        return answer == gold
    target = gold * scale
    # Both sides were rounded to five places, one of them before it was scaled.
    noise = 0 if scale == 1 or not (answer and gold) else 10**-PLACES * max(scale, 1) / 2
    if math.isclose(answer, target, rel_tol=ROUNDING_TOLERANCE, abs_tol=noise):
        return True
    return any(
        abs(answer) >= 10 ** (1 - places) and math.isclose(round(target, places), answer)
        for places in range(PLACES + 1)
    )
