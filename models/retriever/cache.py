"""Keeps a trained retriever and its out-of-fold scores, which every variant on that data shares."""

import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file, save_file

from finreason.core.errors import CheckpointError
from finreason.models.checkpoint import Manifest, open_checkpoint, saving_checkpoint
from finreason.models.job import Job
from finreason.models.retriever.evidence import Evidence
from finreason.models.retriever.model import Retriever, read_pages
from finreason.models.retriever.training import train_retriever

Trained = tuple[Retriever, list[Evidence]]

_SCORES = "out-of-fold.safetensors"

# Reading the training pages takes most of a minute, so the last result is kept for the next job.
_latest: dict[tuple[Path, str], Trained] = {}


def cached_retriever(job: Job) -> Trained:
    """The job's retriever, trained first if need be, and the training set's evidence."""
    folder = job.retriever_folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        try:
            manifest = open_checkpoint(folder)
        except CheckpointError:
            unfinished = folder.with_suffix(".unfinished")
            trained = train_retriever(job.examples, job.recipe.retriever, unfinished)
            manifest = _save(job, *trained)
            shutil.rmtree(unfinished)
        else:
            trained = _latest.get((folder, manifest.model_hash)) or _load(job)
    _latest.clear()
    _latest[folder, manifest.model_hash] = trained
    return trained


def _load(job: Job) -> Trained:
    folder = job.retriever_folder
    retriever, scores = Retriever.load(folder), load_file(folder / _SCORES)
    readings = read_pages([example.question for example in job.examples], retriever.lexicon)
    numbers = np.split(scores["numbers"], np.cumsum([len(r.mentions) for r in readings]))
    facts = np.split(scores["facts"], np.cumsum([len(r.facts) for r in readings]))
    return retriever, list(map(Evidence, readings, numbers, facts))


def _save(job: Job, retriever: Retriever, evidence: list[Evidence]) -> Manifest:
    manifest = Manifest(
        model_id=job.retriever_folder.name,
        system="retriever",
        profile="",
        dataset=job.dataset.name,
        data_hash=job.dataset.content_hash,
        seed=0,
    )
    with saving_checkpoint(job.retriever_folder, manifest) as staging:
        retriever.save(staging)
        scores = {
            "numbers": np.concatenate([own.number_scores for own in evidence]),
            "facts": np.concatenate([own.fact_scores for own in evidence]),
        }
        save_file(scores, staging / _SCORES)
    return manifest
