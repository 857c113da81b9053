"""Model families that installed packages add, through the entry points `finreason.families`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING

from finreason.core.context import show_progress
from finreason.core.errors import FinreasonError
from finreason.core.example import Example, Gold, Question
from finreason.models.checkpoint import Manifest, open_checkpoint, saving_checkpoint
from finreason.models.families import ENTRY_POINTS, Family
from finreason.rules.programs.language import ProgramError, parse_program
from finreason.rules.programs.prediction import Prediction

if TYPE_CHECKING:
    from finreason.models.job import Job

Answerer = Callable[[Question], tuple[str, float]]


@dataclass(frozen=True, kw_only=True)
class ModelFamily:
    """A team's own kind of model. Its entry point's name is what `finreason train` takes.

    `train(examples, folder, seed)` writes the model's files; leave it out if there is nothing to
    learn. `load(folder)` gives a function from a question to a program and a confidence.
    Raise `version` when either changes, so that older models and results are not reused.
    """

    load: Callable[[Path], Answerer]
    train: Callable[[Sequence[Example], Path, int], None] | None = None
    version: int = 1


def installed_family(name: str) -> Family | None:
    for entry_point in entry_points(group=ENTRY_POINTS, name=name):
        try:
            added = entry_point.load()
        except (ImportError, AttributeError) as error:
            raise FinreasonError(
                f"The family {name} cannot be loaded from {entry_point.value}: {error}. "
                "Reinstall its package."
            ) from error
        if not isinstance(added, ModelFamily):
            raise FinreasonError(f"{entry_point.value} must be a finreason.ModelFamily.")
        return Family(
            variants=(name,),
            train=partial(_train, added),
            load=partial(_load, added),
            recipe=("max_questions",),
            version=added.version,
        )
    return None


def _train(family: ModelFamily, job: "Job") -> Manifest:
    manifest, started = job.new_manifest(), time.monotonic()
    with saving_checkpoint(job.folder, manifest) as staging:
        if family.train:
            family.train(job.examples, staging, job.options.seed)
        manifest.metrics["training_seconds"] = time.monotonic() - started
    return manifest


def _load(family: ModelFamily, folder: Path) -> "_AddedModel":
    return _AddedModel(open_checkpoint(folder), family.load(folder))


@dataclass(frozen=True)
class _AddedModel:
    manifest: Manifest
    answer: Answerer

    def predict(
        self,
        questions: Sequence[Question],
        rows: object = None,
        gold_facts: Sequence[Gold] | None = None,
    ) -> list[Prediction]:
        predictions = []
        for question in questions:
            text, confidence = self.answer(question)
            try:
                predictions.append(Prediction(parse_program(text), confidence))
            except ProgramError:
                predictions.append(Prediction((), 0.0))
            show_progress(
                f"Answering with {self.manifest.system}", len(predictions), len(questions)
            )
        return predictions
