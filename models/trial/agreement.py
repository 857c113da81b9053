"""Trains every family for a few steps on the CPU and on the device, and compares the two."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from finreason.core.context import Device, run_context
from finreason.core.errors import UnavailableError
from finreason.core.settings import models_folder, training_folder, using_home
from finreason.models.checkpoint import Manifest, read_manifest
from finreason.models.families import FAMILIES
from finreason.models.job import Job
from finreason.models.metarule.config import UNCERTIFIED, metarule_recipe
from finreason.models.metarule.storage import load_model, rewriter, save_model
from finreason.models.metarule.training import train_network
from finreason.models.predictor import Predictor
from finreason.models.profiles import Recipe, TrainingOptions, gpu, quick, resolve_recipe
from finreason.models.rmmanr.encoder import new_encoder, save_random_encoder
from finreason.rules.arithmetic.records import rule_records
from finreason.rules.questions.sample import sample_dataset

_LOSS_TOLERANCE = 0.03  # bf16 keeps about three digits, and each step builds on the last
_LEAST_SAME_ANSWERS = 0.9  # a model this young has near ties, which rounding may break

logger = logging.getLogger(__name__)


class Agreement(NamedTuple):
    family: str
    steps: int
    cpu_loss: float | None  # None for a family that only joins others
    device_loss: float | None
    same_answers: int
    answers: int

    @property
    def holds(self) -> bool:
        expected, found = self.cpu_loss or 0, self.device_loss or 0
        is_close = abs(found - expected) <= _LOSS_TOLERANCE * abs(expected)
        return is_close and self.same_answers >= _LEAST_SAME_ANSWERS * self.answers


class Trial(NamedTuple):
    train: Callable[[], Path]
    answer: Callable[[Path, Device], Sequence[object]]


class _TaughtJob(Job):
    """A small network on a loaded encoder, trained in the way of `gpu`'s."""

    @cached_property
    def recipe(self) -> Recipe:
        small, large = resolve_recipe(self.options), gpu()
        teaching = {"additions": large.rmmanr.additions, "exercises": 1}
        changes = {
            "rmmanr": small.rmmanr.model_copy(update=teaching),
            "training": small.training.model_copy(
                update={"muon": large.training.muon, "bf16": large.training.bf16}
            ),
        }
        return small.model_copy(update=changes)


def compare_with_cpu(device: Device) -> Iterator[Agreement]:
    """Both start from the same weights. Both then answer with what the device trained."""
    with TemporaryDirectory() as folder:
        for family, trial in trials(_real_encoder(Path(folder, "encoder"))).items():
            checkpoints, answers = {}, {}
            places: set[Device] = {"cpu", device}
            for place in places:
                with using_home(Path(folder, place)), run_context(device=place), _WithoutDropout():
                    checkpoints[place] = trial.train()
            for place in places:
                with run_context(device=place):
                    answers[place] = trial.answer(checkpoints[device], place)
            expected, found = (read_manifest(checkpoints[p]).curve[-1:] for p in ("cpu", device))
            yield Agreement(
                family,
                found[0].step if found else 0,
                expected[0].loss if expected else None,
                found[0].loss if found else None,
                sum(a == b for a, b in zip(answers["cpu"], answers[device], strict=True)),
                len(answers["cpu"]),
            )


def _real_encoder(spare_folder: Path) -> str:
    config = quick().rmmanr
    try:
        new_encoder(config, [])
    except UnavailableError:
        logger.warning("%s cannot be had, so a tiny encoder is loaded instead.", config.encoder)
        save_random_encoder(["what was the change in revenue ?"], spare_folder)
        return str(spare_folder)
    return config.encoder


def trials(encoder: str) -> dict[str, Trial]:
    dataset = sample_dataset(0, {"train": 64, "dev": 20, "test": 0})
    questions = [example.question for example in dataset.splits["dev"]]

    def train(variant: str, kind: type[Job] = Job, **options: Any) -> Path:
        options |= {"variant": variant, "profile": "smoke", "epochs": 2, "batch_size": 16}
        job = kind(dataset, TrainingOptions(**options))
        job.run()
        return job.folder

    def answer(checkpoint: Path, device: Device) -> list[object]:
        return [own.program for own in Predictor.load(checkpoint).predict(questions)]

    variants = [family.variants[0] for family in FAMILIES if family.kind == "finqa"]
    questioned = {variant: Trial(partial(train, variant), answer) for variant in variants}
    questioned["taught rmmanr"] = Trial(
        partial(train, "rmmanr", _TaughtJob, encoder=encoder, encoder_learning_rate=2e-5), answer
    )
    return questioned | {"metarule": Trial(_train_metarule, _rewrite_windows)}


def _train_metarule() -> Path:
    manifest = Manifest(
        model_id="trial",
        system=UNCERTIFIED,
        profile="smoke",
        dataset="rule_records",
        data_hash="",
        seed=0,
        config=metarule_recipe("smoke").model_dump(mode="json"),
    )
    save_model(
        models_folder() / "trial",
        train_network(manifest, rule_records(), training_folder() / "trial"),
    )
    return models_folder() / "trial"


def _rewrite_windows(checkpoint: Path, device: Device) -> list[str]:
    windows = [record.window for record in rule_records()[::10]]
    return list(rewriter(load_model(checkpoint).network.to(device))(windows))


class _WithoutDropout(TorchFunctionMode):
    """Each device has its own random numbers, so with dropout no two would agree."""

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in (functional.dropout, torch.dropout):
            return args[0]
        return func(*args, **(kwargs | {"dropout_p": 0.0} if "dropout_p" in kwargs else kwargs))
