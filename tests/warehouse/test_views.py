import numpy as np
import pytest
from scipy.stats import binomtest

from finreason.warehouse.reader import fetch
from finreason.warehouse.views import definitions
from finreason.warehouse.writer import record_run


def rows(sql):
    return [tuple(row.values()) for row in fetch(sql)]


def wilson(correct, n):
    return pytest.approx(tuple(binomtest(correct, n).proportion_ci(method="wilson")), abs=1e-6)


def test_every_view_says_what_one_row_is():
    views = [view for view in definitions().values() if view.is_view]
    assert views
    assert [view.name for view in views if not view.summary.startswith("One row is ")] == []


def test_leaderboard_intervals_are_clustered_by_page(store, predictions):
    store(
        finqa_predictions=predictions("+ + + - - -", model_id="independent")
        + predictions("+++ +++ +++ --- --- ---", model_id="pages agree")
        + predictions("+- +- +-", model_id="pages balance")
        + predictions("++ ++ ++", model_id="perfect")
        + predictions("- - -", model_id="hopeless")
        + predictions("++++", model_id="one page")
    )
    found = {row[0]: row[1:] for row in rows("SELECT model_id, exe_low, exe_high FROM leaderboard")}
    # Repeating each answer on its page adds no information.
    assert found["pages agree"] == pytest.approx(found["independent"])
    assert found["pages balance"] == wilson(3, 6)
    assert found["perfect"] == wilson(3, 3)
    assert found["hopeless"] == wilson(0, 3)
    assert found["one page"] == wilson(1, 1)


def test_leaderboard_interval_matches_a_bootstrap_over_pages(store, predictions):
    probability = np.random.default_rng(0)
    sizes = probability.integers(1, 9, 300)
    right = probability.binomial(sizes, probability.beta(0.6, 0.4, 300))
    verdicts = " ".join("+" * k + "-" * (n - k) for k, n in zip(right, sizes, strict=True))
    store(finqa_predictions=predictions(verdicts, prog_correct=False))
    drawn = probability.integers(0, 300, (4000, 300))
    expected = np.quantile(right[drawn].sum(1) / sizes[drawn].sum(1), [0.025, 0.975])
    [row] = fetch("FROM leaderboard")
    assert (row["n"], row["exe_acc"]) == (sizes.sum(), right.sum() / sizes.sum())
    assert (row["exe_low"], row["exe_high"]) == pytest.approx(expected, abs=0.004)
    assert row["prog_acc"] == row["prog_low"] == 0 < row["prog_high"] < 0.03


def test_gold_facts_and_the_second_solver_displace_no_result(store, predictions):
    store("old", finqa_predictions=predictions("--") + predictions("-", split="test"))
    store("new", finqa_predictions=predictions("+-"))
    store("gold", finqa_predictions=predictions("++", facts="gold"))
    store("metarule", finqa_predictions=predictions("++", solver="metarule"))
    store("only", finqa_predictions=predictions("+", split="train", solver="metarule"))
    assert rows("SELECT split, run_id, exe_acc FROM latest_leaderboard ORDER BY ALL") == [
        ("dev", "gold", 1),
        ("dev", "new", 0.5),
        ("test", "old", 0),
        ("train", "only", 1),
    ]
    assert len(fetch("FROM leaderboard")) == len(fetch("FROM evaluations")) == 6


def test_accuracy_by_steps_operator_and_evidence(store, predictions):
    store(
        finqa_predictions=predictions(
            "+ - + -",
            gold_steps=(1, 2, 3, 5),
            prog_correct=False,
            gold_operators=(["add"], ["add", "divide"], ["add", "add", "add"], ["exp"]),
            evidence_kind=("table", "table", "both", None),
        )
    )
    assert rows("SELECT steps, n, exe_acc, prog_acc FROM accuracy_by_steps") == [
        ("1", 1, 1, 0),
        ("2", 1, 0, 0),
        ("3+", 2, 0.5, 0),
    ]
    assert rows("SELECT operator, n, exe_acc FROM accuracy_by_operator") == [
        ("add", 3, 2 / 3),
        ("divide", 1, 0),
        ("exp", 1, 0),
    ]
    assert rows("SELECT evidence_kind, n, exe_acc FROM accuracy_by_evidence") == [
        ("both", 1, 1),
        ("table", 2, 0.5),
        ("unknown", 1, 0),
    ]


