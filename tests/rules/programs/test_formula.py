import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.core.example import Question
from finreason.rules.programs.formula import parse_formula
from finreason.rules.programs.grounding import PageContents, respell
from finreason.rules.programs.language import ProgramError, program_text
from finreason.rules.programs.solver import ProgramSolver


@pytest.mark.parametrize(
    ("formula", "program"),
    [
        ("(153.7 - 139.9) / 139.9", "subtract(153.7, 139.9), divide(#0, 139.9)"),
        ("=[$1,200.50\u2212007]÷3", "subtract(1200.50, 007), divide(#0, 3)"),
        ("250 x 5.7 %", "multiply(250, 5.7%)"),
        ("(71) - -50", "subtract(-71, -50)"),
        ("-(1 + 2)", "add(1, 2), multiply(#0, const_m1)"),
        ("(4 / 2)^(1/2)", "divide(4, 2), divide(1, 2), exp(#0, #1)"),
        ("AVERAGE(1,000, 2, 3)", "add(1000, 2), add(#0, 3), divide(#1, 3)"),
        ("1 < 2", "greater(2, 1)"),
        ("$6.5 billion + $2.7 billion ", "add(6.5, 2.7)"),
        ("60.3 Million + 32,137 thousand", "multiply(60.3, 1000), add(#0, 32137)"),
        ("$4.2B / $3bn - 1", "divide(4.2, 3), subtract(#0, 1)"),
        ("(5 million) - (3) m", "subtract(-5, -3)"),
        (
            "average(2 crore, 50 lakh) x 5%",
            "multiply(2, 100), add(#0, 50), divide(#1, 2), multiply(#2, 5%)",
        ),
    ],
)
def test_formulas_as_analysts_write_them(formula, program):
    assert program_text(parse_formula(formula)) == program


@pytest.mark.parametrize(
    "formula",
    [
        "",
        "12",
        "1 +",
        "1,5 + 2",
        "sales / 2",
        "max(1, 2)",
        "sum(100,200)/900",
        "average(1,250,1,200)",
        "1 // 2",
        "$1.2 million - $300,000",
        "(6.5 - 2.7 billion) / 2",
        "sum(1 million, 2) > 1",
        "5% million + 1% million",
        "2 miles + 3 miles",
        "(" * 500 + "1",
        "1+" * 999 + "1",
    ],
    ids=lambda text: text[:12],
)
def test_anything_else_is_refused(formula):
    with pytest.raises(ProgramError, match="formula"):
        parse_formula(formula)


@given(
    st.recursive(
        st.integers(1, 999).map(str),
        lambda inner: (
            st.builds("{} {} {}".format, inner, st.sampled_from("+-*/"), inner)
            | st.builds("({} + {})".format, inner, inner)
        ),
        max_leaves=8,
    ).filter(lambda formula: not formula.isdigit())
)
def test_a_formula_and_its_program_have_the_same_value(formula):
    with contextlib.suppress(ZeroDivisionError):
        expected = eval(formula)
        assert ProgramSolver({}).solve(parse_formula(formula)) == pytest.approx(expected, abs=1e-5)


def test_a_program_is_respelled_as_its_page_prints_it(page):
    program = parse_formula("1200.0 * 0.057 / 1000 * 100")
    assert program_text(respell(program, Question("?", page))) == (
        "multiply(1200, 5.7%), divide(#0, 1000), multiply(#1, const_100)"
    )


def test_a_page_says_which_operands_it_lacks(page):
    program = parse_formula("(30 + 5.7 + 365) * 77")
    assert PageContents(page).lacks(program, "what if it grew 77 times?") == {"365"}
