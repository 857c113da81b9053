import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from finreason.core.errors import InputError
from finreason.stages.compare import compare, sign_flip_p_value
from finreason.warehouse.writer import record_run


def evaluate(run_id, model_id, *pages, parent=None, **keys):
    keys = {"system": "rmmanr", "dataset": "finqa", "split": "dev", "facts": "retrieved", **keys}
    with record_run("evaluate", run_id, parent) as run:
        for page, verdicts in enumerate(pages):
            run.add(
                "finqa_predictions",
                (
                    {"model_id": model_id, "page_id": str(page), "example_id": f"{page}-{number}"}
                    | {"exe_correct": verdict == "+", **keys}
                    for number, verdict in enumerate(verdicts)
                ),
            )


def test_with_one_question_a_page_the_test_is_mcnemars():
    gains = [1] * 98 + [-1] * 64 + [0] * 900
    assert sign_flip_p_value(gains) == pytest.approx(binomtest(98, 162).pvalue)


@given(st.lists(st.integers(-4, 4), max_size=7))
def test_the_p_value_counts_every_way_to_flip_the_pages(gains):
    totals = [sum(signed) for signed in itertools.product(*((gain, -gain) for gain in gains))]
    as_large = sum(abs(total) >= abs(sum(gains)) for total in totals)
    assert sign_flip_p_value(gains) == pytest.approx(as_large / len(totals))


def test_only_shared_questions_count_and_a_page_is_one_observation():
    evaluate("1", "a", "---", "++", "+-")
    evaluate("2", "b", "+++", "++", "--", "only in b")
    found = compare("a", "b")
    assert (found.n, found.accuracy_a, found.accuracy_b) == (7, 3 / 7, 5 / 7)
    assert found.p_value == 1
    residuals = [3 - 3 * 2 / 7, 0 - 2 * 2 / 7, -1 - 2 * 2 / 7]
    standard_error = (3 / 2 * sum(each**2 for each in residuals)) ** 0.5 / 7
    assert (found.low, found.high) == (pytest.approx(2 / 7 - 1.959964 * standard_error), 1)
    assert [(flip["change"], flip["example_id"]) for flip in found.flips] == [
        ("broke", "2-0"),
        *(("fixed", f"0-{number}") for number in range(3)),
    ]


def test_names_choose_the_result_that_a_user_would_expect():
    evaluate("0123456789", "old", "-", parent="pipeline")
    evaluate("new on dev", "new", "+", parent="pipeline")
    evaluate("new on test", "new", "+", split="test")
    evaluate("gold facts", "new", "+", facts="gold")
    evaluate("second solver", "new", "+", solver="metarule")
    evaluate("scored", "outside", "+", split="test", system="outside", facts="external")
    with record_run("promote") as run:
        run.add("promotions", [{"kind": "finqa", "model_id": "old"}])

    def chosen(*names):
        found = compare(*names)
        return found.a["run_id"], found.b["run_id"]

    assert chosen("champion", "rmmanr") == ("0123456789", "new on dev")
    assert chosen("01234567", "gold facts") == ("0123456789", "gold facts")
    assert chosen("new", "outside") == ("new on test", "scored")
    for names, message in (
        (("old", "absent"), "'absent' has FinQA results. The newest are: outside, new, old"),
        (("old", "outside"), "old has results on finqa dev and outside on finqa test"),
        (("old", "new", "test"), "the same test split"),
        (("pipeline", "new"), "several models. Name one: new, old"),
    ):
        with pytest.raises(InputError, match=message):
            compare(*names)
