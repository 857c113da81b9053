import random

import pytest
from scipy.stats import chi2

import finreason
from finreason.core.errors import InputError
from finreason.stages.evaluation.compare import compare
from finreason.warehouse.reader import fetch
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
    evaluate("1", "a", *"-" * 98, *"+" * 64, *"+" * 900)
    evaluate("2", "b", *"+" * 98, *"-" * 64, *"+" * 900)
    found = compare("a", "b")
    assert found.p_value == pytest.approx(chi2.sf((98 - 64 - 1) ** 2 / 162, 1), abs=1e-6)
    [row] = fetch("from paired_test('a', 'b')")
    assert (row["p_value"], row["low"], row["high"]) == (found.p_value, found.low, found.high)


def test_the_interval_leaves_out_zero_exactly_when_the_test_is_significant():
    draw = random.Random(0)
    with record_run("evaluate") as run:
        for case in range(300):
            sizes = [draw.randint(1, 6) for _ in range(draw.choice([1, 3, 6, 12, 40]))]
            for model_id in "ab":
                skill, keys = draw.random(), {"model_id": model_id, "dataset": str(case)}
                rows = (
                    keys
                    | {"split": "dev", "page_id": str(page), "example_id": f"{page}-{number}"}
                    | {"exe_correct": draw.random() < skill}
                    for page, size in enumerate(sizes)
                    for number in range(size)
                )
                run.add("finqa_predictions", rows)
    results = fetch("from paired_test('a', 'b')")
    assert len(results) == 300
    assert 30 < sum(row["is_significant"] for row in results) < 270
    for row in results:
        assert -1 <= row["low"] <= row["difference"] <= row["high"] <= 1
        assert row["is_significant"] == (row["p_value"] < 0.05) == (row["low"] * row["high"] > 0)


@pytest.mark.parametrize("macro", ["paired_test", "questions_that_differ"])
def test_macros_take_the_names_that_compare_takes_and_refuse_others(macro):
    evaluate("0123456789", "ranker-quick-abc123", "-", system="ranker")
    evaluate("other", "rmmanr-quick-abc", "+")
    evaluate("longer", "rmmanr-quick-abcdef", "-")
    for name in ("01234567", "ranker", "ranker-quick-a"):
        [row] = fetch(f"from {macro}(?, 'rmmanr-quick-abc')", [name])
        assert row.get("difference") == 1 or row["change"] == "fixed"
    for names in ("'ranker', 'absent'", "'absent', 'ranker'", "'absent', 'absent'"):
        with pytest.raises(InputError, match="called absent"):
            finreason.query(f"from {macro}({names})")


def test_the_dataset_can_be_chosen_and_missing_predictions_are_counted():
    for dataset in ("mine", "finqa"):
        evaluate(f"a on {dataset}", "a", "--", dataset=dataset, error_type="missing")
        evaluate(f"b on {dataset}", "b", "+-", dataset=dataset)
    found = compare("a", "b")
    assert (found.b["dataset"], found.other_datasets) == ("mine", ["finqa"])
    assert (found.n, found.answered_a, found.answered_b) == (2, 0, 2)
    assert compare("a", "b", dataset="finqa").b["dataset"] == "finqa"


def test_only_shared_questions_count_and_a_page_is_one_observation():
    evaluate("1", "a", "---", "++", "+-")
    evaluate("2", "b", "+++", "++", "--", "only in b")
    found = compare("a", "b")
    assert (found.n, found.accuracy_a, found.accuracy_b) == (7, 3 / 7, 5 / 7)
    assert found.p_value == 1
    assert (found.low, found.high) == (-1, 1), "three pages can show nothing"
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
        (("old", "absent"), "'absent' has results on questions. The newest are: outside, new, old"),
        (("old", "outside"), "old has results on finqa dev and outside on finqa test"),
        (("old", "new", "test"), "the same test split"),
        (("pipeline", "new"), "several models. Name one: new, old"),
    ):
        with pytest.raises(InputError, match=message):
            compare(*names)
