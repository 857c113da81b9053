from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.rules.programs.equivalence import are_equivalent
from finreason.rules.programs.formula import parse_formula
from finreason.rules.programs.language import MAX_STEPS, Step, parse_program
from finreason.rules.programs.scorer import Attempt, is_correct, judge, label_fault

GROWTH = "subtract(1200, 1000), divide(#0, 1000)"


@pytest.mark.parametrize(
    ("gold", "predicted", "same"),
    [
        ("add(1, 2), add(#0, 3)", "add(3, 2), add(1, #0)", True),
        (GROWTH, "divide(1200, 1000), divide(1000, 1000), subtract(#0, #1)", True),
        (GROWTH, f"{GROWTH}, add(1200, 1000), divide(#0, 1000)", True),
        (GROWTH, "subtract(1000, 1200), divide(#0, 1000)", False),
        (GROWTH, "subtract(1200.0, 1000), divide(#0, 1000)", False),
        (GROWTH, "add(7, 7), subtract(1200, 1000), divide(#1, 1000)", False),
        (GROWTH, "divide(#1, 1000), subtract(1200, 1000)", False),
        (GROWTH, "subtract(1000, 1000), divide(1200, #0)", False),
        ("multiply(5, const_100)", "multiply(5, 100)", False),
        ("add(2, 2)", "multiply(2, 2)", False),
        ("exp(2, 4)", "exp(4, 2)", False),
        ("add(1, 2), exp(#0, 3)", "add(2, 1), exp(#0, 3)", True),
        ("greater(2, 1)", "greater(1, 2)", False),
        ("greater(2, 1)", "subtract(2, 1)", False),
        ("table_sum(sales, none)", "table_sum(sales, none)", True),
        ("table_sum(sales, none)", "table_max(sales, none)", False),
    ],
)
def test_program_equivalence(gold, predicted, same):
    assert are_equivalent(parse_program(gold), parse_program(predicted)) is same


formulas = st.recursive(
    st.sampled_from(("a", "b")),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
    max_leaves=3,
)


@given(formulas, formulas)
def test_equivalence_is_equality_as_polynomials(one, other):
    def program(formula):
        return parse_formula(f"{formula} + a / b".replace("a", "11").replace("b", "13"))

    def values(formula):
        grid = [Fraction(n, 7) for n in (2, 3, 5, 11)]
        return [eval(formula, {"a": a, "b": b}) for a in grid for b in grid]

    assert are_equivalent(program(one), program(other)) == (values(one) == values(other))


@pytest.mark.parametrize("operator", ["exp", "multiply"])
def test_a_tower_that_algebra_could_never_expand_is_simply_wrong(operator, labelled):
    tower = [Step(operator, f"#{n}", f"#{n}") for n in range(MAX_STEPS - 1)]
    verdict = judge(Attempt((Step("add", "1200", "1000"), *tower)), labelled(GROWTH))
    assert (verdict.answer, verdict.exe_correct, verdict.prog_correct) == (None, False, False)


def test_a_right_answer_by_a_wrong_program_is_flagged(labelled):
    program = parse_program("divide(const_1, const_5)")
    verdict = judge(Attempt(program), labelled(GROWTH))
    assert is_correct(program, labelled(GROWTH))
    assert (verdict.prog_correct, verdict.right_by_wrong_program) == (False, True)
    assert not judge(Attempt(answer=0.2), labelled(GROWTH)).right_by_wrong_program


@pytest.mark.parametrize(
    ("answer", "gold", "strict_rounded_scaled"),
    [
        (0.144642857, 0.14464, (True, True, True)),
        (0.1446, 0.14464, (False, True, True)),
        (0.14, 0.14464, (False, True, True)),
        (0.1, 0.14464, (False, False, False)),
        (14.5, 0.14464, (False, False, True)),
        (0.14464, 14.46429, (False, False, True)),
        (-0.14464, 0.14464, (False, False, False)),
        (0.0, 0.0004, (False, False, False)),
        ("yes", "yes", (True, True, True)),
        (1.0, "yes", (False, False, False)),
    ],
)
def test_tolerant_metrics_never_change_the_strict_one(
    answer, gold, strict_rounded_scaled, labelled
):
    v = judge(Attempt(answer=answer), labelled(GROWTH, gold))
    assert (v.exe_correct, v.exe_correct_rounded, v.exe_correct_scaled) == strict_rounded_scaled


def test_a_faulty_label_is_explained_and_can_still_be_scored(labelled):
    assert label_fault(labelled(GROWTH)) is None
    assert "gives 0.2, not the labelled 20" in label_fault(labelled(GROWTH, 20.0))
    verdict = judge(Attempt(parse_program(GROWTH)), labelled("nonsense", 0.2))
    assert (verdict.exe_correct, verdict.prog_correct) == (True, False)
