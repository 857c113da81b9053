"""What training resumes from: weights, optimiser moments and position, in one safetensors file."""

import logging
from pathlib import Path

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from finreason.core.files import atomic_path
from finreason.models.training.config import CurvePoint

_STATE, _BEST = "state.safetensors", "best.safetensors"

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
        self, folder: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer
    ) -> None:
        self._folder, self._model, self._optimizer = folder, model, optimizer

    def save(self, position: Position) -> None:
        tensors = {f"model/{name}": value for name, value in self._trainable().items()}
        for index, moments in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in moments.items()}
        self._write(_STATE, tensors, {"position": position.model_dump_json()})

    def restore(self) -> Position:
        """Load what was last saved; with nothing saved, training is at its start."""
        path = self._folder / _STATE
        if not path.exists():
            return Position()
        try:
            with safe_open(path, "pt") as file:
                position = Position.model_validate_json(file.metadata()["position"])
            tensors = load_file(path)
            if position.curve:
                load_file(
                    self._folder / _BEST
                )  # or its damage would show only after the last epoch
        except (SafetensorError, FileNotFoundError):
            logger.warning("The state in %s is damaged, so training starts again.", self._folder)
            return Position()
        groups: dict[str, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            owner, name = key.split("/", 1)
            groups.setdefault(owner, {})[name] = tensor
        self._model.load_state_dict(groups.pop("model"), strict=False)
        moments = {int(index): values for index, values in groups.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        return position

    def keep_as_best(self) -> None:
        self._write(_BEST, self._trainable(), {})

    def load_best(self) -> None:
        self._model.load_state_dict(load_file(self._folder / _BEST), strict=False)

    def _trainable(self) -> dict[str, torch.Tensor]:
        parameters = self._model.named_parameters()
        return {name: value.detach() for name, value in parameters if value.requires_grad}

    def _write(self, name: str, tensors: dict[str, torch.Tensor], notes: dict[str, str]) -> None:
        with atomic_path(self._folder / name) as path:
            save_file(
                {key: value.cpu().contiguous() for key, value in tensors.items()}, path, notes
            )
