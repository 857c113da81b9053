"""The queries of docs/queries.md, in a warehouse that has been in use for a while."""

import re
from functools import partial
from pathlib import Path

import pytest

from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

DOCS = (Path(__file__).parents[2] / "docs/queries.md").read_text("utf-8")
QUERIES = dict(re.findall(r"## (.*?)\n.*?```sql\n(.*?)```", DOCS, re.DOTALL))
DATASETS = ("finqa", "mine")


@pytest.fixture
def answers(store, predictions):
    """Two datasets with like results. All that a query must not count is marked `stale`."""

    def evaluation(model_id, verdicts, dataset, version="new", question="fresh", **columns):
        columns |= {"confidence": (0.9, 0.8, 0.4, 0.2), "error_cause": question}
        columns |= {"right_by_wrong_program": True, "data_hash": version, "question": question}
        return predictions(verdicts, model_id=model_id, dataset=dataset, **columns)

    def night(verdicts):
        with record_run("nightly") as parent:
            for dataset in DATASETS:
                with record_run("nightly-check", parent_run_id=parent.run_id) as run:
                    run.add("finqa_predictions", evaluation("best", verdicts, dataset))
            parent.add("nights", [{"verdict": verdicts}])

    paper = {"system": "rmmanr", "profile": "quick", "seed": 0, "recall": "both", "tag": "heads"}
    heads = {"best": 4, "newer": 2, "stale": 8}
    store(
        models=[{"model_id": own, "heads": heads[own], "dataset": "mine"} | paper for own in heads],
        promotions=[{"kind": "finqa", "model_id": "best"}],
        gate_decisions=[{"model_id": "best", "dataset": name} for name in DATASETS],
        arithmetic_predictions=[
            {"model_id": "g", "test_set": "sums", "digits": digits, "correct": digits < 30}
            for digits in (10, 30)
        ],
    )
    stale = partial(evaluation, question="stale")
    for version in ("old", "new"):
        with record_run("dataset-add") as run:
            run.describe(dataset="mine", data_hash=version)
    store(
        finqa_predictions=stale("stale", "+- --", "mine", "old")
        + stale("best", "+- --", "mine", "old")
    )
    night("++ +-")
    for name in DATASETS:
        store(
            finqa_predictions=evaluation("newer", "+- --", name)
            + evaluation("best", "++ ++", name, facts="gold")
        )
    store(
        finqa_predictions=stale("best", "-- --", "mine", is_part=True)
        + stale("stale", "++ ++", "finqa", is_part=True)
    )
    night("++ --")
    return {title: fetch(sql) for title, sql in QUERIES.items()}


def test_each_query_keeps_datasets_apart_and_counts_no_old_version_or_part_run(answers):
    assert len(answers) == 14
    for title, rows in answers.items():
        assert rows, title
        assert "stale" not in str(rows), title
        if not re.search("arithmetic|nights|sweep", title):
            one, other = (
                [row | {"dataset": ""} for row in rows if row["dataset"] == name]
                for name in DATASETS
            )
            assert one == other != [], title

    def column(words, name):
        [rows] = (rows for title, rows in answers.items() if words in title)
        return [row[name] for row in rows]

    assert column("difference between", "model_b") == ["newer", "newer"]
    assert column("since last night", "change") == ["broke", "broke"]
    assert column("nights", "verdict") == ["++ --", "++ +-"]
    assert column("sweep", "exe_acc") == [0.375]
    assert column("longer programs", "exe_acc") == [0.5, 0.5]
    assert column("heads", "heads") == [2, 4, 2, 4]
    assert column("arithmetic", "first_failure") == [30]
