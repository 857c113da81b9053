"""Times a profile's training step on given questions, beside that of its bare encoder.

Speed and memory depend on an encoder's shape alone, so its weights are random and not downloaded.
"""

import gc
import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
import torch
from torch import Tensor, nn
from transformers import AutoModel

from finreason.core.errors import FinreasonError
from finreason.core.example import Dataset, Example
from finreason.models.profiles import ProfileName, Recipe, TrainingOptions, resolve_recipe
from finreason.models.retriever.model import Retriever
from finreason.models.rmmanr.encoder import encoder_shape
from finreason.models.rmmanr.objective import ProgramObjective, starting_writer
from finreason.models.rmmanr.writer import ProgramWriter
from finreason.models.training.cuda_graphs import Batch
from finreason.models.training.step import TrainingStep

_SHIPPED_RETRIEVER = Path(__file__).parents[1] / "shipped" / "retriever"
_WARM_UP_PASSES = 2  # one makes the libraries' plans, and the next captures the graphs


class Speed(NamedTuple):
    profile: str
    tokens_a_second: float
    step_seconds: float
    bare_step_seconds: float  # of the encoder alone, as a plain PyTorch loop trains it
    peak_bytes: int
    training_seconds: float  # expected, for all of the profile's steps


def time_profile(
    profile: ProfileName, examples: Sequence[Example], device: torch.device, train_size: int
) -> Speed:
    recipe = resolve_recipe(TrainingOptions(profile=profile))
    training = recipe.training
    writer = _random_writer(recipe, examples)
    evidence = Retriever.load(_SHIPPED_RETRIEVER).retrieve([own.question for own in examples])
    retrieved = list(zip(examples, evidence, strict=True))
    objective = ProgramObjective(writer, retrieved, [], training.batch_size, 0)
    plan = objective.plan_epoch(writer.network, 0)[: 40 if device.type == "cuda" else 8]
    token_ids = [objective.collate(indices)["token_ids"] for indices in plan]

    def time_steps(model: nn.Module, batches: Sequence[Callable[[], Batch]]) -> float:
        step = TrainingStep(model, training, device)
        model.train()  # once it is on the device, as in training
        for _ in range(_WARM_UP_PASSES + 1):
            started = time.perf_counter()
            results = torch.stack([step([batch()], 0.01) for batch in batches]).cpu()  # waits
            if not results.isfinite().all():
                raise FinreasonError(
                    f"A loss or gradient of the {profile} profile is not finite on this {device}. "
                    "Try another driver or build of torch."
                )
        return (time.perf_counter() - started) / len(batches)

    _forget_memory(device)
    seconds = time_steps(writer.network, [partial(objective.collate, own) for own in plan])
    peak = _peak_memory(device)
    writer.network.zero_grad()
    _forget_memory(device)
    epoch_size = train_size * (2 if recipe.rmmanr.exercises else 1)
    bare = _BareEncoder(writer.network.encoder)
    return Speed(
        profile,
        sum(int((ids >= 0).sum()) for ids in token_ids) / len(plan) / seconds,
        seconds,
        time_steps(bare, [partial(dict, token_ids=ids) for ids in token_ids]),
        peak,
        seconds * math.ceil(epoch_size / training.batch_size) * training.epochs,
    )


class _BareEncoder(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, token_ids: Tensor) -> Tensor:
        hidden: Tensor = self.encoder(token_ids.clamp(min=0), attention_mask=token_ids >= 0)[0]
        return hidden.float().square().mean()


def _random_writer(recipe: Recipe, examples: Sequence[Example]) -> ProgramWriter:
    shape, tokenizer = encoder_shape(recipe.rmmanr)
    with TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        AutoModel.from_config(shape).half().save_pretrained(folder)
        config = recipe.rmmanr.model_copy(update={"encoder": folder})
        return starting_writer(config, Dataset("trial", "", {"train": tuple(examples)}), 0, None)


def _forget_memory(device: torch.device) -> None:
    gc.collect()
    if device.type == "cuda":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()


def _peak_memory(device: torch.device) -> int:
    is_gpu = device.type == "cuda"
    return torch.cuda.max_memory_reserved() if is_gpu else psutil.Process().memory_info().rss
