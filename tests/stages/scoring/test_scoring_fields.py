"""Which field of an outside file is scored, and how it is read."""

import csv
import gzip
import json

import pytest

from finreason.core.errors import InputError
from finreason.rules.questions.sample import sample_dataset
from finreason.sources.finqa import write_examples
from finreason.stages.scoring.predictions import score_file
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

DEV = sample_dataset(sizes={"train": 1, "dev": 4, "test": 1}).splits["dev"]
GOLD = [example.gold.answer for example in DEV]
ONE_RIGHT = [GOLD[0], 0.123, -7.5, None]


@pytest.fixture
def score(tmp_path):
    write_examples(tmp_path / "gold.json", DEV)

    def score(columns, file="mine.json", run=None, **options):
        rows = [{"id": e.id} | {k: v[n] for k, v in columns.items()} for n, e in enumerate(DEV)]
        with (tmp_path / file).open("w", newline="") as out:
            if file.endswith(".csv"):
                csv.writer(out).writerows([rows[0], *(row.values() for row in rows)])
            else:
                json.dump(rows, out)
        return score_file(run, tmp_path / file, tmp_path / "gold.json", **options).exe_correct

    return score


@pytest.mark.parametrize("file", ["mine.json", "mine.csv"])
@pytest.mark.parametrize("copy", [{"answer": GOLD}, {"program": [e.gold.program for e in DEV]}])
def test_a_copy_of_the_gold_is_refused_until_a_field_is_chosen(score, file, copy):
    columns = copy | {"Came Out": ONE_RIGHT}
    with pytest.raises(InputError, match=f"field {next(iter(copy))} equals.* came_out.*--field"):
        score(columns, file)
    assert score(columns, file, field="Came Out") == 1
    assert score(columns, file, field=next(iter(copy))) == 4
    with pytest.raises(InputError, match=r"no field 'other'\. It has: id, "):
        score(columns, file, field="other")


def test_answers_inside_an_object_are_noticed_too(score):
    columns = {"answer": GOLD, "run": [{"result": own} for own in ONE_RIGHT]}
    with pytest.raises(InputError, match=r"run\.result"):
        score(columns)
    assert score(columns, field="run.result") == 1


def test_a_perfect_file_with_other_columns_still_scores(score):
    others = {"tokens": [10**7] * 4, "correct": [True] * 4, "confidence": [0.2] * 4, "gold": GOLD}
    assert score({"predicted": GOLD, "question": [e.question.text for e in DEV]} | others) == 4
    assert score({"answer": [*GOLD[:3], 0], "other": ONE_RIGHT}) == 3


def test_replies_are_read_only_when_asked_and_confidence_is_kept(score):
    replies = [f"Let me see.\nThe answer is {answer}." for answer in GOLD]
    columns = {"predicted": replies, "confidence": [0.9, "50%", 7, None]}
    assert score(columns) == 0
    assert score({"answer": GOLD, "response": [*replies[:3], ""]}, are_replies=True) == 3
    with record_run("score") as run:
        assert score(columns, run=run, name="theirs", are_replies=True) == 4
    stored = fetch("select confidence from finqa_predictions")
    assert [row["confidence"] for row in stored] == [0.9, 0.5, None, None]


def test_a_small_file_that_unpacks_to_millions_of_values_is_refused(tmp_path):
    (tmp_path / "mine.json.gz").write_bytes(gzip.compress(b"[" + b"{}," * 5_000_000 + b"{}]"))
    with pytest.raises(InputError, match="over 2,000,000 values"):
        score_file(None, tmp_path / "mine.json.gz")
