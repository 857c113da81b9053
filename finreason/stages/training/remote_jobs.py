"""The server's side of training through the store: publish a job, and collect its result.

inputs/HASH             datasets, checkpoints and encoders, file by file
jobs/MODEL.json         what to train, and the hashes of all that it needs
states/MODEL            the training state, replaced at each save
results/MODEL/HASH      the files of the finished checkpoint
results/MODEL.json      their list, written last: until then there is no result
"""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel

from finreason.core.context import Device, is_forced
from finreason.core.errors import FinreasonError
from finreason.core.example import Dataset
from finreason.core.settings import models_folder
from finreason.models.checkpoint import Manifest, open_checkpoint
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import PREPARED, dataset_folder, load_dataset
from finreason.rules.arithmetic.records import Record
from finreason.sources.store import Store

logger = logging.getLogger(__name__)

Files = dict[str, str]  # each path's hash


class PublishedDataset(BaseModel):
    name: str
    file: str


class QuestionsWork(BaseModel):
    """The fields of a `Job`."""

    datasets: list[PublishedDataset]
    options: TrainingOptions
    retriever: Files
    encoder: Files
    base: Files
    base_data: list[PublishedDataset]
    base_pages: frozenset[str]


class ArithmeticWork(BaseModel):
    manifest: Manifest
    rules: Sequence[Record]


class RemoteJob(BaseModel):
    work: QuestionsWork | ArithmeticWork
    device: Device
    force: bool


class Result(BaseModel):
    files: Files
    device: str


class RemoteTrainer:
    """`send` has a worker do the job for a model id, and returns when it has."""

    def __init__(self, send: Callable[[str], None], device: Device) -> None:
        self._send, self._device, self._store = send, device, Store()
        self.device_used: str | None = None

    def train_job(self, job: Job) -> Manifest:
        """The retriever is trained here and an ensemble joined here, as neither needs a GPU."""
        if job.parts:
            joined: Manifest = job.family.train(job)
            return joined
        needs_retriever = job.family.has_retriever and not job.base
        if needs_retriever:
            from finreason.models.retriever.cache import cached_retriever

            cached_retriever(job)
        work = QuestionsWork(
            datasets=[*map(self._publish_dataset, job.dataset.parts)],
            options=job.options,
            retriever=self._publish(job.retriever_folder if needs_retriever else None),
            encoder={path.name: self._store.publish(path) for path in job.encoder_files},
            base=self._publish(job.base),
            base_data=[*map(self._publish_dataset, job.base_data.parts if job.base_data else ())],
            base_pages=job.base_pages,
        )
        return self._train(job.model_id, work)

    def train_metarule(self, manifest: Manifest, rules: Sequence[Record]) -> Manifest:
        return self._train(manifest.model_id, ArithmeticWork(manifest=manifest, rules=rules))

    def _publish(self, folder: Path | None) -> Files:
        return self._store.publish_folder(folder) if folder else {}

    def _publish_dataset(self, dataset: Dataset) -> PublishedDataset:
        file = self._store.publish(dataset_folder(dataset.name) / PREPARED)
        if load_dataset(dataset.name).content_hash != dataset.content_hash:
            raise FinreasonError(f"{dataset.name} changed while it was being sent. Run it again.")
        return PublishedDataset(name=dataset.name, file=file)

    def _train(self, model_id: str, work: QuestionsWork | ArithmeticWork) -> Manifest:
        store, folder = self._store, models_folder() / model_id
        if is_forced():
            self._clear(model_id)
        if not store.has(result_key(model_id)):  # a worker may finish while the server is down
            remote_job = RemoteJob(work=work, device=self._device, force=is_forced())
            store.write(job_key(model_id), remote_job.model_dump_json().encode())
            logger.info("The inputs of %s are in the store, for a gpu worker.", model_id)
            self._send(model_id)
        if (listing := store.read(result_key(model_id))) is None:
            raise FinreasonError(f"The worker left no result for {model_id} in {store.url}.")
        result = Result.model_validate_json(listing)
        if not all(store.has(f"{result_prefix(model_id)}/{own}") for own in result.files.values()):
            store.delete(result_key(model_id))
            raise FinreasonError(f"Part of {model_id} is gone from {store.url}. Run it again.")
        store.fetch_folder(result.files, folder, result_prefix(model_id))
        manifest, self.device_used = open_checkpoint(folder), result.device
        self._clear(model_id)
        return manifest

    def _clear(self, model_id: str) -> None:
        for key in (result_key, result_prefix, state_key, job_key):
            self._store.delete(key(model_id))


def job_key(model_id: str) -> str:
    return f"jobs/{model_id}.json"


def state_key(model_id: str) -> str:
    return f"states/{model_id}"


def result_key(model_id: str) -> str:
    return f"results/{model_id}.json"


def result_prefix(model_id: str) -> str:
    return f"results/{model_id}"
