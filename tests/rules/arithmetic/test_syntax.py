import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.rules.arithmetic.syntax import ProblemError, parse_problem


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" 1 +\u00a02 = ", "1+2"),
        ("1,234,567.5 \u2212 +3", "1234567.5-3"),
        ("6 \u00d7 4 \u00f7 3 x 2", "6*4/3*2"),
        ("(1,000)x(2,000)", "(1000)*(2000)"),
        ("( 1, 200, 300 ) \u00d7 ( 4, 5, 6 )", "(1,200,300)x(4,5,6)"),
        ("1 \u2264 2", "1<=2"),
        ("1 = 2", "1==2"),
    ],
)
def test_problems_are_read_as_people_type_them(typed, plain):
    assert parse_problem(typed) == parse_problem(plain)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "A number is missing"),
        ("1+", "A number is missing"),
        ("(1+2", "never closed"),
        ("1+2)", "closes no bracket"),
        ("1 2", "'2' after '1'"),
        ("2**3", "'\\*' after '2\\*'"),
        ("2(3)", "One of"),
        ("1.2.3", "'.3' after '1.2'"),
        ("abc", "'a' at the start"),
        ("\u0663+1", "at the start"),
        ("1,5+2", "Write decimals as 1.5"),
        ("0,125+2", "Write decimals as 1.5"),
        ("(1,2)x(3,4)", "vectors as"),
        ("1<2<3", "two sides"),
        ("1" * 2001, "at most 2,000 digits"),
        ("1+" * 10_000 + "1", "at most 20,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_problem_is_refused_with_its_cause(text, cause):
    with pytest.raises(ProblemError, match=cause):
        parse_problem(text)


@given(text=st.text("0127.,+-*/()x<=~^$ ", max_size=9))
def test_any_text_is_answered_or_refused(calculator, text):
    (result,) = calculator.solve_all([text])
    assert isinstance(result, str | ProblemError)
