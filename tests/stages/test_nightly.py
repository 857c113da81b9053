import pytest

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError
from finreason.sources.finqa import write_examples
from finreason.stages.datasets import load_dataset
from finreason.stages.evaluation import evaluate_model
from finreason.stages.nightly import judge_arithmetic, judge_champion, reevaluate_champion
from finreason.stages.promotion import promote_model
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


@pytest.fixture(autouse=True)
def champion(store_model):
    store_model("model", strong=True)
    with record_run("promote") as run:
        promote_model(run, "model")


def evaluate_by_day():
    with record_run("evaluate") as run, run_context(force=True):
        evaluate_model(run, "model", load_dataset("finqa"))


def evaluate_by_night():
    with record_run("nightly-check") as run:
        reevaluate_champion(run)
    return run.run_id


def test_a_regression_names_its_questions_every_night_until_it_is_accepted(store_model):
    healthy = evaluate_by_night()
    judge_champion(healthy, tolerance=0)
    store_model("model", strong=False)

    evaluate_by_night()
    with (
        record_run("promote") as run,
        run_context(force=True),
    ):  # a contest scores the champion too, and accepts nothing
        evaluate_model(run, "model", load_dataset("finqa"))
    second_night = evaluate_by_night()

    with pytest.raises(FinreasonError, match="model has regressed on dev") as fault:
        judge_champion(second_night, tolerance=0)
    broken = fetch(
        "from questions_that_differ(?, ?) where change = 'broke'", [healthy, second_night]
    )
    assert f"Now wrong: {min(row['example_id'] for row in broken)}" in str(fault.value)
    judge_champion(second_night, tolerance=1)
    evaluate_by_day()
    judge_champion(second_night, tolerance=0)


def test_data_that_changed_at_its_source_is_a_fault(tmp_path, monkeypatch):
    evaluate_by_day()
    for split, examples in load_dataset("finqa").splits.items():
        write_examples(tmp_path / f"{split}.json", examples[split == "train" :])
    monkeypatch.setenv("FINREASON_FINQA", str(tmp_path))

    with pytest.raises(FinreasonError, match="The finqa data has changed") as fault:
        judge_champion(evaluate_by_night(), tolerance=0)
    assert "regressed" not in str(fault.value)


def test_one_wrong_sum_is_a_fault():
    with record_run("nightly-check") as run:
        rows = [{"problem": "1+1", "correct": True}, {"problem": "7+8", "correct": False}]
        run.add("arithmetic_predictions", [row | {"model_id": "sums"} for row in rows])
    with pytest.raises(FinreasonError, match=r"sums got fresh problems wrong: 7\+8\.$"):
        judge_arithmetic(run.run_id)
