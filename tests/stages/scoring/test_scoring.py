import csv
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.core.errors import InputError
from finreason.rules.programs.language import parse_program
from finreason.rules.programs.prediction import Prediction
from finreason.rules.programs.scorer import gold_program
from finreason.rules.questions.sample import sample_dataset
from finreason.sources.finqa import write_examples
from finreason.stages.evaluation.harness import System, evaluate
from finreason.stages.evaluation.question_sets import PageQuestions
from finreason.stages.scoring.predictions import check_name, score_file
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

DATASET = sample_dataset(sizes={"train": 5, "dev": 5, "test": 4})
DEV = DATASET.splits["dev"]


@pytest.fixture
def predictions(tmp_path, monkeypatch):
    """Of five dev questions: a right program, a right bare answer, junk, and two missing."""
    for split, examples in DATASET.splits.items():
        write_examples(tmp_path / f"{split}.json", examples)
    monkeypatch.setenv("FINREASON_FINQA", str(tmp_path))
    submitted = (DEV[0].gold.program, DEV[1].gold.answer, ["add(", "\ud800"])
    rows = [{"id": e.id, "predicted": value} for e, value in zip(DEV, submitted, strict=False)]
    (tmp_path / "mine.json").write_text(json.dumps(rows))
    return tmp_path / "mine.json"


def test_the_split_is_found_from_the_ids_and_nothing_heavy_is_loaded(predictions, home):
    command = [sys.executable, "-X", "importtime", "-c", "import finreason.cli.app as a; a.main()"]
    done = subprocess.run(
        [*command, "score", predictions, "--json"], capture_output=True, text=True, check=True
    )
    expected = {"split": "dev", "n": 5, "exe_correct": 2, "prog_correct": 1, "missing": 2}
    assert expected.items() <= json.loads(done.stdout).items()
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "finreason.stages.scoring.predictions" in loaded
    assert not loaded & {"prefect", "torch", "great_expectations", "pandas"}
    assert not home.exists()


def test_a_name_stores_every_gold_question(predictions):
    gold = str(predictions.with_name("dev.json"))
    result = CliRunner().invoke(app, ["score", str(predictions), "--gold", gold, "--name", "o'k"])
    assert "40.00%" in result.stdout
    assert fetch("SELECT system, dataset, split, facts, n, exe_acc FROM leaderboard") == [
        {"system": "o'k", "dataset": "file:dev", "split": "dev", "facts": "external"}
        | {"n": 5, "exe_acc": 0.4}
    ]
    errors = fetch("SELECT error_type, n FROM error_types ORDER BY n")
    assert [tuple(row.values()) for row in errors] == [("invalid", 1), ("missing", 2)]


def test_unknown_ids_and_our_own_names_are_refused(predictions):
    with pytest.raises(InputError, match="finreason's own"):
        score_file(None, predictions, name="RMMANR")
    predictions.write_text(json.dumps({DEV[0].id: 1, DEV[1].id: 1, "stranger": 1}))
    with pytest.raises(InputError, match="not in finqa's dev split: stranger"):
        score_file(None, predictions)
    predictions.write_text(json.dumps({"stranger": 1}))
    with pytest.raises(InputError, match="No known dataset has these ids: stranger"):
        score_file(None, predictions)


@pytest.mark.parametrize("name", ["rmmanr-0123456789", "Ranker-a", "finqa-shipped-8d97b9"])
def test_a_name_cannot_pass_for_a_models_id(name):
    with pytest.raises(InputError, match="finreason's own"):
        check_name(name)
    check_name("my-ranker-2")


def test_a_models_predictions_are_stored_with_what_it_retrieved():
    keys = DEV[0].gold.fact_keys
    ranked = ("text_97", "text_98", "text_99", *keys)
    right = Prediction(gold_program(DEV[0]), 0.9, ranked_facts=ranked, evidence=keys)
    wrong = Prediction(parse_program("add(const_1, const_7)"), 0.1, truncated=("text_0",))
    system = System("m", "rmmanr", lambda questions: [right, wrong, None, None, None])
    with record_run("evaluate") as run:
        accuracy = evaluate(run, system, PageQuestions(DATASET, "dev"))
    rows = {row["example_id"]: row for row in fetch("FROM finqa_predictions")}
    first, second = rows[DEV[0].id], rows[DEV[1].id]
    assert (accuracy, len(rows)) == (0.2, 5)
    assert (first["recall_at_3"], first["recall_at_5"], first["error_type"]) == (0, 1, None)
    assert gold_program(DEV[0])[0].left in first["evidence"].replace(",", "")
    assert (second["predicted_answer"], second["truncated_facts"]) == ("8", 1)
    assert second["recall_at_3"] is None


@pytest.mark.parametrize("name", ["finqa_example", "elastic_large", "finqanet_large"])
def test_every_verdict_of_the_official_script_is_reproduced(real_data, name):
    folder = real_data / "predictions"
    with record_run("score") as run:
        score = score_file(run, folder / f"{name}.json", real_data / "finqa" / "test.json.gz", name)
    ours = {
        row["example_id"]: (row["exe_correct"], row["prog_correct"])
        for row in fetch("FROM finqa_predictions")
    }
    with (folder / f"{name}.verdicts.csv").open() as file:
        official = {
            row["id"]: (row["exe_correct"] == "1", row["prog_correct"] == "1")
            for row in csv.DictReader(file)
        }
    assert {id_: ours[id_] for id_ in official} == official
    assert (score.dataset, score.split, score.n) == ("finqa", "test", 1147)
    assert score.missing == 1147 - len(official)
