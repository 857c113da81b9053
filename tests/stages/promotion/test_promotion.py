import json
import re
import shutil
from dataclasses import replace
from functools import partial

import pytest
from typer.testing import CliRunner

import finreason
from finreason.ask.answer import Answer
from finreason.cli.app import app
from finreason.core.errors import FinreasonError
from finreason.models.checkpoint import open_checkpoint
from finreason.models.job import page_keys
from finreason.registry.models import champion_id, find_model
from finreason.registry.versions import watched_names
from finreason.rules.programs.language import parse_program
from finreason.rules.programs.scorer import Attempt
from finreason.rules.questions.sample import sample_dataset
from finreason.stages.data.dataset_changes import set_watched
from finreason.stages.data.datasets import load_dataset, prepare_examples
from finreason.stages.data.report_datasets import add_report_dataset
from finreason.stages.evaluation.compare import compare
from finreason.stages.evaluation.harness import System, evaluate
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.evaluation.question_sets import PageQuestions
from finreason.stages.promotion.champions import best_on_dev, offer_model, promote_model, roll_back
from finreason.stages.promotion.nightly import judge_champion, nightly_datasets, reevaluate_champion
from finreason.stages.promotion.policy import Policy
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


def do(action, *arguments):
    with record_run("promote") as run:
        action(run, *arguments)
    return champion_id("finqa")


def evaluations_of(model_id):
    return len(fetch("from leaderboard where model_id = ? and split = 'dev'", [model_id]))


def test_only_a_model_that_beats_the_champion_is_promoted(store_model):
    for name, strong in {"first": False, "better": True, "equal": True, "worse": False}.items():
        store_model(name, strong=strong)
    do(promote_model, "first")
    assert do(offer_model, "better") == "better"
    assert do(offer_model, "equal") == "better"
    assert do(offer_model, "worse") == "better"
    assert fetch("select distinct split from leaderboard") == [{"split": "dev"}]
    assert evaluations_of("better") == 1, "a stored result is reused"
    decisions = fetch("select model_id, decision, verdict from gate_decisions order by model_id")
    assert [tuple(row.values()) for row in decisions] == [
        ("better", "promoted", "ahead"),
        ("equal", "refused", "level"),
        ("first", "promoted by hand", "behind"),
        ("worse", "refused", "behind"),
    ]


def add_own(name, model_ids, right):
    """A dataset on whose dev split the stored results of the models are as given."""
    with record_run("dataset-add") as run:
        splits = sample_dataset(1, {"train": 6, "dev": 100, "test": 3}).splits
        dataset = prepare_examples(run, name, splits)
    for own, count in zip(model_ids, right, strict=True):
        system = System(own, "ranker", partial(first_right, splits["dev"], count), "quick")
        manifest = open_checkpoint(find_model(own, "finqa"))
        with record_run("evaluate") as run:
            system = replace(system, model_hash=manifest.model_hash)
            evaluate(run, system, PageQuestions(dataset, "dev"))


def first_right(examples, count, _questions):
    right = [Attempt(parse_program(own.gold.program)) for own in examples[:count]]
    return right + [None] * (len(examples) - count)


def test_the_gate_weighs_every_watched_dataset(store_model, home):
    store_model("old", strong=True, dataset="mine")
    store_model("new", strong=True, dataset="mine")
    do(promote_model, "old")
    add_own("mine", ("old", "new"), right=(50, 52))
    add_own("other", ("old", "new"), right=(50, 48))

    assert do(offer_model, "new", Policy(gate_tolerance=0.02)) == "old"
    [refusal] = fetch("from gate_decisions where model_id = 'new' and not passes")
    assert refusal["dataset"] == "mine"
    assert re.fullmatch(r"about [3-9]\d0 dev questions would settle it", refusal["note"])
    CliRunner().invoke(app, ["policy", "--no-require-significance"])
    assert do(offer_model, "new") == "old"
    assert "false" in CliRunner().invoke(app, ["policy", "--gate-tolerance", "0.02"]).stdout
    assert do(offer_model, "new") == "new"
    sql = "select dataset, verdict from gate_decisions where decision = 'promoted'"
    assert {row["dataset"]: row["verdict"] for row in fetch(sql)} == {
        "mine": "ahead, within noise",
        "finqa": "level",
        "other": "behind, within noise",
    }
    set_watched("other", False)
    assert watched_names() == ["finqa", "mine"]