def test_errors_are_shares_of_the_wrong_answers(store, predictions):
    store(
        finqa_predictions=predictions(
            "+----",
            error_type=(None, "operand", "operand", "operand", "missing"),
            error_cause=(None, "wrong_year", "wrong_year", "wrong_row", "no_answer"),
        )
    )
    assert rows("SELECT error_type, n, share FROM error_types") == [
        ("operand", 3, 0.75),
        ("missing", 1, 0.25),
    ]
    assert rows("SELECT error_cause, n, share FROM error_causes") == [
        ("wrong_year", 2, 0.5),
        ("no_answer", 1, 0.25),
        ("wrong_row", 1, 0.25),
    ]


def test_tolerant_accuracy_and_retrieval_recall(store, predictions):
    store(
        finqa_predictions=predictions(
            "+ - - -",
            exe_correct_rounded=(True, True, False, False),
            exe_correct_scaled=True,
            recall_at_3=(1, 0.5, 0, None),
            recall_at_5=(1, 1, 1, None),
        )
    )
    assert rows("SELECT n, rounded_acc, scaled_acc FROM tolerant_accuracy") == [(4, 0.5, 1)]
    assert rows("SELECT scaled_low, scaled_high FROM tolerant_accuracy") == [wilson(4, 4)]
    assert rows("SELECT k, n, fact_recall FROM retrieval_recall") == [(3, 3, 0.5), (5, 3, 1)]
    assert rows("SELECT recall_low, recall_high FROM retrieval_recall")[1] == wilson(3, 3)


def test_coverage_keeps_ties_together_and_counts_unanswered_questions(store, predictions):
    store(
        finqa_predictions=predictions("+ + - - -", confidence=(0.9, 0.6, 0.6, 0.1, None))
        + predictions("+", model_id="no confidence")
    )
    assert rows("SELECT min_confidence, coverage, n, exe_acc FROM accuracy_by_coverage") == [
        (0.9, 0.2, 1, 1),
        (0.6, 0.6, 3, 2 / 3),
        (0.1, 0.8, 4, 0.5),
    ]


def test_ablations_pool_seeds_and_vary_one_setting(store, predictions):
    def train(name, verdicts, **settings):
        paper = {"system": "rmmanr", "recall": "both", "heads": 4, "additions": True, "seed": 0}
        store(
            models=[{"model_id": name, "profile": "quick", **paper, **settings}],
            finqa_predictions=predictions(verdicts, model_id=name, gold_steps=(1, 2)),
        )

    train("retrained since", "- -")
    train("seed 0", "+ +")
    train("seed 1", "+ -", seed=1)
    train("baseline", "- -", system="baseline", recall="none", heads=None)
    train("manr", "+ -", system="manr", recall="none")
    train("8 heads", "+ -", heads=8)
    train("16 heads", "+ -", heads=16)
    train("operands", "- +", system="rmnr", recall="operands", heads=None)
    train("plain", "- -", additions=False)
    train("alone in its profile", "+ +", profile="gpu")
    train("trained for longer", "- -", recipe_hash="other")
    train("not a variant", "+ +", system="ranker")

    assert rows("SELECT study, setting, seeds, exe_acc FROM ablations WHERE steps = 'all'") == [
        ("additions", "off", 1, 0),
        ("additions", "on", 2, 0.75),
        ("heads", "4", 2, 0.75),
        ("heads", "8", 1, 0.5),
        ("heads", "16", 1, 0.5),
        ("recall", "none", 1, 0),
        ("recall", "operands", 1, 0.5),
        ("variant", "baseline", 1, 0),
        ("variant", "manr", 1, 0.5),
        ("variant", "rmmanr", 2, 0.75),
    ]
    cells = fetch("FROM ablation_cells")
    assert len(cells) == 9 * 3
    one_step, two_steps, overall = (cell for cell in cells if cell["seeds"] == 2)
    assert (one_step["exe_acc"], two_steps["exe_acc"], overall["n"]) == (1, 0.5, 4)
    assert (overall["worst_seed_acc"], overall["best_seed_acc"]) == (0.5, 1)
    assert overall["model_ids"] == ["seed 0", "seed 1"]


def test_models_promotions_and_training_curves(store, predictions):
    def promote(model_id, kind="finqa"):
        store(promotions=[{"kind": kind, "model_id": model_id}])

    store(
        models=[{"model_id": "a", "seed": 1}, {"model_id": "b"}],
        training_curves=[{"model_id": "a", "step": 1, "loss": 9}],
    )
    store(
        models=[{"model_id": "a", "system": "rmnr", "seed": 2}],
        training_curves=[{"model_id": "a", "step": step, "loss": 4 / step} for step in (2, 1)],
    )
    store(finqa_predictions=predictions("+", model_id="a") + predictions("+", model_id="outside"))
    store(arithmetic_predictions=[{"model_id": "shipped"}])
    for model_id in ("a", "b", "a"):
        promote(model_id)
    promote("shipped", "arithmetic")

    assert rows("SELECT model_id, seed, is_champion FROM models") == [
        ("a", 2, True),
        ("b", None, False),
        ("outside", None, False),
        ("shipped", None, True),
    ]
    assert rows("SELECT is_champion FROM promotions") == [(False,), (False,), (True,), (True,)]
    assert rows("SELECT system, step, loss FROM training_curves") == [
        ("rmnr", 1, 4),
        ("rmnr", 2, 2),
    ]


