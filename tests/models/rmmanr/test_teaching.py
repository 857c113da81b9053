"""The ranker as RMMANR's teacher, and the questions that it sets."""

from collections import Counter
from itertools import islice

import pytest
import torch

from finreason.core.context import run_context
from finreason.core.example import Example, Gold, Question
from finreason.core.page import Page
from finreason.core.settings import using_home
from finreason.models import profiles
from finreason.models.drafts import gold_draft, mentions_in
from finreason.models.job import Job
from finreason.models.predictor import Predictor
from finreason.models.retriever.training import train_retriever
from finreason.models.rmmanr import teacher as teaching
from finreason.models.rmmanr.batches import MOST_TARGETS, in_few_shapes
from finreason.models.rmmanr.objective import ProgramObjective, starting_writer
from finreason.models.rmmanr.transplants import Asked, transplant, transplants
from finreason.rules.questions.sample import sample_dataset

DATASET = sample_dataset(0, {"train": 24, "dev": 6, "test": 6})


def taught_recipe():
    smoke = profiles.smoke()
    changes = {"additions": profiles.cpu().rmmanr.additions, "exercises": 2}
    return smoke.model_copy(update={"rmmanr": smoke.rmmanr.model_copy(update=changes)})


@pytest.fixture(scope="module")
def retrieval():
    retriever, evidence = train_retriever(DATASET.splits["train"], profiles.smoke().retriever)
    return retriever, list(zip(DATASET.splits["train"], evidence, strict=True))


@pytest.fixture(scope="module")
def taught(retrieval, tmp_path_factory):
    retriever, train = retrieval
    teacher = teaching.Teacher.trained(retriever, train, train[:2], 0, tmp_path_factory.mktemp("t"))
    writer = starting_writer(taught_recipe().rmmanr, DATASET, 0, None)
    return writer.network.eval(), ProgramObjective(writer, train, [], 8, 0, teacher)


def test_a_transplant_keeps_the_wording_and_takes_the_hosts_subject_and_years(retrieval):
    def asked(text, label, years):
        page = Page((), (("", *years), (label, "120", "100.5"), ("other", "7", "8")), ())
        example = Example("", "", Question(text, page), Gold("subtract(120, 100.5)", 19.5))
        (evidence,) = retrieval[0].retrieve([example.question])
        return Asked(evidence.reading, mentions_in(gold_draft(evidence.reading, example.gold)))

    donor = asked(
        "how far did net revenue rise from 2011 to 2012?", "net revenue", ("2012", "2011")
    )
    host = asked("what was the change in rent paid?", "rent", ("2007", "2005"))
    question = transplant(donor, host)
    assert question.text == "how far did net rent rise from 2005 to 2007?"
    assert question.page is host.reading.question.page
    assert list(islice(transplants([], 0), 3)) == []


def test_training_sets_exercises_on_training_pages_alone_and_keeps_no_teacher(
    tmp_path, monkeypatch
):
    questions, copied = [], []

    def recorded(*arguments):
        for question in transplants(*arguments):
            questions.append(question)
            yield question

    monkeypatch.setattr(teaching, "transplants", recorded)
    monkeypatch.setitem(profiles._PROFILES, "smoke", taught_recipe)
    with using_home(tmp_path), run_context(copy_state=copied.append):
        job = Job(DATASET, profiles.TrainingOptions(profile="smoke"))
        job.run()
        assert {path.parent for path in copied} == {job.state_folder}
        assert not (job.folder / "ranker").exists()
        (prediction,) = Predictor.load(job.folder).predict([DATASET.splits["dev"][0].question])
    assert prediction.program
    pages = {name: {own.question.page for own in split} for name, split in DATASET.splits.items()}
    assert len(questions) == 2 * len(DATASET.splits["train"])
    assert {question.page for question in questions} <= pages["train"]
    assert pages["train"].isdisjoint(pages["dev"] | pages["test"])
    wording = {own.question.text for split in DATASET.splits.values() for own in split}
    assert {question.text for question in questions} - wording


def test_every_epoch_has_the_real_questions_and_the_exercises_take_turns(taught):
    network, objective = taught
    first, second = ({i for own in objective.plan_epoch(network, e) for i in own} for e in (0, 1))
    assert first | second == set(range(len(objective.lessons)))
    assert first & second >= set(range(20))
    assert len(first) == len(second) < len(objective.lessons)


def test_the_drawn_programs_weigh_on_average_what_the_lesson_says(taught):
    objective = taught[1]
    index, lesson = max(enumerate(objective.lessons), key=lambda item: len(item[1].targets))
    assert len(lesson.targets) > MOST_TARGETS

    def name(symbols):
        return repr([step for step in symbols.tolist() if step[1:] != [0, 0]])

    torch.manual_seed(0)
    batch, drawn, expected = objective.collate([index] * 400), Counter(), Counter()
    for symbols, weight in zip(batch["symbols"], batch["weights"].tolist(), strict=True):
        drawn[name(symbols)] += weight / 400
    for target, weight in zip(lesson.targets, lesson.weights, strict=True):
        expected[name(target.symbols)] += weight
    assert [drawn[own] for own in expected] == pytest.approx(list(expected.values()), abs=0.02)


def test_padding_to_few_shapes_leaves_the_loss_as_it_was(taught):
    network, objective = taught
    batch = objective.collate(list(range(8)))
    padded = in_few_shapes(batch)
    assert 8 < len(batch["owners"]) < len(padded["owners"]) == 8 * MOST_TARGETS
    assert network(**padded).item() == pytest.approx(network(**batch).item(), rel=1e-4)