def test_finqa_is_fetched_for_the_gate_or_nothing_is_promoted(
    store_model, home, request, monkeypatch
):
    store_model("old", strong=True, dataset="mine")
    store_model("new", strong=True, dataset="mine")
    shutil.rmtree(home / "datasets/finqa")
    do(promote_model, "old")
    add_own("mine", ("old", "new"), right=(10, 90))
    monkeypatch.setenv("FINREASON_FINQA", str(home / "nowhere"))
    assert do(offer_model, "new") == "old"
    monkeypatch.setenv("FINREASON_FINQA", str(request.getfixturevalue("_prepared") / "source"))
    assert do(offer_model, "new") == "new"


def test_questions_on_trained_pages_do_not_count_in_the_gate(store_model):
    dev = sample_dataset(1, {"train": 6, "dev": 100, "test": 3}).splits["dev"]
    won = {own.page_id for own in dev[:60]}
    seen = [own for own in dev if own.page_id in won]
    store_model("old", strong=True, dataset="mine", trained_pages=["none"])
    store_model(
        "new", strong=True, dataset="mine", trained_pages=[page_keys("", own)[0] for own in seen]
    )
    do(promote_model, "old")
    add_own("mine", ("old", "new"), right=(0, 60))
    assert do(offer_model, "new") == "old"
    [found] = fetch("from gate_decisions where model_id = 'new' and not passes")
    assert (found["n"], found["verdict"]) == (100 - len(seen), "level")
    assert f"trained on: {min(own.id for own in seen)}" in found["note"]


def test_the_best_of_a_pipelines_models_is_found_on_dev_and_a_tie_goes_to_the_first(store_model):
    names = {"weak": False, "strong": True, "equal": True}
    for name, strong in names.items():
        store_model(name, strong=strong)
        dataset = load_dataset(open_checkpoint(find_model(name, "finqa")).dataset)
        do(evaluate_model, name, dataset)
    assert best_on_dev(list(names), dataset.name) == "strong"


@pytest.mark.parametrize("label", [{"dataset": "sample"}, {"profile": "smoke"}])
def test_a_trial_model_never_displaces_a_real_one(store_model, label):
    store_model("real", strong=False)
    store_model("trial", strong=True, **label)
    do(promote_model, "real")
    assert do(offer_model, "trial") == "real"
    assert do(promote_model, "trial") == "trial"


def test_the_shipped_model_defends_its_title_and_the_views_know_it(store_model):
    store_model("weak", strong=False)
    shipped = do(offer_model, "weak")
    assert shipped != "weak"
    assert fetch("select model_id from models where is_champion") == [{"model_id": shipped}]
    do(promote_model, "weak")
    assert fetch("select model_id from models where is_champion") == [{"model_id": "weak"}]


def test_offering_a_model_again_does_not_undo_its_rollback(store_model):
    store_model("old", strong=False)
    store_model("new", strong=True)
    do(promote_model, "old")
    do(promote_model, "new")
    assert do(roll_back, "finqa") == "old"
    assert do(offer_model, "new") == "old"


def test_a_damaged_champion_is_not_replaced_unasked(store_model):
    folder = store_model("old", strong=False)
    store_model("new", strong=True)
    do(promote_model, "old")
    (folder / "manifest.json").unlink()
    assert do(offer_model, "new") == "old"


