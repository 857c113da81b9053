"""A worker's side of training through the store. It needs no warehouse, and writes none."""

import logging
import shutil
from functools import partial
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError, InputError, UnavailableError
from finreason.core.example import Dataset, mixture
from finreason.core.files import content_hash
from finreason.core.settings import home, models_folder, sweep_home, training_folder
from finreason.models.checkpoint import saved_at
from finreason.models.job import Job
from finreason.models.metarule.storage import save_model
from finreason.models.metarule.training import train_network
from finreason.models.training.devices import resolve_device
from finreason.models.training.state import STATE
from finreason.registry.datasets import read_dataset
from finreason.sources.store import Store
from finreason.stages.training import remote_jobs
from finreason.stages.training.remote_jobs import (
    ArithmeticWork,
    PublishedDataset,
    QuestionsWork,
    RemoteJob,
)

logger = logging.getLogger(__name__)

_SAME_RELEASE = "Install the same release of finreason on the worker as on the server."


def run_remote_job(model_id: str) -> None:
    store, folder = Store(), models_folder() / model_id
    sweep_home()
    # Not the lock that the server holds meanwhile, since the two may have one home.
    with FileLock(training_folder() / f"{model_id}.worker.lock"):
        if store.has(remote_jobs.result_key(model_id)):
            logger.info("%s is in the store already.", model_id)
            return
        remote_job = _read_job(store, model_id)
        with run_context(device=remote_job.device, copy_state=partial(_copy_state, model_id)):
            device = resolve_device()
            if remote_job.force or not saved_at(folder):  # or only handing it back had failed
                _train(store, model_id, remote_job)
        files = store.publish_folder(folder, remote_jobs.result_prefix(model_id))
        result = remote_jobs.Result(files=files, device=device)
        store.write(remote_jobs.result_key(model_id), result.model_dump_json().encode())
    logger.info("Handed %s back through the store.", model_id)


def _read_job(store: Store, model_id: str) -> RemoteJob:
    if (text := store.read(remote_jobs.job_key(model_id))) is None:
        raise InputError(
            f"{store.url} has no job for {model_id}. Start `train` or `train-metarule` instead, "
            "with the same FINREASON_STORE on the server and the worker."
        )
    try:
        return RemoteJob.model_validate_json(text)
    except ValidationError as error:
        raise FinreasonError(f"The job for {model_id} is unreadable. {_SAME_RELEASE}") from error


def _train(store: Store, model_id: str, remote_job: RemoteJob) -> None:
    state_folder, work = training_folder() / model_id, remote_job.work
    if store.has(remote_jobs.state_key(model_id)):
        logger.info("Resuming %s from the state in the store.", model_id)
        store.download(remote_jobs.state_key(model_id), state_folder / STATE)
    elif remote_job.force:
        shutil.rmtree(state_folder, ignore_errors=True)
    if isinstance(work, ArithmeticWork):
        model = train_network(work.manifest, work.rules, state_folder)
        save_model(models_folder() / model_id, model)
    else:
        job = _fetch_job(store, work)
        if job.model_id != model_id:
            raise FinreasonError(f"This worker has another recipe for {model_id}. {_SAME_RELEASE}")
        job.family.train(job)
    shutil.rmtree(state_folder, ignore_errors=True)


def _fetch_job(store: Store, work: QuestionsWork) -> Job:
    job = Job(
        mixture([_fetch_dataset(store, own) for own in work.datasets]),
        work.options,
        _fetch_folder(store, work.base),
        mixture([_fetch_dataset(store, own) for own in work.base_data]) if work.base_data else None,
        work.base_pages,
        encoder_copy=_fetch_folder(store, work.encoder),
    )
    with FileLock(job.retriever_folder.with_suffix(".lock")):
        store.fetch_folder(work.retriever, job.retriever_folder)
    return job


def _fetch_dataset(store: Store, published: PublishedDataset) -> Dataset:
    path = home() / "fetched" / f"{content_hash(published.file)[:16]}.json"
    store.fetch(published.file, path)
    dataset = read_dataset(published.name, path)
    assert isinstance(dataset, Dataset)
    return dataset


def _fetch_folder(store: Store, files: remote_jobs.Files) -> Path | None:
    if not files:
        return None
    folder = home() / "fetched" / content_hash(files)[:16]
    with FileLock(folder.with_suffix(".lock")):
        store.fetch_folder(files, folder)
    return folder


def _copy_state(model_id: str, path: Path) -> None:
    try:
        Store().upload(path, remote_jobs.state_key(model_id))
    except UnavailableError as error:
        logger.warning("Training goes on, and the next save will try the store again. %s", error)
