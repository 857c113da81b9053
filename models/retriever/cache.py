"""Keeps a trained retriever and its out-of-fold scores, which every variant on that data shares."""

from pathlib import Path

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file, save_file

from finreason.core.errors import CheckpointError
from finreason.core.example import Dataset
from finreason.core.progress import Progress
from finreason.models.checkpoint import Manifest, open_checkpoint, saving_checkpoint
from finreason.models.profiles import BoostingConfig
from finreason.models.retriever.model import Evidence, Retriever, read_pages, train_retriever

_SCORES = "out-of-fold.safetensors"


def cached_retriever(
    folder: Path, dataset: Dataset, config: BoostingConfig, progress: Progress
) -> tuple[Retriever, list[Evidence]]:
    """The retriever in `folder`, trained first if need be, and the training set's evidence."""
    examples = dataset.splits["train"]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        try:
            open_checkpoint(folder)
        except CheckpointError:
            retriever, evidence = train_retriever(examples, config, progress)
            _save(folder, dataset, retriever, evidence)
            return retriever, evidence
        retriever, scores = Retriever.load(folder), load_file(folder / _SCORES)
    readings = read_pages([example.question for example in examples], retriever.lexicon)
    numbers = np.split(scores["numbers"], np.cumsum([len(r.mentions) for r in readings]))
    facts = np.split(scores["facts"], np.cumsum([len(r.facts) for r in readings]))
    return retriever, list(map(Evidence, readings, numbers, facts))


def _save(folder: Path, dataset: Dataset, retriever: Retriever, evidence: list[Evidence]) -> None:
    manifest = Manifest(
        model_id=folder.name,
        system="retriever",
        profile="",
        dataset=dataset.name,
        data_hash=dataset.content_hash,
        seed=0,
    )
    with saving_checkpoint(folder, manifest) as staging:
        retriever.save(staging)
        scores = {
            "numbers": np.concatenate([own.number_scores for own in evidence]),
            "facts": np.concatenate([own.fact_scores for own in evidence]),
        }
        save_file(scores, staging / _SCORES)
