"""Loads a stored model by any of its names."""

from pathlib import Path

from finreason.models.checkpoint import read_manifest
from finreason.models.families import QuestionModel, family_of
from finreason.registry.models import find_model


def load_predictor(model: str | None = None) -> QuestionModel:
    return load_checkpoint(find_model(model, "finqa"))


def load_checkpoint(folder: Path) -> QuestionModel:
    predictor: QuestionModel = family_of(read_manifest(folder).system).load(folder)
    return predictor
