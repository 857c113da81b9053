"""From a correction to a changed answer, with the sample standing in for our filings."""

import pytest

from finreason.ask.marking import in_full
from finreason.ask.reasoner import Reasoner
from finreason.core.errors import FinreasonError, InputError, UnavailableError
from finreason.core.report_example import OUR_QUESTIONS, PrintedCell, ReportDataset
from finreason.registry.datasets import load_report_dataset
from finreason.registry.models import champion_id, is_shipped
from finreason.sources.filing_questions.sample import write_sample
from finreason.stages.data import filing_questions
from finreason.stages.data.corrections import add_correction
from finreason.stages.data.filing_questions import prepare_report_questions
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.promotion.champions import offer_model, promote_model, roll_back
from finreason.stages.promotion.nightly import judge_champion, nightly_datasets, reevaluate_champion
from finreason.stages.promotion.policy import Policy
from finreason.stages.training.filings import train_filings
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


def do(stage, *arguments, flow="test"):
    with record_run(flow) as run:
        result = stage(run, *arguments)
    return run.run_id if result is None else result


@pytest.fixture
def sample(tmp_path, monkeypatch):
    splits = {split: tuple(own) for split, own in write_sample(tmp_path).items()}
    splits["train"] = tuple(own for own in splits["train"] if own.page_id == "Alder.md")
    ours = ReportDataset(OUR_QUESTIONS, "", splits)
    monkeypatch.setattr(filing_questions, "shipped_questions", lambda *_: ours)
    return splits


def figure(examples, label):
    return next(own for own in examples if own.cell and own.cell.label == label)


def tuned():
    do(prepare_report_questions, "corrections")
    return do(train_filings, load_report_dataset("corrections"), "quick")


def test_without_the_filings_it_trains_on_the_sample_and_displaces_no_champion(monkeypatch):
    def unavailable(*_):
        raise UnavailableError("No network.")

    monkeypatch.setattr(filing_questions, "shipped_questions", unavailable)
    with pytest.raises(UnavailableError, match="FINREASON_FILINGS"):
        do(prepare_report_questions, OUR_QUESTIONS)
    dataset = do(prepare_report_questions, "auto")
    model_id = do(train_filings, dataset, "smoke")
    assert do(train_filings, dataset, "smoke") == model_id
    assert do(evaluate_model, model_id, dataset) == do(evaluate_model, model_id, dataset)
    assert len(fetch("from evaluations")) == 1
    do(offer_model, model_id)
    assert is_shipped(champion_id("filings"))
    assert nightly_datasets() == []
    [row] = fetch("select distinct dataset, models from finqa_predictions")
    others = [champion_id("concepts"), champion_id("finqa")]
    assert row == {"dataset": "sample_filings", "models": ", ".join([model_id, *others])}


def test_a_correction_changes_the_answer_on_another_company(sample):
    taught, other = (figure(sample[own], "Freight and delivery") for own in ("train", "test"))

    def question(example):
        return f"What was the last-mile burn in {example.question.text[-5:]}"

    def answer():
        return in_full(Reasoner.load().ask(other.question.report, question(other)))

    assert answer() is None
    assert add_correction(taught.question.report, question(taught), 1.0) == 1
    assert add_correction(taught.question.report, question(taught), taught.answer) == 1
    do(offer_model, model_id := tuned())
    assert champion_id("filings") == model_id
    assert answer() == other.answer
    do(roll_back, "filings")
    assert answer() is None


def test_corrections_that_spoil_our_dev_questions_fail_the_gate_and_the_night(sample):
    held_out = figure(sample["dev"], "Raw materials")
    year = held_out.question.text[-5:-1]
    wrong = next(
        own
        for own in sample["train"]
        if own.cell and own is not sample["train"][0] and year in own.question.text
    )
    add_correction(wrong.question.report, held_out.question.text, wrong.answer)
    do(offer_model, model_id := tuned())
    assert is_shipped(champion_id("filings"))
    assert fetch("select dataset, passes from gate_decisions order by dataset") == [
        {"dataset": "corrections", "passes": True},
        {"dataset": OUR_QUESTIONS, "passes": False},
    ]
    do(promote_model, model_id)
    assert nightly_datasets() == [OUR_QUESTIONS]
    with pytest.raises(FinreasonError, match="worse than the earlier champion"):
        judge_champion(do(reevaluate_champion, OUR_QUESTIONS, flow="nightly"), Policy())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "4.2 million"}, "not a number in full"),
        ({"question": "?"}, "empty"),
        ({"query": "at("}, "`query` cannot be read"),
        ({"query": '"Advertising"'}, "does not give the answer"),
        ({"cell": PrintedCell("Advertising", "7")}, "no figure 7"),
        ({"dataset": OUR_QUESTIONS}, "finreason's own"),
    ],
)
def test_a_bad_correction_is_refused(sample, change, message):
    given = {"report": sample["dev"][0].question.report, "question": "Ad spend?", "answer": 5.0}
    with pytest.raises(InputError, match=message):
        add_correction(**given | change)


def test_a_correction_keeps_its_query_and_the_cell_that_it_takes(sample):
    example = figure(sample["dev"], "Advertising")
    report, text = example.question.report, example.question.text
    query = f'at("Advertising", {text[-5:-1]})'
    add_correction(report, text, example.answer, query=query)
    [kept] = load_report_dataset("corrections").splits["train"]
    assert (kept.answer, kept.query, kept.cell) == (example.answer, query, example.cell)


def test_an_answer_without_its_scale_is_questioned(sample, caplog):
    example = figure(sample["dev"], "Advertising")
    add_correction(example.question.report, "Ad spend?", example.answer)
    assert not caplog.text
    add_correction(example.question.report, "Ad spend?", example.answer / 1000)
    assert f"'Advertising' is {example.answer:.0f} in full" in caplog.text
