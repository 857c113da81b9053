import pytest

from finreason.rules.programs.language import ProgramError, parse_program
from finreason.rules.programs.solver import ProgramSolver, official_rows


def solve(text, table=()):
    return ProgramSolver(official_rows(table)).solve(parse_program(text))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("subtract(153.7, 139.9), divide(#0, 139.9)", 0.09864),
        ("multiply(1,250, 8%)", 100),
        ("exp(const_2, const_10), multiply(#0, const_m1)", -1024),
        ("greater(2, 1)", "yes"),
        ("greater(2, 2)", "no"),
        ("divide(1, 3), multiply(#0, const_1000000)", 333333.33333),
        ("table_sum(sales, none)", 3300),
        ("table_average(costs, none)", 696.66667),
        ("table_max(other , net, none), table_min(other , net, none), subtract(#0, #1)", 75),
    ],
)
def test_operators(text, answer, page):
    assert solve(text, page.table) == answer


@pytest.mark.parametrize(
    "text",
    [
        "divide(1, 0)",
        "add(#0, 1)",
        "add(nan, 1)",
        "add(sales, 1)",
        "greater(2, 1), add(#0, 1)",
        "exp(-8, 0.5)",
        "exp(9999, 9999), exp(#0, #0)",
        "multiply(1e308, 10)",
        "table_sum(no such row, none)",
    ],
)
def test_what_has_no_answer_is_a_program_error(text, page):
    with pytest.raises(ProgramError, match="Step"):
        solve(text, page.table)


def test_rows_are_read_as_the_official_scorer_reads_them():
    table = (
        ("twice", "1", "2"),
        ("twice", "$ 1,000", "5% ( 5 % )"),
        ("gap", "1", "n/a"),
        ("loss ( gain )", "1", "2"),
    )
    assert official_rows(table) == {"twice": ["1000", "5%"]}
