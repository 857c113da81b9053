import csv
import io
import json

import pyarrow.parquet as pq
import pytest
import torch
from typer.testing import CliRunner

from finreason.cli.arithmetic import app
from finreason.core.context import run_context
from finreason.core.errors import CheckpointError, InputError
from finreason.models.metarule.storage import load_model, save_model, weights_hash
from finreason.models.prompted.settings import Prompting, Service
from finreason.registry.models import champion_id, find_model
from finreason.registry.solvers import open_calculator
from finreason.rules.arithmetic.problems import TEST_SETS, WHOLE_SUM_SETS, generate_cases
from finreason.rules.arithmetic.reference import exact_answer
from finreason.stages.data.synthesis import synthesize_rules
from finreason.stages.evaluation.arithmetic import (
    evaluate_arithmetic,
    recheck_certificate,
    train_metarule,
)
from finreason.stages.evaluation.prompted import evaluate_prompted_arithmetic
from finreason.tasks.summary import arithmetic_summary
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


@pytest.fixture(autouse=True)
def gsm8k(home, tmp_path, monkeypatch):
    (tmp_path / "test.jsonl").write_text(json.dumps({"answer": "<<48/2=24>>"}))
    monkeypatch.setenv("FINREASON_GSM8K", str(tmp_path))
    return tmp_path / "test.jsonl"


def stage(function, *arguments, **options):
    with record_run(function.__name__) as run:
        return function(run, *arguments, **options)


def count(source):
    return fetch(f"select count(*) as n from {source}")[0]["n"]


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_rules_are_validated_once_and_stored_with_the_test_sets(home):
    stage(synthesize_rules)
    checks = count("data_quality where success")
    stage(synthesize_rules)
    assert count("data_quality") == checks > 0
    assert pq.read_table(home / "arithmetic" / "rule_records.parquet").num_rows == 20_000
    stored = pq.read_table(home / "arithmetic" / "test_sets.parquet")
    assert set(stored["test_set"].to_pylist()) == set(TEST_SETS)
    assert (count("rule_records"), count("arithmetic_test_sets")) == (20_000, stored.num_rows)


def test_a_smoke_model_is_uncertified_and_nothing_will_use_it():
    model_id = stage(train_metarule, "smoke")
    assert stage(train_metarule, "smoke") == model_id
    assert fetch("select step from training_curves") == [{"step": 10}]
    assert fetch("select system from models") == [{"system": "metarule_uncertified"}]
    for use in (
        lambda: open_calculator(model_id),
        lambda: stage(recheck_certificate, model_id),
        lambda: stage(evaluate_arithmetic, model_id, "quick"),
    ):
        with pytest.raises(CheckpointError, match="not certified"):
            use()

    accuracy = stage(evaluate_arithmetic, model_id, "smoke")
    assert accuracy == dict.fromkeys([*TEST_SETS, "gsm8k"], 1.0)
    assert fetch("select distinct model_id, system, alignment from arithmetic_accuracy") == [
        {"model_id": champion_id("arithmetic"), "system": "metarulegpt", "alignment": "network"}
    ]
    right = "select sum(correct) as n from certificates where system = 'metarulegpt'"
    assert fetch(right) == [{"n": 20_000}]


def test_an_evaluation_is_reused_until_an_input_changes(gsm8k):
    def evaluations(force=False, **options):
        with run_context(force=force):
            assert set(stage(evaluate_arithmetic, None, "smoke", **options).values()) == {1.0}
        return count("(select distinct run_id from arithmetic_predictions)")

    assert [evaluations(), evaluations(), evaluations(force=True)] == [1, 1, 2]
    gsm8k.write_text(json.dumps({"answer": "<<3*4=12>>"}))
    assert evaluations() == 3
    gsm8k.write_text(json.dumps({"answer": "<<48/2=24>>"}))
    assert [evaluations(), evaluations()] == [4, 4]


def test_each_evaluation_prints_its_own_result_and_smoke_replaces_no_full_one():
    model_id = stage(train_metarule, "smoke", control="whole_sum")

    def printed_latest_and_stored(profile):
        stage(evaluate_arithmetic, model_id, profile)
        printed = fetch(*arithmetic_summary(model_id)[1:3])
        latest = fetch("from arithmetic_by_test_set")
        sizes = [sum(row["n"] for row in rows) for rows in (printed, latest)]
        return (*sizes, count("arithmetic_predictions"))

    assert printed_latest_and_stored("quick") == (3900, 3900, 3900)
    assert printed_latest_and_stored("smoke") == (6, 3900, 3906)
    assert printed_latest_and_stored("quick") == (3900, 3900, 3906)
    assert printed_latest_and_stored("smoke") == (6, 3900, 3906)


def test_a_recheck_tests_the_weights_and_does_not_trust_the_certificate(tmp_path):
    model = load_model(find_model(None, "arithmetic"))
    with torch.no_grad():
        model.network.bytes.weight[ord("D")] = model.network.bytes.weight[ord("M")]
    model.certificate.weights_hash = weights_hash(model.network)
    save_model(tmp_path / "stale", model)
    with pytest.raises(CheckpointError, match="windows wrong"):
        stage(recheck_certificate, str(tmp_path / "stale"))


