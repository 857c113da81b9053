"""Whether two programs are the same algebra: FinQA's program accuracy.

Each distinct operand string is a symbol, and so is each table step. Instead of simplifying
expressions, which can take for ever, both programs are evaluated at one pseudo-random point
modulo a large prime. That is exact, and linear in the number of steps. Two different expressions
agree there with a probability of about their degree in 2**127.
"""

import hashlib

from finreason.rules.programs.language import TABLE_OPERATORS, Program, Step, referenced_step

_PRIME = 2**127 - 1


def are_equivalent(gold: Program, predicted: Program) -> bool:
    if not (predicted and _symbols(predicted) <= _symbols(gold)):
        return False
    try:
        return _evaluate(gold) == _evaluate(predicted)
    except (IndexError, ValueError):  # a reference to a later step, or a division by zero
        return False


def _symbols(program: Program) -> set[Step | str]:
    symbols: set[Step | str] = set()
    for step in program:
        if step.operator in TABLE_OPERATORS:
            symbols.add(step)
        else:
            symbols.update(name for name in step[1:] if referenced_step(name) is None)
    return symbols


def _evaluate(program: Program) -> int:
    results: list[int] = []

    def value(operand: str) -> int:
        index = referenced_step(operand)
        return _point(operand) if index is None else results[index]

    for step in program:
        if step.operator in TABLE_OPERATORS:
            results.append(_point(*step))
        else:
            results.append(_apply(step.operator, value(step.left), value(step.right)) % _PRIME)
    return results[-1]


def _apply(operator: str, left: int, right: int) -> int:
    match operator:
        case "add":
            return left + right
        case "subtract":
            return left - right
        case "multiply":
            return left * right
        case "divide":
            return left * pow(right, -1, _PRIME)
        case "greater":
            return _point(operator, (left - right) % _PRIME)
        case _:  # a power equals only a power of an equal base and an equal exponent
            return _point(operator, left, right)


def _point(*name: str | int) -> int:
    return int.from_bytes(hashlib.blake2b(repr(name).encode(), digest_size=16).digest()) % _PRIME
