"""The training loop, on Accelerate: one process or several, resumable at any step.

Each step seeds its own randomness, so a resumed run needs no generator state to end with the
weights of an uninterrupted one.
"""

import math
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from typing import Protocol, TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from torch import Tensor, nn

from finreason.core.context import report_progress
from finreason.core.errors import FinreasonError
from finreason.models.training.config import CurvePoint, TrainingConfig
from finreason.models.training.devices import resolve_device
from finreason.models.training.state import TrainingState

SECONDS_BETWEEN_SAVES = 60.0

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
        device = resolve_device()
        self.use_bf16 = config.bf16 and device == "cuda" and torch.cuda.is_bf16_supported()
        # Or it keeps the device of this process's last training.
        AcceleratorState._reset_state(reset_partial_state=True)
        self.accelerator = Accelerator(
            cpu=device == "cpu",
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        self.parallel_model = self.accelerator.prepare_model(model)
        self.optimizer = _optimizer(model, config)
        self.state = TrainingState(folder, model, self.optimizer)
        self.position = self.state.restore()
        self.saved_at = time.monotonic()
        self.started_at = self.saved_at - self.position.seconds

    def run(self, activity: str) -> list[CurvePoint]:
        position, config = self.position, self.config
        torch.set_flush_denormal(True)  # denormal floats slow a CPU many times over
        try:
            while not self._finished():
                self._train_epoch(len(position.curve), activity)
                self._end_epoch()
        finally:
            torch.set_flush_denormal(False)
        total = max(config.epochs, len(position.curve)) * 1000
        report_progress(activity, total, total)
        self.accelerator.wait_for_everyone()
        self.state.load_best()
        self.model.eval()
        return position.curve

    def _finished(self) -> bool:
        curve, goal = self.position.curve, self.config.stop_at
        reached = goal is not None and bool(curve) and curve[-1].dev_score >= goal
        return reached or len(curve) >= self.config.epochs + self.config.spare_epochs

    def _train_epoch(self, epoch: int, activity: str) -> None:
        position, processes = self.position, self.accelerator.num_processes
        if not position.plan:
            self.model.eval()
            with torch.no_grad():
                position.plan = self.plan_epoch(epoch)
        self.model.train()
        plan, stride = position.plan, self.config.accumulation * processes
        steps = math.ceil(len(plan) / stride)
        for step in range(len(position.losses), steps):
            # Wrapping round fills the last step, for every process and every accumulated batch.
            mine = range(step * stride, (step + 1) * stride)[
                self.accelerator.process_index :: processes
            ]
            epochs_done = epoch + (step + 0.5) / steps
            loss = self._step([plan[index % len(plan)] for index in mine], epochs_done)
            position.losses.append(loss)
            position.step += 1
            if time.monotonic() - self.saved_at >= SECONDS_BETWEEN_SAVES:
                self._save()
            report_progress(
                activity, int(epochs_done * 1000), max(self.config.epochs, epoch + 1) * 1000
            )

    def _step(self, batches: list[list[int]], epochs_done: float) -> float:
        accelerator, device = self.accelerator, self.accelerator.device
        torch.manual_seed(hash((self.seed, self.position.step, accelerator.process_index)))
        total = torch.zeros((), device=device)
        for count, indices in enumerate(batches, 1):
            batch = {name: value.to(device) for name, value in self.collate(indices).items()}
            is_last = count == len(batches)
            with nullcontext() if is_last else accelerator.no_sync(self.parallel_model):
                with torch.autocast("cuda", torch.bfloat16) if self.use_bf16 else nullcontext():
                    loss = self.parallel_model(**batch) / len(batches)
                accelerator.backward(loss)
            total += loss.detach()
        mean_loss = accelerator.reduce(total, "mean").item()
        if not math.isfinite(mean_loss):
            raise FinreasonError(
                f"The loss became {mean_loss} at step {self.position.step}. "
                f"Lower --learning-rate from {self.config.learning_rate}."
            )
        nn.utils.clip_grad_norm_(
            self.model.parameters(), self.config.max_gradient_norm, foreach=device.type != "mps"
        )
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_rate"] * self.config.rate_factor(epochs_done)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(mean_loss)

    def _end_epoch(self) -> None:
        position = self.position
        self._save()  # with a large encoder, the pass over dev takes minutes
        self.model.eval()
        with torch.no_grad():
            score = self.evaluate()
        # A tie goes to the later epoch, which has the lower loss.
        is_best = all(score >= point.dev_score for point in position.curve)
        if is_best and self.accelerator.is_main_process:
            self.state.keep_as_best()
        seconds = time.monotonic() - self.started_at
        epoch = len(position.curve) + 1
        position.curve.append(
            CurvePoint(epoch, position.step, fmean(position.losses), score, seconds)
        )
        position.plan, position.losses = [], []
        self._save()

    def _save(self) -> None:
        self.saved_at = time.monotonic()
        self.position.seconds = self.saved_at - self.started_at
        if self.accelerator.is_main_process:
            self.state.save(self.position)


def _optimizer(model: nn.Module, config: TrainingConfig) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            own_rate = config.encoder_learning_rate if name.startswith("encoder.") else None
            decay = config.weight_decay if parameter.dim() > 1 else 0.0  # not biases or norms
            groups.setdefault((own_rate or config.learning_rate, decay), []).append(parameter)
    settings = [
        {"params": parameters, "lr": rate, "peak_rate": rate, "weight_decay": decay}
        for (rate, decay), parameters in groups.items()
    ]
    return torch.optim.Adam(
        settings, betas=config.betas, decoupled_weight_decay=config.decoupled_decay, fused=True
    )
