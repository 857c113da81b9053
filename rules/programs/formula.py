"""Infix formulas as analysts write them, `(153.7 - 139.9) / 139.9`, turned into programs."""

import ast
import re
from functools import reduce

from finreason.core.numbers import DIGITS
from finreason.core.units import CURRENCY_SYMBOLS, SCALE_FACTORS, SCALES
from finreason.rules.programs.language import MAX_STEPS, Program, ProgramError, Step

MAX_CHARACTERS = 2_000

_SPELLINGS = str.maketrans(
    {"\u00d7": "*", "x": "*", "÷": "/", "\u2212": "-", "\u2013": "-", "^": "**", "[": "(", "]": ")"}
    | dict.fromkeys(CURRENCY_SYMBOLS, "")
)
_NUMBER = rf"(?:{DIGITS})\s?%?"
_SCALE = rf"(?<!%)\s*(?:{'|'.join(filter(str.isalpha, SCALES))})\b"
# A number alone in brackets is negative, as in accounts, unless the brackets are a function's.
_OPERAND = re.compile(
    rf"""(?:(?<![a-z])\(\s*(?P<loss>{_NUMBER})(?P<loss_scale>{_SCALE})?\s*\)|(?P<gain>{_NUMBER}))
    (?(loss_scale)|(?P<scale>{_SCALE})?)""",
    re.ASCII | re.VERBOSE,
)
_UNSPACED_LIST = re.compile(r"(?:sum|average|avg|mean)\s*\((?![^()]*,\s)[^()]*\d,\d{3}(?!\d)")
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "exp",
}


def parse_formula(text: str) -> Program:
    """Read numbers joined by `+ - * / ^ > <`, brackets, `sum(...)` and `average(...)`.

    Where numbers name their scales, as in `$6.5 billion + $300 million`, the result is in the
    smallest.
    """
    if len(text) > MAX_CHARACTERS:
        raise ProgramError(f"A formula may have at most {MAX_CHARACTERS:,} characters.")
    writer = _ProgramWriter()
    plain = text.lower().translate(_SPELLINGS).strip().removeprefix("=")
    if _UNSPACED_LIST.search(plain):
        raise ProgramError(
            f"In the formula {text[:60]!r}, a comma could part two numbers or group one's digits. "
            "Put a space after each comma that parts them."
        )
    source = " ".join(_OPERAND.sub(writer.name_operand, plain).split())
    try:
        tree = ast.parse(source, mode="eval").body
        writer.write(tree)
        is_clear = writer.scale_power(tree) is not None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ProgramError(
            f"{text[:60]!r} is not a formula such as (153.7 - 139.9) / 139.9."
        ) from None
    if not is_clear:
        raise ProgramError(
            f"The formula {text[:60]!r} joins a number that has a scale to one that has none. "
            "Give each its scale, as in $1.2 million + $300 thousand."
        )
    if not 1 <= len(writer.steps) <= MAX_STEPS:
        raise ProgramError(f"A formula needs 1 to {MAX_STEPS} operations: {text[:60]!r}.")
    return tuple(writer.steps)


class _ProgramWriter:
    """Numbers pass through Python's parser as names, so that each keeps its spelling."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._literals: dict[str, str] = {}
        self._scales: dict[str, int] = {}

    def name_operand(self, match: re.Match[str]) -> str:
        name = f"N{len(self._literals)}"
        digits = re.sub(r"[,\s]", "", match["loss"] or match["gain"])
        if scale := match["loss_scale"] or match["scale"]:
            self._scales[name] = SCALE_FACTORS[SCALES[scale.strip()]]
        self._literals[name] = f"-{digits}" if match["loss"] else digits
        return f" {name} "

    def write(self, node: ast.expr) -> str:
        """Add the steps that compute `node`, and return the operand that stands for it."""
        match node:
            case ast.Name(name) if name in self._scales:
                times, literal = (
                    self._scales[name] // min(self._scales.values()),
                    self._literals[name],
                )
                return literal if times == 1 else self._step("multiply", literal, str(times))
            case ast.Name(name) if name in self._literals:
                return self._literals[name]
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.write(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return self._negate(self.write(operand))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return self._step(_OPERATORS[type(operator)], self.write(left), self.write(right))
            case ast.Compare(larger, [ast.Gt()], [smaller]) | ast.Compare(
                smaller, [ast.Lt()], [larger]
            ):
                return self._step("greater", self.write(larger), self.write(smaller))
            case ast.Call(ast.Name("sum"), [_, *_] as terms, []):
                return self._total(terms)
            case ast.Call(ast.Name("average" | "avg" | "mean"), [_, *_] as terms, []):
                return self._step("divide", self._total(terms), str(len(terms)))
        raise ValueError(f"{type(node).__name__} is not part of a formula")

    def scale_power(self, node: ast.expr) -> int | None:
        """1 for an amount with a scale, 0 for a ratio of two; None if unlike terms are joined."""
        if isinstance(node, ast.Name):
            return int(node.id in self._scales)
        parts = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
        found = [self.scale_power(part) for part in parts if isinstance(part, ast.expr)]
        powers = [power for power in found if power is not None]
        match node:
            case _ if powers != found:
                return None
            case ast.BinOp(op=ast.Mult()):
                return powers[0] + powers[1]
            case ast.BinOp(op=ast.Div()):
                return powers[0] - powers[1]
            case ast.BinOp(op=ast.Pow()):
                return powers[0]
        return powers[0] if len(set(powers)) == 1 else None

    def _total(self, terms: list[ast.expr]) -> str:
        return reduce(lambda total, term: self._step("add", total, term), map(self.write, terms))

    def _negate(self, operand: str) -> str:
        if operand.startswith("#"):
            return self._step("multiply", operand, "const_m1")
        return operand[1:] if operand.startswith("-") else f"-{operand}"

    def _step(self, operator: str, left: str, right: str) -> str:
        self.steps.append(Step(operator, left, right))
        return f"#{len(self.steps) - 1}"
