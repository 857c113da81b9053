"""Loads a stored model by any of its names."""

from typing import TYPE_CHECKING

from finreason.registry.models import find_model

if TYPE_CHECKING:
    from finreason.models.predictor import Predictor


def load_predictor(model: str | None = None) -> "Predictor":
    folder = find_model(model, "finqa")
    from finreason.models.predictor import Predictor  # slow, so only once there is a model

    return Predictor.load(folder)