@pytest.mark.e2e
def test_a_model_that_makes_ask_worse_on_whole_reports_is_not_promoted(
    store_model, tmp_path, monkeypatch
):
    """Its gain on its own dataset is clear, and the tolerance would overlook any other loss."""
    store_model("old", strong=True, dataset="mine")
    store_model("new", strong=False, dataset="mine")
    do(promote_model, "old")
    add_own("mine", ("old", "new"), right=(10, 90))
    rows = []
    for number, own in enumerate(load_dataset("finqa").splits["dev"]):
        page = own.question.page
        table = [f"| {' | '.join(row)} |" for row in page.table]
        table.insert(1, "|---" * len(page.table[0]) + "|")
        text = "\n\n".join([*page.before, "\n".join(table), *page.after])
        (tmp_path / f"{number}.md").write_text(text)
        rows.append({"report": f"{number}.md", "question": own.question.text})
    # The shipped judge declines what such small models propose, so both would give no answer.
    monkeypatch.setattr(finreason.Reasoner, "load", partial(finreason.Reasoner.load, threshold=0))
    reasoner = finreason.Reasoner.load("old")
    for row in rows:  # the champion's own answers are the labels, so any other answer is a loss
        row["answer"] = reasoner.ask(tmp_path / row["report"], row["question"]).value
    (tmp_path / "questions.json").write_text(json.dumps(rows))
    with record_run("dataset-add") as run:
        add_report_dataset(run, "filings", tmp_path / "questions.json")

    assert do(offer_model, "new", Policy(gate_tolerance=1)) == "old"
    assert fetch("select dataset from gate_decisions where model_id = 'new' and not passes") == [
        {"dataset": "filings"}
    ]
    assert compare("old", "new", dataset="filings").difference < 0

    assert nightly_datasets() == ["finqa", "filings", "mine"]
    do(promote_model, "new")
    with record_run("nightly-check") as run:
        reevaluate_champion(run, "filings")
    with pytest.raises(FinreasonError, match=r"on filings dev.* is worse than the earlier"):
        judge_champion(run.run_id, Policy())


@pytest.mark.parametrize(
    ("answers", "tolerance", "note", "champion"),
    [
        ("++++++++-?", 0.01, None, "new"),
        ("++++++++--", 0.01, "1 more of its answers are wrong", "old"),
        ("++++++++--", 0.1, "1 more of its answers are wrong", "new"),
    ],
)
def test_more_right_answers_on_whole_reports_do_not_excuse_more_wrong_ones(
    store_model, tmp_path, monkeypatch, answers, tolerance, note, champion
):
    """`ask` is scripted: + is right, - is wrong and ? declines."""
    scripts = {"old": "++++-?????", "new": answers}
    figures = {"+": 120.0, "-": 7.0, "?": None}

    def ask(folder, _solver, _questions):
        return [Answer(figures[own], value=figures[own]) for own in scripts[folder.name]]

    monkeypatch.setattr("finreason.stages.evaluation.models._ask", ask)
    store_model("old", strong=False)
    store_model("new", strong=True)
    do(promote_model, "old")
    (tmp_path / "report.csv").write_text("Item,2023\nRevenue,120\n")
    rows = [{"report": "report.csv", "question": f"Figure {n}?", "answer": 120} for n in range(10)]
    (tmp_path / "questions.json").write_text(json.dumps(rows))
    do(add_report_dataset, "filings", tmp_path / "questions.json")

    assert do(offer_model, "new", Policy(gate_tolerance=tolerance)) == champion
    [found] = fetch("from gate_decisions where model_id = 'new' and dataset = 'filings'")
    assert (found["champion_acc"], found["exe_acc"]) == (0.4, 0.8)
    assert (found["passes"], found["note"]) == (champion == "new", note)


@pytest.mark.parametrize(("on_second", "champion"), [(48, "new"), (40, "old")])
def test_a_gain_on_one_of_its_datasets_is_enough_if_the_others_hold(
    store_model, on_second, champion
):
    store_model("old", strong=True)
    store_model("new", strong=True, dataset="first,second")
    set_watched("finqa", False)
    do(promote_model, "old")
    add_own("first", ["old", "new"], [50, 90])
    add_own("second", ["old", "new"], [50, on_second])
    assert best_on_dev(["old", "new"], "first,second") == "new"
    assert do(offer_model, "new", Policy(gate_tolerance=0.05)) == champion


def test_tatqa_is_fetched_before_a_champion_that_learned_from_it_gives_way(
    store_model, tatqa_folder
):
    store_model("old", strong=False, dataset="finqa,tatqa")
    store_model("new", strong=True)
    do(promote_model, "old")
    assert watched_names() == ["finqa"]
    do(offer_model, "new")
    checked = fetch("select dataset from gate_decisions where model_id = 'new' order by dataset")
    assert [row["dataset"] for row in checked] == watched_names() == ["finqa", "tatqa"]
