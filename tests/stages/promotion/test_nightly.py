import shutil
from dataclasses import replace

import pytest

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError
from finreason.core.example import Gold
from finreason.sources.finqa import write_examples
from finreason.stages.data.datasets import load_dataset
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.promotion.champions import promote_model, roll_back
from finreason.stages.promotion.nightly import (
    judge_arithmetic,
    judge_champion,
    nightly_datasets,
    reevaluate_champion,
)
from finreason.stages.promotion.policy import Policy
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


@pytest.fixture(autouse=True)
def champion(store_model):
    store_model("model", strong=True)
    with record_run("promote") as run:
        promote_model(run, "model")
    evaluate_by_day()  # accepts it, though the shipped model is better


def evaluate_by_day():
    with record_run("evaluate") as run, run_context(force=True):
        evaluate_model(run, "model", load_dataset("finqa"))


def evaluate_by_night():
    with record_run("nightly-check") as run:
        reevaluate_champion(run)
    return run.run_id


def test_a_regression_names_its_questions_every_night_until_it_is_accepted(store_model):
    healthy = evaluate_by_night()
    judge_champion(healthy, Policy())
    store_model("model", strong=False)

    evaluate_by_night()
    with (
        record_run("promote") as run,
        run_context(force=True),
    ):  # a contest scores the champion too, and accepts nothing
        evaluate_model(run, "model", load_dataset("finqa"))
    second_night = evaluate_by_night()

    with pytest.raises(FinreasonError, match=r"has regressed: .* weights changed") as fault:
        judge_champion(second_night, Policy())
    broken = fetch(
        "from questions_that_differ(?, ?) where change = 'broke'", [healthy, second_night]
    )
    assert f"Now wrong: {min(row['example_id'] for row in broken)}" in str(fault.value)
    judge_champion(second_night, Policy(nightly_tolerance=1))
    evaluate_by_day()
    judge_champion(second_night, Policy())


def change_dev(folder, monkeypatch, change):
    for split, examples in load_dataset("finqa").splits.items():
        write_examples(folder / f"{split}.json", change(examples) if split == "dev" else examples)
    monkeypatch.setenv("FINREASON_FINQA", str(folder))


def test_a_new_version_with_no_flips_passes_and_says_what_changed(tmp_path, monkeypatch):
    def change(dev):
        relabelled = replace(dev[0], gold=Gold("add(1, 2)", 3.0, ()))
        reworded = replace(dev[1], question=replace(dev[1].question, text="and what else?"))
        return [relabelled, reworded, *dev[4:], replace(dev[5], id="new")]

    change_dev(tmp_path, monkeypatch, change)
    night = evaluate_by_night()
    assert judge_champion(night, Policy(data_tolerance=1)).endswith(
        "1 question added, 2 questions deleted, 1 question reworded, 1 question relabelled, "
        "none flipped."
    )
    sql = "select example_id from changed_questions where run_id = ? and is_relabelled"
    assert fetch(sql, [night]) == [{"example_id": load_dataset("finqa").splits["dev"][0].id}]


def test_added_questions_are_held_to_their_first_night(store_model, tmp_path, monkeypatch):
    change_dev(tmp_path, monkeypatch, lambda dev: [replace(e, id=f"new {e.id}") for e in dev])
    judge_champion(evaluate_by_night(), Policy())
    store_model("model", strong=False)
    with pytest.raises(FinreasonError, match="has regressed"):
        judge_champion(evaluate_by_night(), Policy())


def test_a_release_with_a_new_model_is_a_change_of_model_and_no_regression(home):
    shutil.rmtree(home / "warehouse")
    for model_id, is_right in (("ranker-shipped-old", True), ("ranker-shipped-new", False)):
        with record_run("nightly-check") as run:
            keys = {"dataset": "finqa", "split": "dev", "facts": "retrieved", "solver": "float"}
            row = {"model_id": model_id, "example_id": "q", "exe_correct": is_right}
            run.add("finqa_predictions", [keys | row])
    assert judge_champion(run.run_id, Policy()) == (
        "ranker-shipped-new is 0.0% right of 1 on finqa dev, after 100.0% right of 1 the night "
        "before: the model changed from ranker-shipped-old, 1 flipped to wrong."
    )
    assert fetch("select change from changed_questions") == [{"change": "broke"}]


def store_result(flow, model_id, verdicts, relabelled=0):
    """+ is right, - is wrong, and a space is a question that is not there."""
    keys = {"dataset": "mine", "split": "dev", "facts": "retrieved", "solver": "float"}
    keys |= {"model_id": model_id, "data_hash": f"{len(verdicts)} {relabelled}"}
    rows = [
        keys
        | {"example_id": f"q{n}", "exe_correct": mark == "+", "gold_answer": str(n < relabelled)}
        for n, mark in enumerate(verdicts)
        if mark != " "
    ]
    with record_run(flow) as run:
        run.add("finqa_predictions", rows)
    return run.run_id


def night(*result):
    try:
        return judge_champion(store_result("nightly-check", *result), Policy())
    except FinreasonError as fault:
        return f"FAULT {fault}"


def test_a_large_move_from_labels_or_questions_alerts_once():
    night("model", "++++++----")
    alert = night("model", "---+++----", 3)
    assert alert.startswith("FAULT model is 30.0% right of 10 on mine dev, after 60.0% right of 10")
    assert "3 questions relabelled, none flipped. Changed labels or questions moved" in alert
    assert night("model", "---+++----", 3).startswith("model is 30.0%")
    assert "by +70.0 points" in night("model", "   +++", 3)
    assert night("model", "   +++", 3).startswith("model is 100.0%")


@pytest.mark.parametrize(
    ("worse", "figures"),
    [
        ("+---++++", "25.0% against 75.0% on the same 4"),
        ("+++-----", "37.5% against 62.5% on the same 8"),
    ],
)
def test_a_worse_champion_is_compared_on_the_same_questions_and_a_rollback_mends_it(worse, figures):
    store_result("evaluate", "model", "+++-")
    store_result("promote", "model", "+++-++--")
    with record_run("promote") as run:
        run.add("promotions", [{"kind": "finqa", "model_id": "worse", "reason": "chosen by hand"}])
    assert f"is worse than the earlier champion model: {figures}" in night("worse", worse)
    with record_run("rollback") as run:
        roll_back(run, "finqa")
    assert night("model", "+++-++--").startswith("model is 62.5%")


def test_one_wrong_sum_is_a_fault():
    with record_run("nightly-check") as run:
        rows = [{"problem": "1+1", "correct": True}, {"problem": "7+8", "correct": False}]
        run.add("arithmetic_predictions", [row | {"model_id": "sums"} for row in rows])
    with pytest.raises(FinreasonError, match=r"sums got fresh problems wrong: 7\+8\.$"):
        judge_arithmetic(run.run_id)


def test_a_damaged_dataset_fails_its_own_check_and_not_the_whole_night(home):
    (home / "datasets/finqa/prepared.json").write_text("{")
    assert nightly_datasets() == ["finqa"]
    with pytest.raises(FinreasonError, match="damaged"):
        evaluate_by_night()
