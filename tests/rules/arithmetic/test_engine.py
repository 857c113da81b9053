import pytest

from finreason.rules.arithmetic.engine import MetaRuleEngine
from finreason.rules.programs.language import ProgramError, parse_program
from finreason.rules.programs.solver import ProgramSolver

ROWS = {"sales": ["12.5", "-3", "8%"]}


@pytest.mark.parametrize(
    "program",
    [
        "subtract(153.7, 139.9), divide(#0, 139.9), multiply(#1, const_100)",
        "multiply(1,250, 7.5%), add(#0, const_m1)",
        "divide(1e3, 2.5e-1)",
        "divide(1, 3), greater(#0, 0.33333)",
        "greater(-2, -2)",
        "exp(1.05, const_3)",
        "divide(-4, 2), exp(2.5, #0)",
        "exp(7, 0)",
        "exp(-2, -3)",
        "exp(0, -0)",
        *(f"table_{name}(sales, none)" for name in ("sum", "average", "max", "min")),
    ],
)
def test_it_agrees_with_floats(calculator, program):
    steps = parse_program(program)
    answer = ProgramSolver(ROWS, MetaRuleEngine(calculator)).solve(steps)
    assert answer == ProgramSolver(ROWS).solve(steps)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("exp(4, 0.5)", "no rule for a fractional power"),
        ("exp(1, 1000000)", "at most 500"),
        ("divide(1, 0)", "Division by zero"),
        ("add(1e400, 1)", "too large"),
    ],
)
def test_it_refuses_and_never_falls_back(calculator, program, cause):
    with pytest.raises(ProgramError, match=cause):
        ProgramSolver(ROWS, MetaRuleEngine(calculator)).solve(parse_program(program))


def test_its_answers_and_its_trace_come_from_the_rules(following, table):
    trace = []
    engine = MetaRuleEngine(following(table | {"[a8+b3]": "[a+b']2"}), trace)
    assert ProgramSolver({}, engine).solve(parse_program("add(78, 263)")) == 342
    assert any("[a8+b3] → [a+b']2" in line for line in trace)