def problems(test_set, digits, verdicts):
    return [
        {"model_id": "g", "test_set": test_set, "digits": digits}
        | {"correct": mark == "+", "difference_ratio": 0 if mark == "+" else 0.5}
        for mark in verdicts
    ]


def test_arithmetic_views(store):
    store("old", arithmetic_predictions=problems("sums", 10, "--") + problems("cross", 10, "+++"))
    store("new", arithmetic_predictions=problems("sums", 10, "-") + problems("sums", 30, "+"))
    assert len(fetch("FROM arithmetic_predictions")) == 7
    assert rows("SELECT run_id, test_set, n, accuracy, is_latest FROM arithmetic_accuracy") == [
        ("old", "cross", 3, 1, True),
        ("old", "sums", 2, 0, False),
        ("new", "sums", 1, 0, True),
        ("new", "sums", 1, 1, True),
    ]
    assert rows("SELECT digits, n, accuracy, difference_ratio FROM arithmetic_by_length") == [
        (10, 4, 0.75, 0.125),
        (30, 1, 1, 0),
    ]
    assert rows("SELECT accuracy_low, accuracy_high FROM arithmetic_by_test_set") == [
        wilson(3, 3),
        wilson(1, 2),
    ]


def test_data_quality_and_certificates_mark_their_latest_check(store):
    for run_id, correct in (("old", 3), ("new", 4)):
        store(
            run_id,
            data_quality=[{"dataset": "finqa", "success": correct == 4}],
            certificates=[{"model_id": "g", "windows": 4, "correct": correct}],
        )
    store("other", data_quality=[{"dataset": "sample", "success": True}])
    assert rows("SELECT run_id FROM data_quality WHERE is_latest ORDER BY 1") == [
        ("new",),
        ("other",),
    ]
    assert rows("SELECT accuracy, is_latest FROM certificates ORDER BY 1") == [
        (0.75, False),
        (1, True),
    ]


def test_nightly_trends_follow_the_champion_from_night_to_night(store, predictions):
    store(flow="nightly-check", finqa_predictions=predictions("+ +"))
    store(flow="evaluate", finqa_predictions=predictions("- -"))
    with record_run("nightly") as night, record_run("evaluate", None, night.run_id) as run:
        run.add("finqa_predictions", predictions("+ -", model_id="new champion"))
        run.add("arithmetic_predictions", problems("sums", 10, "+") + problems("sums", 30, "+"))
    assert rows("SELECT test_set, n, accuracy, accuracy_change FROM nightly_trends") == [
        ("finqa dev", 2, 1, None),
        ("sums", 2, 1, None),
        ("finqa dev", 2, 0.5, -0.5),
    ]


def test_the_questions_that_differ_between_runs(store, predictions):
    store("monday", finqa_predictions=predictions("+--+", predicted_answer="1"))
    store("other", finqa_predictions=predictions("+--+", model_id="n", predicted_answer="1"))
    store("tuesday", finqa_predictions=predictions("-+-+", predicted_answer=("2", "2", None, "1")))
    changes = [("q0", "broke"), ("q1", "fixed"), ("q2", "changed")]
    assert rows("SELECT example_id, change FROM changed_questions ORDER BY 1") == changes
    assert rows("SELECT DISTINCT previous_run_id, run_id FROM changed_questions") == [
        ("monday", "tuesday")
    ]
    between = "SELECT example_id, change FROM questions_that_differ('other', '{}') ORDER BY 1"
    assert rows(between.format("tuesday")) == changes
    assert rows(between.format("monday")) == []


def test_published_figures_carry_a_source_and_stay_out_of_measured_views():
    published = {row["system"]: row for row in fetch("FROM published_results")}
    assert published["FinQANet, large"]["exe_acc"] == 0.6124
    assert published["FinQANet, large"]["is_comparable"]
    assert not published["RMMANR, large"]["is_comparable"]
    assert all(row["source"] and row["caveat"] for row in published.values())
    assert fetch("FROM leaderboard") == fetch("FROM models") == []
