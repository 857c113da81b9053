"""Trains a FinQA system, and records trained models in the warehouse."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from finreason.core.context import is_forced
from finreason.core.example import Dataset, mixture, names_in
from finreason.core.files import content_hash
from finreason.models.added_settings import recipe_identity
from finreason.models.checkpoint import Manifest, read_manifest, saved_at
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import load_dataset, prepared_names
from finreason.registry.models import find_model
from finreason.registry.trained_pages import learned_from, trained_pages
from finreason.stages.training.remote_jobs import RemoteTrainer
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)


def job_for(dataset: Dataset, options: TrainingOptions) -> Job:
    if not options.start_from:
        return Job(dataset, options)
    folder = find_model(options.start_from, "finqa")
    base = read_manifest(folder)
    others = set(prepared_names()).difference(names_in(dataset.name))
    parts = [load_dataset(name) for name in learned_from(base) if name in others]
    data = mixture(parts) if parts else None
    return Job(dataset, options, folder, data, frozenset(trained_pages(base)))


def train_model(
    run: Run, dataset: Dataset, options: TrainingOptions, remote: RemoteTrainer | None = None
) -> str:
    """The id of the model that these options give: reused, resumed or trained from nothing."""
    job = replace(job_for(dataset, options), trainer=remote.train_job if remote else None)
    before = saved_at(job.folder)
    manifest = job.run()
    if manifest.created_at.timestamp() == before:
        logger.info("Reusing %s: its data and recipe are unchanged.", job.model_id)
    elif remote:
        run.describe(device=remote.device_used)
    else:
        from finreason.models.training.devices import resolve_device

        run.describe(device=resolve_device())
    for model in (*(read_manifest(part.folder) for part in job.parts), manifest):
        record_model(run, model, options.tag)
    run.describe(
        config=manifest.config,
        seed=options.seed,
        dataset=dataset.name,
        data_hash=dataset.content_hash,
        data_is_official=dataset.is_official,
        model_id=manifest.model_id,
        model_hash=manifest.model_hash,
    )
    return manifest.model_id


def train_shared_retriever(run: Run, dataset: Dataset, plan: Sequence[TrainingOptions]) -> None:
    """The retriever that all the models of the plan will use, if any of them is still to train."""
    jobs = [Job(dataset, options) for options in plan]
    folder = jobs[0].retriever_folder
    run.describe(dataset=dataset.name, data_hash=dataset.content_hash)
    if is_forced():
        jobs[0].forget_retriever()
    elif saved_at(folder) or all(saved_at(job.folder) for job in jobs):
        logger.info("Reusing the retriever.")
        return
    from finreason.models.retriever.cache import cached_retriever

    cached_retriever(jobs[0])


def record_model(run: Run, manifest: Manifest, tag: str = "") -> None:
    """Once for each model and tag: also for a reused one, if the run that trained it died first."""
    key = [manifest.model_id, manifest.model_hash]
    stored = fetch("select tag from models where model_id = ? and model_hash = ?", key)
    if stored and tag in ("", stored[0]["tag"]):
        return
    row = manifest.model_dump(
        include={"model_id", "system", "profile", "dataset", "seed", "data_hash", "base_model"}
    )
    row |= {"model_hash": manifest.model_hash, **_network_settings(manifest)}
    row["training_seconds"] = manifest.metrics.get("training_seconds")
    row["parameters"] = int(manifest.metrics.get("parameters", 0)) or None
    schedule = manifest.config.get("training") or manifest.config.get("ranker_training", {})
    row |= {name: schedule.get(name) for name in ("learning_rate", "epochs")} | {"tag": tag or None}
    run.add("models", [row])
    points = [] if stored else manifest.curve
    run.add("training_curves", [{"model_id": manifest.model_id, **p._asdict()} for p in points])


def _network_settings(manifest: Manifest) -> dict[str, Any]:
    network = manifest.config.get("rmmanr")
    if network is None:
        return {}
    has_both_modules = network["heads"] and network["recall"]
    return {
        "encoder": network["encoder"],
        "heads": network["heads"] or None,
        "recall": network["recall"] or "none",
        "selector_threshold": network["selector_threshold"] if has_both_modules else None,
        "additions": any(network["additions"].values()),
        "recipe_hash": _recipe_hash(recipe_identity(manifest.config)),
    }


def _recipe_hash(config: dict[str, Any]) -> str:
    """Alike for the cells of one ablation, and for no model that was trained in another way."""
    ablated = dict.fromkeys(("heads", "recall", "selector_threshold", "additions"))
    common = {"rmmanr": config["rmmanr"] | ablated, "options": config["options"]["start_from"]}
    return content_hash(config | common)[:10]
