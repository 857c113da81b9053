import json

import pytest
from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.core.errors import InputError
from finreason.documents.reading import read_report
from finreason.rules.questions.sample import sample_dataset
from finreason.sources.finqa import write_examples
from finreason.sources.questions import read_own_questions
from finreason.stages.data.datasets import load_dataset, prepare_dataset
from finreason.stages.data.own_datasets import add_dataset, split_examples
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

REPORT = """Results, in millions:

| | 2025 | 2024 |
|---|---|---|
| Net sales | $1,{n}50.0 | $1,{n}00.0 |

Staff at year end:

| | 2025 | 2024 |
|---|---|---|
| Engineers | 6{n}1 | 5{n}2 |
"""


def questions_about(folder, numbers):
    lines = ["question,report,formula"]
    for n in numbers:
        (folder / f"{n}.md").write_text(REPORT.format(n=n))
        lines.append(f'How fast did net sales grow?,{n}.md,"(1,{n}50 - 1,{n}00) / 1,{n}00 * 100"')
        lines.append(f"How many engineers joined?,{n}.md,6{n}1 - 5{n}2")
    (folder / "questions.csv").write_text("\n".join(lines))
    return folder / "questions.csv"


def add(name, path, **options):
    with record_run("dataset-add") as run:
        return add_dataset(run, name, path, **options)


def split_of_each(dataset):
    return {e.id: split for split, examples in dataset.splits.items() for e in examples}


def test_questions_become_a_dataset_whose_splits_survive_additions(tmp_path):
    path = questions_about(tmp_path, range(4))
    with path.open("a") as file:
        file.write("\nWhat is wrong here?,0.md,77 - 66")
    result = CliRunner().invoke(app, ["dataset", "add", "mine", str(path)])
    assert result.exit_code == 0, result.exception
    assert fetch("SELECT example_id, reason FROM flagged_rows") == [
        {"example_id": "question 9", "reason": "Its report does not hold 66 or 77."}
    ]
    first = load_dataset("mine")
    assert len(split_of_each(first)) == 8
    with record_run("prepare-data") as run:
        assert prepare_dataset(run, "mine") == first

    second = add("mine", questions_about(tmp_path, range(10)))
    assert split_of_each(first).items() < split_of_each(second).items()
    with pytest.raises(InputError, match="questions or pages that this file lacks"):
        add("mine", questions_about(tmp_path, range(8, 12)))
    assert load_dataset("mine") == second

    write_examples(
        tmp_path / "other.json", sample_dataset(sizes=dict.fromkeys(first.splits, 20)).splits["dev"]
    )
    with pytest.raises(InputError, match="--replace"):
        add("mine", tmp_path / "other.json")
    assert len(split_of_each(add("mine", tmp_path / "other.json", replace=True))) == 20


def test_each_question_finds_its_page_and_takes_its_spelling(tmp_path):
    growth, hires = read_own_questions(questions_about(tmp_path, [2]), read_report).examples
    assert (growth.gold.program, growth.gold.answer) == (
        "subtract(1250.0, 1200.0), divide(#0, 1200.0), multiply(#1, const_100)",
        4.16667,
    )
    assert [e.question.page.table[1][0] for e in (growth, hires)] == ["Net sales", "Engineers"]


def test_each_unusable_question_is_left_out_with_its_reason(tmp_path):
    good = {"question": "Sum?", "table": [["", "a", "b"], ["x", 11, 22]], "formula": "11 + 22"}
    changes = {
        "no `question`": {"question": " "},
        "no `program`": {"formula": None},
        "not a formula": {"formula": "11 +"},
        "cannot be executed": {"program": "divide(11, 0)"},
        "gives 33.0, but its answer is 34": {"answer": 34},
        "not train, dev or test": {"split": "holdout"},
        "Malformed: table": {"table": "x"},
        "repeats an earlier question": {},
    }
    daily = good | {"id": "daily", "formula": "11 / 365", "answer": "3.0%", "split": "Validation"}
    records = [good, daily, *(good | change for change in changes.values())]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, records)))

    questions = read_own_questions(tmp_path / "q.jsonl", read_report)

    assert (questions.chosen_splits, questions.unreachable) == ({"daily": "dev"}, ["daily (365)"])
    for cause, (_, reason) in zip(changes, questions.left_out, strict=True):
        assert cause in reason
    with pytest.raises(InputError, match="8 of the 10 questions"):
        add("mine", tmp_path / "q.jsonl")


def test_reports_stay_whole_and_a_chosen_split_takes_its_report_along(tmp_path):
    examples = read_own_questions(questions_about(tmp_path, range(10)), read_report).examples
    splits = split_examples(examples, {examples[0].id: "test"}, {}, {})
    reports = [{e.page_id.partition("#")[0] for e in splits[split]} for split in splits]
    assert sum(map(len, reports)) == 10
    assert len(reports[0]) >= 6
    assert "0.md" in reports[2]
    backwards = split_examples(examples[::-1], {examples[0].id: "test"}, {}, {})
    assert all(set(backwards[split]) == set(splits[split]) for split in splits)


def test_what_cannot_become_a_dataset_is_refused(tmp_path):
    path = questions_about(tmp_path, [1])
    with pytest.raises(InputError, match="about 2 page"):
        add("mine", path)
    with pytest.raises(InputError, match="finreason's own"):
        add("finqa", path)
    (tmp_path / "1.md").unlink()
    with pytest.raises(InputError, match=r"1\.md"):
        add("mine", path)


def test_a_percent_sign_may_be_in_the_header_alone(tmp_path):
    table = [["", "2025 (%)", "2024 (%)"], ["Discount rate", "2.9", "3.8"]]
    row = {"question": "Average rate?", "table": table, "formula": "(2.9% + 3.8%)/2"}
    (tmp_path / "q.jsonl").write_text(json.dumps(row))
    questions = read_own_questions(tmp_path / "q.jsonl", read_report)
    assert (questions.left_out, questions.unreachable) == ([], [])
    assert questions.examples[0].gold.program == "add(2.9, 3.8), divide(#0, const_2)"