def test_the_controls_are_stored_in_the_same_views():
    for control in ("heldout", "whole_sum"):
        model_id = stage(train_metarule, "smoke", control=control)
        assert max(stage(evaluate_arithmetic, model_id, "smoke").values()) < 0.5
        with pytest.raises(CheckpointError, match="not certified"):
            open_calculator(model_id)
    sets = "select system, count(distinct test_set) as n from arithmetic_accuracy group by 1"
    assert {row["system"]: row["n"] for row in fetch(sets)} == {
        "metarule_heldout": len(TEST_SETS) + 1,
        "whole_sum_control": len(WHOLE_SUM_SETS),
    }
    held_out = "select windows from certificates where held_out and family = 'add'"
    assert fetch(held_out) == [{"windows": 48}]


def test_no_problem_is_a_formula_to_a_spreadsheet_and_each_is_known_again(tmp_path):
    header, *rows = csv.reader(io.StringIO(invoke("problems", "--per-set", 30)))
    assert not [problem for _, problem, _ in rows if problem.startswith(("-", "+", "="))]
    name, problem, _ = next(row for row in rows if row[1].startswith("'-"))
    for saved in (problem, problem[1:]):
        with (tmp_path / "answers.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, [name, saved, exact_answer(problem[1:])]])
        assert json.loads(invoke("score-arithmetic", file.name, "--json"))[0]["accuracy"] == 1


def test_an_outside_system_can_sit_the_tests(tmp_path):
    header, *rows = csv.reader(io.StringIO(invoke("problems", "--per-set", 2)))
    filled = [[name, problem, exact_answer(problem.lstrip("'"))] for name, problem, _ in rows]
    filled[0][2], filled[-1][2] = "", "12"
    with (tmp_path / "answers.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *filled])
    scores = json.loads(invoke("score-arithmetic", file.name, "--json"))
    assert [score["accuracy"] for score in scores] == [0.5] + [1] * (len(TEST_SETS) - 1) + [0]
    assert scores[-1] == {
        "test_set": "gsm8k",
        "n": 1,
        "accuracy": 0,
        "difference_ratio": 0.5,
        "answered": 1,
        "set_size": 1,
    }
    assert [scores[0][column] for column in ("n", "answered", "set_size")] == [2, 1, 1600]
    assert count("arithmetic_predictions") == 0
    assert "log_space" in invoke("score-arithmetic", file.name, "--name", "abacus")
    assert count("arithmetic_predictions where system = 'abacus'") == len(rows)


def accuracy_of(tmp_path, test_set, answers):
    rows = [{"test_set": test_set, "problem": p, "answer": answer} for p, answer in answers]
    (tmp_path / "answers.json").write_text(json.dumps(rows))
    (scores,) = json.loads(invoke("score-arithmetic", tmp_path / "answers.json", "--json"))
    return scores["accuracy"]


@pytest.mark.parametrize(
    ("problem", "answers", "accuracy"),
    [
        ("8-40", ["(32)", "32-", "-$32", "\u221232", "32"], 0.8),
        ("2401/2", ["1200,5", "1.200,50", "1 200,5", "1200.5"], 0.75),
        ("30/2", [" 15.0 ", "1,5"], 0.5),
    ],
)
def test_outside_answers_are_read_as_score_reads_them(tmp_path, gsm8k, problem, answers, accuracy):
    gsm8k.write_text(json.dumps({"answer": f"<<{problem}=0>>" * len(answers)}))
    assert accuracy_of(tmp_path, "gsm8k", [(problem, answer) for answer in answers]) == accuracy


def test_long_answers_stay_exact_and_vectors_keep_their_brackets(tmp_path):
    first, second, *_ = (case for case in generate_cases(0) if case.digits == 1000)
    answers = [(first.problem, f"{int(first.expected):,}")]
    answers.append((second.problem, str(int(second.expected) + 1)))
    assert accuracy_of(tmp_path, "length_sweep", answers) == 0.5
    cross = next(case for case in generate_cases(0) if case.test_set == "cross_product")
    spaced = f"[{cross.expected[1:-1].replace(',', ', ')}]"
    assert accuracy_of(tmp_path, "cross_product", [(cross.problem, spaced)]) == 1


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("test_set,problem,answer\nlog_space,1+1,2", "mine", "'1\\+1' in 'log_space'"),
        ("test_set,problem\nlog_space,1+1", "mine", "a problem and an answer"),
        ("test_set,problem,answer" + "\ngsm8k,48/2,24" * 2, "mine", "more copies.*'48/2'"),
        ("[1, 2]", "mine", "a problem and an answer"),
        ("test_set,problem,answer\ngsm8k,48/2,24", "metarulegpt", "finreason's own"),
    ],
)
def test_bad_outside_answers_are_refused(tmp_path, text, name, cause):
    (tmp_path / "answers.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        invoke("score-arithmetic", tmp_path / "answers.txt", "--name", name)


@pytest.mark.e2e
@pytest.mark.parametrize("name", ["google/flan-t5-small", "distilbert/distilgpt2"])
def test_a_language_model_from_the_hub_sits_the_tests(name):
    prompting = Prompting(f"llm:{name}", "direct", max_tokens=24)
    stage(evaluate_prompted_arithmetic, prompting, Service(), limit=1)
    asked = {row["test_set"] for row in fetch("from arithmetic_predictions")}
    assert asked == {*TEST_SETS, "gsm8k"}
    assert count(f"arithmetic_predictions where system = 'llm:{name}' and predicted != ''") > 10
