import pytest

from finreason.warehouse.writer import record_run

_EVALUATION = {
    "model_id": "m",
    "system": "rmmanr",
    "dataset": "finqa",
    "split": "dev",
    "facts": "retrieved",
    "solver": "float",
}


@pytest.fixture
def store():
    """Records a run with the given rows of each table, and returns its id."""

    def record(run_id=None, flow="evaluate", **tables):
        with record_run(flow, run_id) as run:
            for table, rows in tables.items():
                run.add(table, rows)
        return run.run_id

    return record


@pytest.fixture
def predictions():
    """Makes rows from verdicts such as "+- +": + is right, - is wrong, a space starts a new page.

    A column given as a tuple has a value for each question; any other is the same for all.
    """

    def make(verdicts, **columns):
        marks = [(page, mark) for page, text in enumerate(verdicts.split()) for mark in text]
        return [
            {
                **_EVALUATION,
                "example_id": f"q{index}",
                "page_id": f"p{page}",
                "exe_correct": mark == "+",
                "prog_correct": mark == "+",
                "error_type": None if mark == "+" else "operand",
                "gold_steps": 1,
                **{
                    name: value[index] if isinstance(value, tuple) else value
                    for name, value in columns.items()
                },
            }
            for index, (page, mark) in enumerate(marks)
        ]

    return make


@pytest.fixture
def history(store, predictions):
    """A little of everything: an ablation, gold facts, arithmetic and two nights."""

    def evaluation(model_id, verdicts, **columns):
        return predictions(
            verdicts,
            model_id=model_id,
            question=(
                "what was net sales?",
                "what is the rate?",
                "how many shares?",
                "<b>why?</b>",
            ),
            evidence=("sales were 5", "the rate is 3%", "9 shares", "</script><i>because</i>"),
            gold_program="add(1, 2)",
            predicted_program="subtract(1, 2)",
            gold_steps=(1, 1, 2, 3),
            confidence=(0.9, 0.8, 0.4, 0.2),
            error_cause=(None, "wrong_row", "wrong_year", "wrong_row"),
            right_by_wrong_program=(True, False, False, False),
            **columns,
        )

    paper = {"system": "rmmanr", "profile": "quick", "seed": 0, "recall": "both"}
    paper |= {"dataset": "finqa", "tag": "heads"}
    store(
        models=[{"model_id": f"heads-{heads}", "heads": heads, **paper} for heads in (2, 4)],
        promotions=[{"kind": "finqa", "model_id": "heads-4"}],
        gate_decisions=[{"model_id": "heads-4", "decision": "promoted", "dataset": "finqa"}],
        training_curves=[
            {"model_id": "heads-4", "step": step, "loss": 1 / step, "dev_score": step / 10}
            for step in (1, 2)
        ],
        finqa_predictions=evaluation("heads-2", "+- --")
        + evaluation("heads-4", "++ ++", facts="gold")
        + evaluation("<b>theirs</b> & co", "++ +-", system="theirs", facts="external")
        + evaluation("heads-4", "++ +-", dataset="sample"),
        arithmetic_predictions=[
            {"model_id": "g", "system": "metarulegpt", "test_set": "sums"}
            | {"digits": digits, "correct": digits < 30}
            for digits in (10, 30)
        ],
    )
    for verdicts in ("++ --", "+- --"):
        store(flow="nightly-check", finqa_predictions=evaluation("heads-4", verdicts))
