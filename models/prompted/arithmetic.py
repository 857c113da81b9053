"""Arithmetic problems as prompts, and their results as language models write them."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from random import Random

from finreason.core.errors import InputError
from finreason.core.numbers import find_numbers
from finreason.models.prompted.chat import Conversation
from finreason.models.prompted.prompts import conversation
from finreason.models.prompted.settings import Prompting, Style
from finreason.rules.arithmetic.problems import ArithmeticCase, generate_cases
from finreason.rules.arithmetic.syntax import CROSS, DEFAULT_PLACES, parse_problem
from finreason.rules.programs.solver import ProgramSolver
from finreason.sources.replies import plain_text, read_reply, stated_part, written_formula

_SHOTS_SEED, _LONGEST_SHOT = 1, 10  # the test sets are drawn with seed 0
_INSTRUCTIONS: dict[Style, str] = {
    "direct": "Reply with only the result.",
    "cot": 'Reason step by step, and end with "The answer is X."',
    "program": "Reply with only an expression for a calculator, which will work it out.",
}


def question(problem: str) -> str:
    """The problem in words."""
    joiner = parse_problem(problem).joiner
    if joiner == CROSS:
        return f"What is the cross product {problem}?"
    if joiner:
        return f"Is {problem} true?"
    places = f" to {DEFAULT_PLACES} decimal places" if "/" in problem else ""
    return f"What is {problem}{places}?"


def problem_prompts(
    problems: Sequence[str], tested: Collection[str], prompting: Prompting
) -> list[Conversation]:
    drawn = generate_cases(_SHOTS_SEED) if prompting.shots else ()
    pool = [case for case in drawn if case.digits <= _LONGEST_SHOT and case.problem not in tested]
    Random(0).shuffle(pool)
    worked = [
        (question(case.problem), _solution(case, prompting.style))
        for case in pool[: prompting.shots]
    ]
    instruction = _INSTRUCTIONS[prompting.style]
    return [conversation(instruction, worked, question(problem)) for problem in problems]


def read_result(problem: str, reply: str, calculate: Callable[[str], str] | None) -> str | None:
    """`calculate` works out an expression, for a model that was asked to write one."""
    text = plain_text(reply)
    if calculate and text:
        with suppress(InputError):
            return calculate(written_formula(text).partition(" = ")[0])
        with suppress(InputError):
            if program := read_reply(text).program:
                return str(ProgramSolver({}).solve(program))
    return find_answer(problem, stated_part(text) or text) or None


def find_answer(problem: str, reply: str) -> str:
    """The reply's last vector, first verdict or last number; failing that, the reply itself."""
    joiner = parse_problem(problem).joiner
    if joiner == CROSS:
        found = re.findall(r"[(\[][-+\d.,\s]+[)\]]", reply)[-1:]
    elif joiner:
        found = re.findall(r"\b(?:yes|no|true|false)\b", reply.lower())[:1]
    else:
        found = [number.literal for number in find_numbers(reply)[-1:]]
    return found[0] if found else reply.strip()


def _solution(case: ArithmeticCase, style: Style) -> str:
    if style == "cot":
        return f"{case.problem} gives {case.expected}. The answer is {case.expected}."
    return case.problem if style == "program" else case.expected
