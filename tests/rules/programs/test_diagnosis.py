import pytest

from finreason.rules.programs.diagnosis import error_cause, error_type, gold_fact_keys
from finreason.rules.programs.language import parse_program
from finreason.rules.programs.prediction import Prediction
from finreason.rules.programs.scorer import Attempt, Verdict, judge

GROWTH = "subtract(1200, 1000), divide(#0, 1000)"
BOTH = "operator_and_operand"


def diagnose(attempt, example, trace=None):
    verdict = judge(attempt, example)
    return error_type(attempt, verdict, example), error_cause(attempt, verdict, example, trace)


@pytest.mark.parametrize(
    ("gold", "predicted", "kind", "cause"),
    [
        (GROWTH, GROWTH, None, None),
        (GROWTH, "divide(const_1, const_5)", None, None),
        (GROWTH, "divide(1200, 0)", "invalid", "no_answer"),
        (GROWTH, f"{GROWTH}, multiply(#1, const_100)", BOTH, "scale_or_percent"),
        (GROWTH, "subtract(1000, 1200), divide(#0, 1000)", "operand", "swapped_operands"),
        (GROWTH, "subtract(1000, 1200), divide(#0, 1200)", "operand", "swapped_operands"),
        ("divide(750, 1200)", "divide(640, 1000)", "operand", "wrong_year"),
        ("divide(41.5, 1200)", "divide(38.2, 1200)", "operand", "wrong_year"),
        (GROWTH, "subtract(750, 640), divide(#0, 640)", "operand", "wrong_row"),
        ("table_sum(sales, none)", "table_sum(costs, none)", "operand", "wrong_row"),
        ("divide(750, 1200)", "divide(750, 1100)", "operand", "wrong_column"),
        ("subtract(750, 640), divide(#0, 640)", "subtract(750, 640)", "operator", "too_few_steps"),
        ("subtract(750, 640)", "subtract(750, 640), divide(#0, 640)", "operator", "too_many_steps"),
        ("divide(750, 1200)", "divide(860, 1200)", "operand", "wrong_number"),
        ("divide(750, 1200)", "add(750, 1200)", "operator", "wrong_operator"),
        ("divide(750, 1200)", "add(860, 1200)", BOTH, "wrong_number"),
        ("subtract(45, -30)", "subtract(45, 30)", "operand", "wrong_sign"),
    ],
)
def test_each_wrong_program_has_one_type_and_one_cause(gold, predicted, kind, cause, labelled):
    assert diagnose(Attempt(parse_program(predicted)), labelled(gold)) == (kind, cause)


def test_answers_without_a_program(labelled):
    assert diagnose(None, labelled(GROWTH)) == ("missing", "no_answer")
    assert diagnose(Attempt(text="add("), labelled(GROWTH)) == ("invalid", "no_answer")
    assert diagnose(Attempt(answer=0.2001), labelled(GROWTH)) == ("invalid", "rounding")
    assert diagnose(Attempt(answer=0.2), labelled(GROWTH)) == (None, None)


def test_the_label_or_the_engine_may_be_to_blame(labelled):
    attempt = Attempt(parse_program(GROWTH))
    assert diagnose(attempt, labelled(GROWTH, 0.3)) == ("operand", "faulty_label")
    assert error_cause(attempt, Verdict(answer=0.7), labelled(GROWTH)) == "arithmetic"


@pytest.mark.parametrize(
    ("evidence", "truncated", "cause"),
    [
        (("table_2",), (), "evidence_not_retrieved"),
        (("table_2", "table_1"), ("table_1",), "evidence_truncated"),
        (("table_2",), ("table_1",), "evidence_truncated"),
        (("table_2", "table_1"), (), "wrong_row"),
    ],
)
def test_what_the_model_never_saw_comes_first(evidence, truncated, cause, labelled):
    program = parse_program("subtract(750, 640), divide(#0, 640)")
    trace = Prediction(program, 0.5, evidence=evidence, truncated=truncated)
    assert diagnose(Attempt(program), labelled(GROWTH), trace) == ("operand", cause)


def test_gold_facts_are_the_labelled_ones_or_else_the_operands(labelled):
    program = "divide(41.5, 750), multiply(#0, const_100)"
    assert gold_fact_keys(labelled(program, fact_keys=("table_1", "text_99"))) == ["table_1"]
    assert gold_fact_keys(labelled(program)) == ["text_0", "table_2"]
