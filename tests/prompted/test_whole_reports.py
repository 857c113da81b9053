"""`ask` on a dataset of whole reports, with our own model behind it and with a language model."""

import json
import re

import pytest

from finreason import FinreasonError, InputError, Reasoner
from finreason.models.prompted.settings import Prompting, Service
from finreason.stages.data.report_datasets import add_report_dataset
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.evaluation.prompted import evaluate_prompted
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

REPORT = """# Larch Inc.

## Consolidated Statements of Operations

(in millions of dollars)

| | 2024 | 2023 |
|---|---|---|
| Revenue | $500 | $400 |
| Cost of revenue | 300 | 280 |
| Gross profit | 200 | 120 |
| Net income | 50 | 30 |
"""
QUESTIONS = [
    ("What was revenue in 2024?", 500e6, "lookup"),
    ("What was net income in 2023?", 31e6, "lookup"),  # mislabelled, so the right figure is wrong
    ("What was the gross margin in 2024?", 0.4, "ratio"),
    ("What was revenue in 2019?", None, "unanswerable"),
]


@pytest.fixture
def report(tmp_path):
    (tmp_path / "larch.md").write_text(REPORT)
    return tmp_path / "larch.md"


@pytest.fixture
def dataset(report, tmp_path):
    rows = [
        {"report": report.name, "question": question, "answer": answer, "kind": kind}
        for question, answer, kind in QUESTIONS
    ]
    (tmp_path / "questions.json").write_text(json.dumps(rows))
    with record_run("dataset-add") as run:
        added = add_report_dataset(run, "filings", tmp_path / "questions.json")
    report.unlink()  # the dataset has its own copy
    return added


def writing(formula):
    """A model that replies with this, having put each `[500]` as the id of that figure."""

    def respond(prompt):
        ids = {figure: id_ for id_, figure in re.findall(r"(f\d+) = (\d+)", prompt)}
        return re.sub(r"\[(\d+)\]", lambda figure: ids[figure[1]], formula)

    return respond


def test_what_ask_returns_is_scored_by_kind_and_by_format(dataset):
    with record_run("evaluate") as run:
        assert evaluate_model(run, "champion", dataset, ["dev", "test"]) == {"dev": 0.75}
    by_kind = fetch("select question_kind, n, exe_acc, declined, precision from accuracy_by_kind")
    assert [tuple(row.values()) for row in by_kind] == [
        ("lookup", 2, 0.5, 0, 0.5),
        ("ratio", 1, 1, 0, 1),
        ("unanswerable", 1, 1, 1, None),
    ]
    [by_format] = fetch("from accuracy_by_format")
    assert (by_format["report_format"], by_format["unanswerable_declined"]) == ("md", 1)
    assert sum(row["n"] for row in fetch("from calibration")) == 3


def test_a_language_model_is_scored_alike_and_its_silence_is_no_decline(server, dataset):
    formulas = ["[500]", "[30]", "percent([200] / [500])", ""]
    replies = {own[0]: writing(formula) for own, formula in zip(QUESTIONS, formulas, strict=True)}
    server.respond = lambda prompt: replies[prompt.rpartition("Question: ")[2]](prompt)
    with record_run("evaluate") as run:
        evaluate_prompted(run, Prompting("openai:m"), Service(), dataset)
        with pytest.raises(InputError, match="Leave out --prompt"):
            evaluate_prompted(run, Prompting("openai:m", "cot"), Service(), dataset)
    assert fetch("select system, exe_acc from report_accuracy") == [
        {"system": "openai:m", "exe_acc": 0.5}
    ]


@pytest.mark.parametrize(
    ("reply", "value", "unit"),
    [
        ("[500]", 500, "$ million"),
        (
            "Growth is the change over the base.\n```\npercent(([500] - [400]) / [400])\n```",
            0.25,
            "%",
        ),
        ("Formula: `([500] / [400] - 1) * 100`", 0.25, "%"),
        ("average([500], [400])", 450, "$ million"),
        ("[500] * (1 - 0.21)", 395, "$ million"),
        ("([500] / [400]) ^ (1 / 2)", 1.11803, ""),
        ("[500] > [400]", "yes", ""),
        ("Query: at(growth(revenue) >= 21%, 2024)", "yes", ""),
        ("```\nscale(revenue * (1 - 21%), billion)\n```", 0.395, "$ billion"),
        ('growth = growth("Revenue", 2023, 2024) = 25%', 0.25, "%"),
        ("which(top(list([500], net_income)))", "Revenue", ""),
    ],
)
def test_a_models_query_is_executed_and_cited(server, report, reply, value, unit):
    server.respond = writing(reply)
    answer = Reasoner.load("openai:m").ask(report, "How did revenue do, with tax at 21%?")
    assert (answer.answer, answer.unit) == (value, unit)
    assert (answer.operands[0].value, answer.operands[0].label) == (500, "Revenue")
    assert Reasoner.load().query(report, answer.query).answer == value


@pytest.mark.parametrize(
    "reply",
    [
        *("500", "[500] - 400", "[500] + 5", "[500] * (9 * 9)", "f99", "revenu", "[500] * 2024"),
        *("[500].real", "open('x', 'w')", "[500] / ([400] - [400])", "NONE: no such year.", "7"),
        *("sum(revenue, 7)", "revenue * 1.25", "at(revenue, 2019)", "revenue + -(3)"),
    ],
)
def test_anything_else_is_declined(server, report, reply):
    server.respond = writing(reply)
    answer = Reasoner.load("openai:m").ask(report, "What was revenue in 2024?")
    assert answer.answer is None
    assert answer.reason


def test_a_failed_request_is_an_error_and_not_a_decline(server, report):
    server.respond = lambda prompt: {"status": 404}
    with pytest.raises(FinreasonError, match="Check the model's name"):
        Reasoner.load("openai:m").ask(report, "What was revenue in 2024?")
