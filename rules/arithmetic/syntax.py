"""Reads a problem's text into tokens, and refuses what is malformed or past the limits."""

import re
from decimal import Decimal
from typing import NamedTuple

from finreason.core.errors import InputError
from finreason.core.numbers import DIGITS

MAX_CHARACTERS = 20_000
MAX_SUM_DIGITS = 2_000
MAX_FACTOR_DIGITS = 500
MAX_EXPONENT = 500
MAX_PLACES = 200
DEFAULT_PLACES = 5

OPERATORS = ("+", "-", "*", "/")
RELATIONS = ("<", "<=", "==", "!=", ">=", ">")
NEGATE = "~"
CROSS = "x"

_SPELLINGS = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u00d7": "x", "X": "x", "\u00f7": "/"}
    | {"\u2264": "<=", "\u2265": ">=", "\u2260": "!="}
)
_VECTOR = r"\(([^,]*),([^,]*),([^,]*)\)"
_VECTORS_MEET = re.compile(r"(?<=\))\s*x\s*(?=\()")
_RELATION = re.compile(r"(<=|>=|==|!=|<|>|=)")
# `0,125` is a decimal comma, and is refused; `5.` is five.
_TOKEN = re.compile(rf"(?P<number>(?a:0\d*(?=,)|\d+\.(?!\d)|{DIGITS}))|\S")


class ProblemError(InputError):
    """A problem is malformed, has no answer or is past the limits."""


class Problem(NamedTuple):
    """One expression; or two that a relation joins; or the six of a cross product."""

    expressions: tuple[tuple[str, ...], ...]
    joiner: str = ""


def parse_problem(text: str) -> Problem:
    if len(text) > MAX_CHARACTERS:
        raise ProblemError(f"An expression may have at most {MAX_CHARACTERS:,} characters.")
    text = text.translate(_SPELLINGS).strip().removesuffix("=")
    if components := _vector_components(text):
        return Problem(tuple(map(_tokens, components)), CROSS)
    first, *rest = _RELATION.split(text)
    if not rest:
        return Problem((_tokens(first),))
    if len(rest) > 2:
        raise ProblemError("A comparison takes just two sides, as in 1/3 < 0.34.")
    relation, second = rest
    return Problem((_tokens(first), _tokens(second)), "==" if relation == "=" else relation)


def check_places(places: int | None) -> None:
    if places is not None and not 0 <= places <= MAX_PLACES:
        raise ProblemError(f"The number of places must be from 0 to {MAX_PLACES}, not {places}.")


def check_factors(problem: Problem) -> None:
    for tokens in problem.expressions:
        for place, token in enumerate(tokens):
            if (digits := len(token.replace(".", ""))) > MAX_FACTOR_DIGITS:
                around = tokens[max(0, place - 2) : place + 2]
                if "*" in around or "/" in around or problem.joiner == CROSS:
                    raise ProblemError(
                        f"A {'quotient' if '/' in around else 'product'} takes numbers of at most "
                        f"{MAX_FACTOR_DIGITS:,} digits, and this needs {digits:,}."
                    )


def spelled_out(literal: str) -> str:
    """`8%` as `0.08` and `1e3` as `1000`: the same digits, with the point moved."""
    digits, _, exponent = literal.lower().removesuffix("%").partition("e")
    shift = int(exponent or 0) - 2 * literal.endswith("%")
    return format(Decimal(f"{digits}e{shift}"), "f")


def _vector_components(text: str) -> tuple[str, ...]:
    if text.count(",") != 4:
        return ()
    for meeting in _VECTORS_MEET.finditer(text):
        left = re.fullmatch(_VECTOR, text[: meeting.start()])
        right = re.fullmatch(_VECTOR, text[meeting.end() :].rstrip())
        if left and right:
            return left.groups() + right.groups()
    return ()


def _tokens(text: str) -> tuple[str, ...]:
    """Numbers, operators and brackets, known to be in an order that makes sense."""
    tokens: list[str] = []
    needs_number, depth = True, 0
    for match in _TOKEN.finditer(text):
        token = "*" if match[0] == CROSS else match[0]
        if needs_number and match["number"]:
            tokens.append(_number(token))
            needs_number = False
        elif needs_number and token in ("+", "-", "("):
            tokens += {"+": [], "-": [NEGATE], "(": ["("]}[token]
            depth += token == "("
        elif not needs_number and (token in OPERATORS or (token == ")" and depth)):
            tokens.append(token)
            needs_number = token != ")"
            depth -= token == ")"
        else:
            raise _unexpected(match, needs_number)
    if needs_number:
        raise ProblemError("A number is missing. Write an expression such as 78+263.")
    if depth:
        raise ProblemError("A bracket is opened and never closed.")
    return tuple(tokens)


def _number(token: str) -> str:
    number = token.replace(",", "")
    if len(number.replace(".", "")) > MAX_SUM_DIGITS:
        raise ProblemError(f"A number may have at most {MAX_SUM_DIGITS:,} digits.")
    return number


def _unexpected(match: re.Match[str], needs_number: bool) -> ProblemError:
    before = match.string[: match.start()].strip()[-20:]
    place = f"after {before!r}" if before else "at the start"
    if match[0] == ",":
        advice = "Write decimals as 1.5, thousands as 1,500 and vectors as (1,2,3)x(4,5,6)."
    elif match[0] == ")" and not needs_number:
        advice = "It closes no bracket."
    else:
        advice = f"{'A number' if needs_number else 'One of + - * /'} belongs there."
    return ProblemError(f"Unexpected {match[0][:20]!r} {place}. {advice}")
