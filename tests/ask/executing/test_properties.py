"""Seeded random queries, against arithmetic done here on the figures of reports/alder-10-k.md."""

import operator
from contextlib import suppress
from random import Random

import pytest

from finreason.ask.executing.answering import answer_of
from finreason.ask.executing.failures import MissingError
from finreason.rules.programs.language import parse_program
from finreason.rules.programs.solver import FloatEngine, ProgramSolver
from finreason.rules.queries.functions import BASES, FUNCTIONS
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.tree import PRECEDENCE, QueryError

YEARS = (2022, 2023, 2024)
LINES = {
    "revenue": (1000, 1100, 1210),
    "cost_of_revenue": (620, 671, 726),
    '"legal fees"': (340, 20, 13),
    "net_income": (-60, 210, 240),
    "interest_expense": (20, 30, 30),
}
NAMES = (*LINES, "cash", "eps_diluted", "gross_margin", "return_on_equity", "days", "goodwill")
LITERALS = {
    "period": ("2024", "2023", "2026", '"Q2"', '"June 2024"', '"previous quarter"', '"latest"'),
    "words": ('"segment"', '"Garden"', '"region"', '"Legal fees"', '"13"', '"balance sheet"'),
    "basis": [f'"{own}"' for own in BASES],
    "scale": ("billion", "units"),
    "count": ("1", "2", "40"),
    "places": ("0", "10"),
    "figure": (*NAMES, '"tools"', '"finished goods"', "0", "5%", "1e99", 'cell("Garden", "250")'),
}


def amount(rng, depth):
    """The text of an amount of money, and its value in millions for a year."""
    if not depth:
        name = rng.choice([*LINES])
        return name, lambda year: dict(zip(YEARS, LINES[name], strict=True))[year]
    (text, value), (other, others) = amount(rng, depth - 1), amount(rng, rng.randrange(depth))
    when, by = rng.choice(YEARS), rng.choice((2, 3, 0.5))
    return rng.choice(
        [
            (f"({text} - 2 * {other})", lambda year: value(year) - 2 * others(year)),
            (f"({text} / {by} + {other})", lambda year: value(year) / by + others(year)),
            (f"at({text}, {when})", lambda year: value(when)),
            (f"prior({text})", lambda year: value(year - 1)),
            (f"change({text}, 2022, 2024)", lambda year: value(2024) - value(2022)),
            (f"abs(-{text})", lambda year: abs(value(year))),
            (f"max({text}, {other})", lambda year: max(value(year), others(year))),
            (f"mean(by({text}, years(2022, 2024)))", lambda year: sum(map(value, YEARS)) / 3),
            (f"sum(by({text}, years(2)))", lambda year: value(year) + value(year - 1)),
        ]
    )


def test_an_answer_is_the_arithmetic_of_its_query(alder):
    rng, right = Random(0), 0
    symbols = {"/": operator.truediv, ">": operator.gt, "<=": operator.le}
    for _ in range(300):
        (text, value), (other, others) = amount(rng, 3), amount(rng, 1)
        symbol = rng.choice(["", "", *symbols])
        answer = alder(f"at({text} {symbol} {other}, 2024)" if symbol else f"at({text}, 2024)")
        try:
            expected = symbols[symbol](value(2024), others(2024)) if symbol else value(2024) * 1e6
        except (KeyError, ZeroDivisionError):
            assert answer.answer is None, answer.query
            continue
        if answer.answer is None:
            continue
        expected = ("yes" if expected else "no") if isinstance(expected, bool) else expected
        assert answer.value == pytest.approx(expected, abs=1e-4), answer.query
        assert ProgramSolver({}).solve(parse_program(answer.program)) == answer.answer
        right += 1
    assert right > 200


def well_formed(rng, role, depth):
    if role in LITERALS and (role != "figure" or depth <= 0 or rng.random() < 0.2):
        return rng.choice(LITERALS[role])
    if role == "any":
        return well_formed(rng, rng.choice(("figure", "figure", "list", "labels")), depth)
    if role == "condition" or (role == "figure" and rng.random() < 0.3):
        symbol = rng.choice([own for own in PRECEDENCE if (own[0] in "<>") == (role != "figure")])
        return f" {symbol} ".join(f"({well_formed(rng, 'figure', depth - 1)})" for _ in "lr")
    results = (role, "same") if depth > 0 and role != "group" else (role,)
    forms = [(name, own) for name in FUNCTIONS for own in FUNCTIONS[name] if own.result in results]
    name, form = rng.choice(forms)
    roles = [role if own == "any" else own for own in form.roles.replace("+", "").split()]
    return f"{name}({', '.join(well_formed(rng, own, depth - 1) for own in roles)})"


@pytest.mark.parametrize("company", ["alder", "birch"])
def test_any_query_is_answered_or_declined_and_an_answers_query_gives_it_again(company, request):
    rng, ask, answered = Random(1), request.getfixturevalue(company), 0
    for _ in range(250):
        text = well_formed(rng, rng.choice(("any", "condition")), rng.randrange(1, 4))
        with suppress(QueryError, MissingError):
            for outcome in ask.executor.run(parse_query(text), most=3):
                answer = answer_of(outcome, FloatEngine(), 1)
                assert (answer.answer is None) == bool(answer.reason), text
                again = ask(answer.query)
                assert (again.answer, again.operands) == (answer.answer, answer.operands), text
                answered += 1
    assert answered > 8
