from dataclasses import replace
from pathlib import Path

import pytest

from finreason.ask.reasoner import Answer
from finreason.core.context import run_context
from finreason.core.errors import InputError
from finreason.core.report_example import ReportDataset, ReportExample, ReportQuestion
from finreason.rules.programs.scorer import Attempt
from finreason.rules.questions.sample import sample_dataset
from finreason.stages.evaluation import question_sets
from finreason.stages.evaluation.harness import System, evaluate
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.evaluation.question_sets import PageQuestions, ReportQuestions
from finreason.stages.scoring.whole_reports import report_row
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

DATASET = sample_dataset(sizes={"train": 1, "dev": 5, "test": 2})
FIRST = DATASET.splits["dev"][0]


def example(answer, number=0, report=Path("a.PDF.gz"), text="?", **more):
    return ReportExample(f"q{number}", report.name, ReportQuestion(text, report), answer, **more)


def reports(*examples):
    return ReportDataset("filings", "hash", {"dev": examples})


@pytest.fixture
def sit():
    """Evaluates a system that knows only the first answer, and counts what it is asked."""

    def answer(questions):
        sit.asked += len(questions)
        return [Attempt(answer=FIRST.gold.answer)] + [None] * (len(questions) - 1)

    def sit(dataset=DATASET, model_hash="weights", **choices):
        with record_run("evaluate") as run:
            system = System("m", "mine", answer, model_hash=model_hash)
            return evaluate(run, system, PageQuestions(dataset, "dev", **choices))

    sit.asked = 0
    return sit


def test_a_result_is_reused_until_the_model_the_data_or_the_stage_changes(sit, monkeypatch):
    assert (sit(), sit(), sit.asked) == (0.2, 0.2, 5)
    sit(model_hash="retrained")
    sit(replace(DATASET, content_hash="relabelled"), "retrained")
    monkeypatch.setattr(question_sets, "VERSION", question_sets.VERSION + 1)
    sit(replace(DATASET, content_hash="relabelled"), "retrained")
    with run_context(force=True):
        sit(replace(DATASET, content_hash="relabelled"), "retrained")
    assert sit.asked == 25


def test_a_part_is_labelled_and_never_stands_for_the_whole(sit):
    assert (sit(limit=2), sit(), sit(limit=4), sit(limit=2), sit(limit=9)) == (
        (0.5, 0.2, 0.25, 0.5, 0.2)
    )
    assert sit.asked == 2 + 5 + 4
    rows = fetch("select n, is_part, is_latest from leaderboard order by n")
    assert [tuple(row.values()) for row in rows] == [
        (2, True, False),
        (4, True, False),
        (5, False, True),
    ]


@pytest.mark.parametrize(
    ("label", "answer", "error"),
    [
        (example(9_116e6), Answer(9.12, "$ billion"), (None, None)),
        (example(9_116e6), Answer(9.17, "$ billion"), ("wrong_answer", "other")),
        (example(9_116e6), Answer(9116, "$ thousand"), ("wrong_answer", "scale_or_percent")),
        (example(0.125), Answer(0.125, "%"), (None, None)),
        (example(0.125), Answer(-0.125, "%"), ("wrong_answer", "wrong_sign")),
        (example(0.0155, rounding=0.0005), Answer(0.016, "%"), (None, None)),
        (example(0.0155), Answer(0.016, "%"), ("wrong_answer", "other")),
        (example(0.0), Answer(0.0, ""), (None, None)),
        (example(0.0), Answer(reason="no"), ("declined", "no_answer")),
        (example("yes"), Answer("yes", ""), (None, None)),
        (example("yes"), Answer(1.0, ""), ("wrong_answer", "other")),
        (example(None), Answer(reason="no"), (None, None)),
        (example(None), Answer(0.0, ""), ("not_declined", "other")),
        (example(None), InputError("unreadable"), ("invalid", "no_answer")),
    ],
)
def test_an_answer_about_a_report_is_judged_in_its_own_unit(label, answer, error):
    row = report_row(label, answer)
    assert (row["error_type"], row["error_cause"]) == error
    assert (row["exe_correct"], row["report_format"]) == (error[0] is None, "pdf")


def test_views_give_precision_declines_and_calibration():
    sat = {
        example(1.0, 1, kind="ratio"): Answer(1.0, "", confidence=1.0),
        example(2.0, 2, kind="ratio"): Answer(3.0, "", confidence=0.5),
        example(2.0, 3, kind="ratio", format="xlsx"): Answer(reason="no"),
        example(None, 4, kind="unanswerable"): Answer(reason="no"),
    }
    with record_run("evaluate") as run:
        system = System("m", "mine", lambda questions: list(sat.values()))
        evaluate(run, system, ReportQuestions(reports(*sat), "dev"))
    assert fetch("select exe_acc, prog_acc from leaderboard") == [
        {"exe_acc": 0.5, "prog_acc": None}
    ]
    expected = {"n": 4, "answerable_acc": 1 / 3, "precision": 0.5, "declined": 2, "confident": 1}
    expected |= {"unanswerable_declined": 1, "confident_precision": 1, "brier_score": 0.125}
    assert expected.items() <= fetch("from report_accuracy")[0].items()

    def columns(sql):
        return [tuple(row.values()) for row in fetch(sql)]

    assert columns("select question_kind, n, answered from accuracy_by_kind") == [
        ("ratio", 3, 2),
        ("unanswerable", 1, 0),
    ]
    assert columns("select report_format, n from accuracy_by_format") == [("pdf", 3), ("xlsx", 1)]
    assert columns("select min_confidence, precision from calibration") == [(0.5, 0), (0.9, 1)]


def test_whole_reports_are_scored_on_what_ask_returns(tmp_path):
    report = tmp_path / "report.md"
    report.write_text(
        "In millions of dollars\n\n| | 2024 | 2023 |\n|---|---|---|\n| Revenue | 500 | 400 |\n"
    )
    dataset = reports(
        example(500e6, 1, report, "What was revenue in 2024?"),
        example(None, 2, report, "What was revenue in 2011?"),
        example(None, 3, tmp_path / "gone.md", "What was revenue in 2011?"),
    )
    with record_run("evaluate") as run:
        assert evaluate_model(run, "champion", dataset, ["dev", "test"]) == {"dev": 2 / 3}
        with pytest.raises(InputError, match="no gold facts"):
            evaluate_model(run, "champion", dataset, facts="gold")
