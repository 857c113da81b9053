"""A tiny objective for the loop's tests. As a script: FOLDER STEP_AT_WHICH_TO_BE_KILLED."""

import os
import signal
import sys
from pathlib import Path

import torch

from finreason.core.context import run_context
from finreason.core.progress import no_progress
from finreason.models.training import loop
from finreason.models.training.config import TrainingConfig
from finreason.models.training.processes import train_in_processes


class Line(torch.nn.Module):
    def __init__(self, dropout):
        super().__init__()
        torch.manual_seed(0)
        self.encoder, self.dropout = torch.nn.Linear(3, 1), torch.nn.Dropout(dropout)

    def forward(self, x):
        return (self.encoder(self.dropout(x)) - x.sum(1, keepdim=True)).square().mean()


class Objective:
    points = torch.linspace(-1, 1, 96).sin().reshape(32, 3)

    def plan_epoch(self, model, epoch):
        order = torch.randperm(32, generator=torch.Generator().manual_seed(epoch))
        return order.reshape(8, 4).tolist()

    def collate(self, indices):
        return {"x": self.points[indices]}

    def evaluate(self, model):
        return -model(self.points).item()


class ObjectiveThatKills(Objective):
    def plan_epoch(self, model, epoch):
        if epoch == 1 and torch.distributed.get_rank() == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().plan_epoch(model, epoch)


def run(folder, objective=None, dropout=0.0, progress=no_progress, device="cpu", **settings):
    model = Line(dropout)
    defaults = {"epochs": 3, "batch_size": 4, "learning_rate": 0.05}
    config = TrainingConfig(**defaults | settings)
    objective = objective or Objective()
    with run_context(progress=progress, device=device):
        curve = train_in_processes(
            model, objective, config, seed=0, state_folder=folder, activity=""
        )
    return model.state_dict(), curve


if __name__ == "__main__":
    folder, steps_left = Path(sys.argv[1]), int(sys.argv[2])
    loop.SECONDS_BETWEEN_SAVES = loop.TRAINING_PER_SAVING = 0

    def count_down(*_):
        global steps_left
        steps_left -= 1
        if steps_left == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    run(folder, dropout=0.2, progress=count_down)
