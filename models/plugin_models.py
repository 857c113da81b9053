"""Trains and loads the models of a family that an installed package adds."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from finreason.core.context import show_progress
from finreason.core.example import Gold, Question
from finreason.models.checkpoint import Manifest, open_checkpoint, saving_checkpoint
from finreason.models.job import Job
from finreason.models.plugins import Answerer, ModelFamily
from finreason.rules.programs.language import ProgramError, parse_program
from finreason.rules.programs.prediction import Prediction


def train(family: ModelFamily, job: Job) -> Manifest:
    manifest, started = job.new_manifest(), time.monotonic()
    with saving_checkpoint(job.folder, manifest) as staging:
        if family.train:
            family.train(job.examples, staging, job.options.seed)
        manifest.metrics["training_seconds"] = time.monotonic() - started
    return manifest


def load(family: ModelFamily, folder: Path) -> "_AddedModel":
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
