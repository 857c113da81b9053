"""FinQA's program language: its vocabulary, and its two written forms (text and token list)."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finreason.core.errors import InputError

ARITHMETIC_OPERATORS = ("add", "subtract", "multiply", "divide", "exp", "greater")
TABLE_OPERATORS = ("table_sum", "table_average", "table_max", "table_min")
OPERATORS = ARITHMETIC_OPERATORS + TABLE_OPERATORS
CONSTANTS = (
    *(f"const_{n}" for n in (*range(1, 11), 100, 1000, 10**4, 10**5, 10**6, 10**7, 10**9)),
    "const_m1",
)
END = "EOF"
MAX_STEPS = 100
MAX_CHARACTERS = 20_000
MAX_OPERAND_CHARACTERS = 1_000

_REFERENCE = re.compile(r"#[0-9]{1,3}")
_OPERATOR = rf"(?ai:({'|'.join(OPERATORS)}))\("
_STEP_START = re.compile(rf"(?:^|(?<=\))\s*+,)\s*+{_OPERATOR}")
_INNER_STEP = re.compile(rf"(?<=[(,])\s*+{_OPERATOR}([^()]*+\))(?=\s*+[,)])")


class ProgramError(InputError):
    """A program cannot be read or executed."""


class Step(NamedTuple):
    """For a table operator, `left` is a row's name and `right` is `none`."""

    operator: str
    left: str
    right: str


Program = tuple[Step, ...]


def parse_program(text: str) -> Program:
    """Read `subtract(153.7, 139.9), divide(#0, 139.9)`, or the same steps nested."""
    if len(text) > MAX_CHARACTERS:
        raise ProgramError(f"A program may have at most {MAX_CHARACTERS:,} characters.")
    text = re.sub(r",\s", ", ", text.strip()).removesuffix(END).rstrip(", ")
    steps, text = _unnest(text)
    before, *parts = _STEP_START.split(text)
    if before or not parts:
        raise ProgramError(f"{text[:60]!r} does not start with a step such as divide(1, 2).")
    steps += [_parse_step(*step) for step in zip(parts[::2], parts[1::2], strict=True)]
    return _checked(steps)


def _unnest(text: str) -> tuple[list[Step], str]:
    """Take the inner steps out of `divide(subtract(5, 3), 3)`, leaving `divide(#0, 3)`."""
    steps: list[Step] = []
    is_nested = "#" not in text
    while is_nested and len(steps) <= MAX_STEPS and (inner := _INNER_STEP.search(text)):
        if text.count("(", 0, inner.start()) == text.count(")", 0, inner.start()):
            break  # the next step of a flat program
        text = f"{text[: inner.start()]} #{len(steps)}{text[inner.end() :]}"
        steps.append(_parse_step(*inner.groups()))
    return steps, text


def _parse_step(operator: str, rest: str) -> Step:
    # From the right, because a row's name may hold commas; `, ` first, because a number may too.
    left, comma, right = rest.removesuffix(")").rpartition(", " if ", " in rest else ",")
    if not (rest.endswith(")") and comma):
        raise ProgramError(f"{operator}({rest[:60]} needs two operands and a closing bracket.")
    return Step(operator.lower(), left.strip(), right.strip())


def parse_tokens(tokens: Sequence[str]) -> Program:
    """Read the official submission form: `["subtract(", "153.7", "139.9", ")", "EOF"]`."""
    body = tokens[:-1] if tokens and tokens[-1] == END else tokens
    steps = []
    for start in range(0, len(body), 4):
        step = body[start : start + 4]
        if len(step) != 4 or step[0].strip("(") not in OPERATORS or step[3] != ")":
            raise ProgramError(f"Step {start // 4} is not an operator, two operands and ')'.")
        steps.append(Step(step[0].strip("("), step[1].strip(), step[2].strip()))
    return _checked(steps)


def _checked(steps: list[Step]) -> Program:
    if not 1 <= len(steps) <= MAX_STEPS:
        raise ProgramError(f"A program needs 1 to {MAX_STEPS} steps, not {len(steps)}.")
    if any(len(part) > MAX_OPERAND_CHARACTERS for step in steps for part in step):
        raise ProgramError(f"An operand may have at most {MAX_OPERAND_CHARACTERS:,} characters.")
    return tuple(steps)


def program_text(program: Program) -> str:
    return ", ".join(f"{operator}({left}, {right})" for operator, left, right in program)


def program_tokens(program: Program) -> list[str]:
    return [token for op, left, right in program for token in (f"{op}(", left, right, ")")] + [END]


def referenced_step(operand: str) -> int | None:
    """The n of `#n`; None for any other operand."""
    return int(operand[1:]) if operand[:1] == "#" and _REFERENCE.fullmatch(operand) else None


def operand_literal(operand: str) -> str:
    """An operand with any `const_` spelled out: `const_m1` is `-1`."""
    return "-1" if operand == "const_m1" else operand.removeprefix("const_")
