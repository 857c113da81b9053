"""The steps of training a system: retriever, network or ranker, calibration, checkpoint."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from finreason.core.errors import InputError
from finreason.core.example import Example
from finreason.models.calibration import Calibration
from finreason.models.checkpoint import Manifest, open_checkpoint, saving_checkpoint
from finreason.models.drafts import program_of
from finreason.models.job import Job
from finreason.models.predictor import (
    CALIBRATION,
    NETWORK,
    RANKER,
    RETRIEVER,
    Proposer,
    load_proposer,
)
from finreason.models.ranker.model import Ranker
from finreason.models.ranker.objective import RankingObjective
from finreason.models.retriever.cache import cached_retriever
from finreason.models.retriever.evidence import RetrievedExamples
from finreason.models.retriever.model import Retriever
from finreason.models.training.config import CurvePoint, TrainingConfig
from finreason.models.training.devices import resolve_device
from finreason.models.training.loop import Model, Objective
from finreason.models.training.processes import train_in_processes
from finreason.rules.programs.scorer import is_correct
from finreason.rules.programs.solver import official_rows

logger = logging.getLogger(__name__)


class _Part(Protocol):
    def save(self, folder: Path) -> None: ...


@dataclass
class _Fitted:
    parts: dict[str, _Part]
    dev: RetrievedExamples
    curve: list[CurvePoint] = field(default_factory=list)
    metrics: dict[str, float] = field(default_factory=dict)
    encoder_revision: str | None = None


def fit_network(job: Job) -> Manifest:
    return _fit(job, _fit_network)


def fit_ranker(job: Job) -> Manifest:
    return _fit(job, _fit_ranker)


def fit_ensemble(job: Job) -> Manifest:
    return _fit(job, _join)


def _fit(job: Job, fitter: Callable[[Job], _Fitted]) -> Manifest:
    options, dataset, started = job.options, job.dataset, time.monotonic()
    if not (dataset.splits["train"] and dataset.splits["dev"]):
        raise InputError(f"{dataset.name} needs both train and dev questions. Add more of them.")
    resolve_device(options.processes)  # a missing GPU is reported before long work
    if len(job.examples) < len(dataset.splits["train"]):
        logger.info("%s trains on the first %d questions only.", options.profile, len(job.examples))
    fitted = fitter(job)
    manifest = job.new_manifest()
    manifest.metrics, manifest.curve = fitted.metrics, fitted.curve
    manifest.encoder_revision = fitted.encoder_revision
    with saving_checkpoint(job.folder, manifest) as staging:
        for name, part in fitted.parts.items():
            (staging / name).mkdir()
            part.save(staging / name)
        # Through the saved files, so that what is calibrated is what users will load.
        calibration = _calibrate(load_proposer(staging), fitted.dev)
        (staging / CALIBRATION).write_text(calibration.model_dump_json(), encoding="utf-8")
        # A resumed network, or an ensemble's parts, took longer than this call did.
        earlier = manifest.metrics.get("training_seconds", 0)
        manifest.metrics["training_seconds"] = max(earlier, time.monotonic() - started)
    return manifest


def _fit_network(job: Job) -> _Fitted:
    # transformers is slow to import.
    from finreason.models.rmmanr.encoder import fetched_revision
    from finreason.models.rmmanr.objective import ProgramObjective, starting_writer
    from finreason.models.rmmanr.teacher import Teacher

    recipe, seed = job.recipe, job.options.seed
    # The encoder first: if it cannot be had, say so before any long work.
    config = recipe.rmmanr.model_copy(update={"encoder": job.encoder})
    writer = starting_writer(config, job.dataset, seed, job.base and job.base / NETWORK)
    retriever, retrieved, dev = _retrieve(job)
    teacher = None
    if config.additions.ranker_teaches and not job.base:  # a few questions make a poor teacher
        teacher = Teacher.trained(retriever, retrieved, dev, seed, job.state_folder / "teacher")
    objective = ProgramObjective(writer, retrieved, dev, recipe.training.batch_size, seed, teacher)
    trained = _train(job, writer.network, objective, recipe.training)
    base = job.base and open_checkpoint(job.base)
    revision = base.encoder_revision if base else fetched_revision(job.encoder)
    return _Fitted({RETRIEVER: retriever, NETWORK: writer}, dev, *trained, revision)


def _fit_ranker(job: Job) -> _Fitted:
    base = Ranker.load(job.base / RANKER) if job.base else None
    retriever, retrieved, dev = _retrieve(job)
    config, training = job.recipe.ranker, job.recipe.ranker_training
    objective = RankingObjective(
        config, retrieved, dev, training.batch_size, job.options.seed, base
    )
    trained = _train(job, objective.ranker.network, objective, training)
    return _Fitted({RETRIEVER: retriever, RANKER: objective.ranker}, dev, *trained)


def _train(
    job: Job, network: Model, objective: Objective[Model], config: TrainingConfig
) -> tuple[list[CurvePoint], dict[str, float]]:
    curve = train_in_processes(
        network,
        objective,
        config,
        seed=job.options.seed,
        state_folder=job.state_folder,
        activity=f"Training {job.options.variant}",
    )
    parameters = sum(weights.numel() for weights in network.parameters())
    return curve, {"parameters": parameters, "training_seconds": curve[-1].seconds}


def _join(job: Job) -> _Fitted:
    from finreason.models.rmmanr.writer import ProgramWriter

    network, ranker = (part.folder for part in job.parts)
    retriever = Retriever.load(ranker / RETRIEVER)
    parts: dict[str, _Part] = {
        RETRIEVER: retriever,
        NETWORK: ProgramWriter.load(network / NETWORK),
        RANKER: Ranker.load(ranker / RANKER),
    }
    first, second = map(open_checkpoint, (network, ranker))
    metrics = {name: first.metrics[name] + second.metrics[name] for name in first.metrics}
    dev = _with_evidence(retriever, job.dataset.splits["dev"])
    return _Fitted(parts, dev, [], metrics, first.encoder_revision)


def _retrieve(job: Job) -> tuple[Retriever, RetrievedExamples, RetrievedExamples]:
    """Fine-tuning keeps the base's retriever, whose scores the rest of it has learned to read."""
    train, dev = job.examples, job.dataset.splits["dev"]
    if job.base:
        retriever = Retriever.load(job.base / RETRIEVER)
        return retriever, _with_evidence(retriever, train), _with_evidence(retriever, dev)
    retriever, evidence = cached_retriever(job)
    return retriever, list(zip(train, evidence, strict=True)), _with_evidence(retriever, dev)


def _with_evidence(retriever: Retriever, examples: Sequence[Example]) -> RetrievedExamples:
    evidence = retriever.retrieve([example.question for example in examples])
    return list(zip(examples, evidence, strict=True))


def _calibrate(proposer: Proposer, dev: RetrievedExamples) -> Calibration:
    examples, evidence = zip(*dev, strict=True)
    rows = [official_rows(example.question.page.table) for example in examples]
    proposals = proposer.propose(evidence, rows)
    right = list(map(is_correct, (program_of(own.draft) for own in proposals), examples))
    return Calibration.fit([own.belief for own in proposals], right)
