"""Puts a dataset's questions to a stored model, and records every answer."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from finreason.core.context import show_progress
from finreason.core.errors import InputError
from finreason.core.example import Dataset, Question, Split
from finreason.core.report_example import ReportDataset, ReportQuestion
from finreason.models.checkpoint import Manifest, open_checkpoint, read_manifest
from finreason.models.families import QuestionModel
from finreason.registry.loading import load_checkpoint
from finreason.registry.models import find_answering_model, kind_of, models_behind_ask
from finreason.registry.solvers import SolverName
from finreason.registry.trained_pages import report_key, trained_on
from finreason.stages.evaluation.harness import System, evaluate
from finreason.stages.evaluation.question_sets import PageAnswer, PageQuestions, ReportQuestions
from finreason.warehouse.writer import Run

if TYPE_CHECKING:
    from finreason.ask.answer import Answer

logger = logging.getLogger(__name__)

Facts = Literal["retrieved", "gold"]
_Items = TypeVar("_Items", PageQuestions, ReportQuestions)


def evaluate_model(
    run: Run,
    model_id: str,
    dataset: Dataset | ReportDataset,
    splits: Sequence[Split] = ("dev",),
    *,
    facts: Facts = "retrieved",
    solver: SolverName = "float",
    limit: int | None = None,
) -> dict[Split, float]:
    """The accuracy on each split, or on its first `limit` questions.

    On whole reports, what is scored is `ask` with this model behind it.
    """
    sets = question_sets(dataset, splits, facts, solver, limit)
    folder = find_answering_model(model_id)
    manifest = open_checkpoint(folder)
    if kind_of(manifest) == "filings" and isinstance(dataset, Dataset):
        raise InputError(
            f"{manifest.model_id} answers on whole reports, which {dataset.name} lacks."
        )
    describe_questions(run, dataset, splits=list(splits), facts=facts, solver=solver, limit=limit)
    run.describe(seed=manifest.seed)
    predictor = cache(partial(load_checkpoint, folder))
    accuracies = {}
    items: Any
    for items in sets:
        if isinstance(items, ReportQuestions):
            models = models_behind_ask(**{str(kind_of(manifest)): manifest.model_id})
            items = replace(_with_overlap(items, manifest), models=models)
            system = _system(manifest, partial(_ask, folder, solver))
        else:
            items = _with_overlap(items, manifest)
            system = _system(manifest, partial(_predict, predictor, items))
        accuracies[items.split] = evaluate(run, system, items)
    return accuracies


def question_sets(
    dataset: Dataset | ReportDataset,
    splits: Sequence[Split],
    facts: Facts,
    solver: SolverName,
    limit: int | None,
) -> list[PageQuestions | ReportQuestions]:
    splits = list(dict.fromkeys(splits))
    # TAT-QA has no test split, and one of whole reports is all dev unless a row says otherwise.
    splits = [split for split in splits if dataset.splits.get(split)] or splits
    if isinstance(dataset, Dataset):
        return [PageQuestions(dataset, split, facts, solver, limit) for split in splits]
    if facts == "gold":
        raise InputError(f"{dataset.name} has no gold facts. Leave out --facts.")
    if "dev" in splits and not dataset.splits["dev"] and dataset.splits["train"]:
        splits = ["train"]  # as corrections are
    return [ReportQuestions(dataset, split, facts, solver, limit) for split in splits]


def describe_questions(run: Run, dataset: Dataset | ReportDataset, **config: object) -> None:
    run.describe(
        config={name: value for name, value in config.items() if value is not None},
        dataset=dataset.name,
        data_hash=dataset.content_hash,
        data_is_official=dataset.is_official,
    )


def _with_overlap(items: _Items, manifest: Manifest) -> _Items:
    if isinstance(items, PageQuestions):
        seen = len(trained_on(manifest, items.dataset.name, items.examples))
    else:
        seen = sum(report_key(own) in manifest.trained_pages for own in items.examples)
    if seen:
        logger.warning(
            "%s was trained on the pages of %d of these %s questions, so its score is too high.",
            *(manifest.model_id, seen, items.split),
        )
    return replace(items, trained_on=seen)


def _system(manifest: Manifest, answer: Callable[..., Sequence[Any]]) -> System[Any, Any]:
    return System(manifest.model_id, manifest.system, answer, manifest.profile, manifest.model_hash)


def _predict(
    predictor: Callable[[], QuestionModel], items: PageQuestions, questions: Sequence[Question]
) -> Sequence[PageAnswer]:
    if items.facts == "gold":
        return predictor().predict(questions, gold_facts=[each.gold for each in items.examples])
    return predictor().predict(questions)


def _ask(
    folder: Path, solver: SolverName, questions: Sequence[ReportQuestion]
) -> list["Answer | InputError"]:
    from finreason.ask.reasoner import Reasoner

    if kind_of(read_manifest(folder)) == "filings":
        reasoner = Reasoner.load(solver=solver, filings_model=folder)
    else:
        reasoner = Reasoner.load(folder, solver=solver)
    answers: dict[ReportQuestion, Answer | InputError] = {}
    by_report = sorted(dict.fromkeys(questions), key=lambda each: each.report)  # each is read once
    for each in by_report:
        try:
            answers[each] = reasoner.ask(
                each.report, each.text, decimal=each.decimal, encoding=each.encoding
            )
        except InputError as error:
            answers[each] = error
        show_progress("Asking about whole reports", len(answers), len(by_report))
    return [answers[each] for each in questions]
