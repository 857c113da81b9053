"""What training resumes from: weights, optimiser moments and position, in one safetensors file.

The best weights so far are in it too, so that it is whole by itself wherever it is copied.
"""

import logging
from pathlib import Path

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from finreason.core.context import current_context
from finreason.core.files import atomic_path
from finreason.models.training.config import CurvePoint
from finreason.models.weights import save_tensors

STATE = "state.safetensors"

logger = logging.getLogger(__name__)


class Position(BaseModel):
    """How far training has come."""

    plan: list[list[int]] = []  # this epoch's batches; an objective may draw them from the weights
    losses: list[float] = []  # of this epoch's steps so far
    curve: list[CurvePoint] = []  # a point for each finished epoch
    step: int = 0
    seconds: float = 0.0


class TrainingState:
    def __init__(
        self, folder: Path, model: torch.nn.Module, optimizers: dict[str, torch.optim.Optimizer]
    ) -> None:
        self._folder, self._model, self._optimizers = folder, model, optimizers
        self._best: dict[str, torch.Tensor] = {}

    def save(self, position: Position) -> None:
        groups = {"model": self._trainable(), "best": self._best}
        for prefix, optimizer in self._optimizers.items():
            moments = optimizer.state_dict()["state"]
            groups |= {f"{prefix}{index}": values for index, values in moments.items()}
        tensors = {
            f"{owner}/{name}": value
            for owner, group in groups.items()
            for name, value in group.items()
        }
        with atomic_path(self._folder / STATE) as path:
            save_tensors(tensors, path, {"position": position.model_dump_json()})
        if copy_state := current_context().copy_state:
            copy_state(self._folder / STATE)

    def restore(self) -> Position:
        """Load what was last saved; with nothing saved, training is at its start."""
        path = self._folder / STATE
        if not path.exists():
            return Position()
        groups: dict[str, dict[str, torch.Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                position = Position.model_validate_json(file.metadata()["position"])
            for key, tensor in load_file(path).items():
                owner, name = key.split("/", 1)
                groups.setdefault(owner, {})[name] = tensor
            if position.curve:  # release 1 kept the best weights in a file of their own
                best = groups.pop("best", None) or load_file(self._folder / "best.safetensors")
                self._best = {name: value.clone() for name, value in best.items()}
        except (SafetensorError, FileNotFoundError):
            logger.warning("The state in %s is damaged, so training starts again.", self._folder)
            return Position()
        self._model.load_state_dict(groups.pop("model"), strict=False)
        for prefix, optimizer in self._optimizers.items():
            indexed = ((owner.removeprefix(prefix), owner) for owner in groups if prefix in owner)
            moments = {int(index): groups[owner] for index, owner in indexed if index.isdigit()}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        return position

    def keep_as_best(self) -> None:
        self._best = {name: value.to("cpu", copy=True) for name, value in self._trainable().items()}

    def load_best(self) -> None:
        self._model.load_state_dict(self._best, strict=False)

    def _trainable(self) -> dict[str, torch.Tensor]:
        parameters = self._model.named_parameters()
        return {name: value.detach() for name, value in parameters if value.requires_grad}
