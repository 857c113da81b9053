"""`finreason.calculate`."""

from finreason.registry.solvers import open_calculator


def calculate(expression: str, places: int | None = None) -> str:
    """Work out an expression, a comparison or a cross product with MetaRuleGPT.

    The result is exact, except that one with a division is rounded to five places. `places`
    rounds any result to that many. Raises InputError if the expression is malformed, divides by
    zero or is past the limits.

    >>> calculate("6*(2/3)")
    '4'
    """
    return open_calculator().solve(expression, places)
