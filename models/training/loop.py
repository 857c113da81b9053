"""The training loop: one process or several, resumable at any step.

Each step seeds its own randomness, so a resumed run needs no generator state to end with the
weights of an uninterrupted one.
"""

import math
import time
from pathlib import Path
from statistics import fmean
from typing import Protocol, TypeVar

import torch
from torch import Tensor, nn

from finreason.core.context import show_progress
from finreason.core.errors import FinreasonError
from finreason.models.training.config import CurvePoint, TrainingConfig
from finreason.models.training.devices import resolve_device
from finreason.models.training.state import TrainingState
from finreason.models.training.step import TrainingStep

SECONDS_BETWEEN_SAVES = 60.0
TRAINING_PER_SAVING = 15  # after a save of one second, this many are spent on training

_STEPS_BETWEEN_READS = 16  # of the loss, since each makes Python wait for the GPU

Model = TypeVar("Model", bound=nn.Module)
Model_contra = TypeVar("Model_contra", bound=nn.Module, contravariant=True)


class Objective(Protocol[Model_contra]):
    """What is learned. `model(**objective.collate(indices))` must return the loss."""

    def plan_epoch(self, model: Model_contra, epoch: int) -> list[list[int]]:
        """The examples of each batch. The same weights and epoch must give the same plan."""

    def collate(self, indices: list[int]) -> dict[str, Tensor]: ...

    def evaluate(self, model: Model_contra) -> float:
        """The dev score; higher is better."""


def train(
    model: Model,
    objective: Objective[Model],
    config: TrainingConfig,
    *,
    seed: int,
    state_folder: Path,
    activity: str,
) -> list[CurvePoint]:
    """Train, resuming from `state_folder`. Leaves the best weights on dev in `model`, in eval mode.

    The caller deletes `state_folder` once the finished model is safe.
    """
    try:
        return _Trainer(model, objective, config, seed, state_folder).run(activity)
    except (torch.OutOfMemoryError, MemoryError, RuntimeError) as error:
        # On the CPU and on MPS, torch reports it as a plain RuntimeError.
        if not isinstance(error, MemoryError) and not any(
            words in str(error) for words in ("out of memory", "can't allocate memory")
        ):
            raise
        raise FinreasonError(
            f"Training ran out of memory with batches of {config.batch_size}. "
            "Lower --batch-size and raise --accumulation, or use a smaller profile or encoder."
        ) from error


class _Trainer:
    def __init__(
        self,
        model: Model,
        objective: Objective[Model],
        config: TrainingConfig,
        seed: int,
        folder: Path,
    ) -> None:
        self.model: nn.Module = model
        self.plan_epoch = lambda epoch: objective.plan_epoch(model, epoch)
        self.evaluate = lambda: objective.evaluate(model)
        self.collate, self.config, self.seed = objective.collate, config, seed
        self.rank, self.processes = 0, 1
        if torch.distributed.is_initialized():
            self.rank = torch.distributed.get_rank()
            self.processes = torch.distributed.get_world_size()
        self.step = TrainingStep(model, config, torch.device(resolve_device()))
        self.state = TrainingState(folder, model, self.step.optimizers)
        self.position = self.state.restore()
        self.unread_losses: list[Tensor] = []
        self.saved_at, self.save_seconds = time.monotonic(), 0.0
        self.started_at = self.saved_at - self.position.seconds

    def run(self, activity: str) -> list[CurvePoint]:
        position, config = self.position, self.config
        torch.set_flush_denormal(True)  # denormal floats slow a CPU many times over
        try:
            while not self._finished():
                self._train_epoch(len(position.curve), activity)
                self._end_epoch()
            if self.processes > 1 and self.rank == 0:  # how the result reaches their parent
                self.state.save(position)
        finally:
            torch.set_flush_denormal(False)
        total = max(config.epochs, len(position.curve)) * 1000
        show_progress(activity, total, total)
        self.state.load_best()
        self.model.eval().zero_grad()
        return position.curve

    def _finished(self) -> bool:
        curve, goal = self.position.curve, self.config.stop_at
        reached = goal is not None and bool(curve) and curve[-1].dev_score >= goal
        return reached or len(curve) >= self.config.epochs + self.config.spare_epochs

    def _train_epoch(self, epoch: int, activity: str) -> None:
        position = self.position
        if not position.plan:
            self.model.eval()
            with torch.no_grad():
                position.plan = self.plan_epoch(epoch)
        self.model.train()
        plan, stride = position.plan, self.config.accumulation * self.processes
        steps = math.ceil(len(plan) / stride)
        for step in range(len(position.losses), steps):
            # Wrapping round fills the last step, for every process and every accumulated batch.
            mine = range(step * stride, (step + 1) * stride)[self.rank :: self.processes]
            epochs_done = epoch + (step + 0.5) / steps
            torch.manual_seed(hash((self.seed, position.step, self.rank)))
            batches = [self.collate(plan[index % len(plan)]) for index in mine]
            self.unread_losses.append(self.step(batches, self.config.rate_factor(epochs_done)))
            position.step += 1
            if len(self.unread_losses) >= _STEPS_BETWEEN_READS:
                self._read_losses()
            self._save_if_due(SECONDS_BETWEEN_SAVES)
            show_progress(
                activity, int(epochs_done * 1000), max(self.config.epochs, epoch + 1) * 1000
            )

    def _read_losses(self) -> None:
        first = self.position.step - len(self.unread_losses)
        for step, unread in enumerate(self.unread_losses, first):
            loss, gradient_norm = unread.tolist()
            for name, value in (("loss", loss), ("gradient", gradient_norm)):
                if not math.isfinite(value):
                    raise FinreasonError(
                        f"The {name} became {value} at step {step}. "
                        f"Lower --learning-rate from {self.config.learning_rate}. "
                        "On a GPU, also check the machine with `finreason doctor --train`."
                    )
            self.position.losses.append(loss)
        self.unread_losses = []

    def _end_epoch(self) -> None:
        position = self.position
        self._read_losses()
        self.model.eval()
        with torch.no_grad():
            score = self.evaluate()
        # A tie goes to the later epoch, which has the lower loss.
        if all(score >= point.dev_score for point in position.curve):
            self.state.keep_as_best()
        seconds = time.monotonic() - self.started_at
        epoch = len(position.curve) + 1
        position.curve.append(
            CurvePoint(epoch, position.step, fmean(position.losses), score, seconds)
        )
        position.plan, position.losses = [], []
        self._save_if_due(0)

    def _save_if_due(self, least_seconds: float) -> None:
        pause = max(least_seconds, self.save_seconds * TRAINING_PER_SAVING)
        if self.rank == 0 and time.monotonic() - self.saved_at >= pause:
            self._read_losses()
            started = time.monotonic()
            self.position.seconds = started - self.started_at
            self.state.save(self.position)
            self.saved_at = time.monotonic()
            self.save_seconds = self.saved_at - started
