"""Training on a worker that shares no disk: this run queues it, and waits on the `cpu` pool."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from prefect import get_client

from finreason.core.context import Device, current_context, run_context, show_progress
from finreason.core.errors import FinreasonError
from finreason.core.settings import store_setting
from finreason.stages.training.remote_jobs import RemoteTrainer
from finreason.tasks.board import Status
from finreason.tasks.children import ChildCrashedError, await_child, cancel_child, recorded_task
from finreason.tasks.stage import is_deployed, stage, watched

logger = logging.getLogger(__name__)

_DEPLOYMENT = "train-from-store/train-from-store"
_MOST_WORKERS = 5  # that one training may lose, since it may be what kills them


def trains_through_store() -> bool:
    """A command trains on the machine where it was typed."""
    return store_setting() is not None and is_deployed()


def gpu_deployment(name: str) -> str | None:
    """With a store, the `gpu` pool cannot reach the warehouse, and takes only remote jobs."""
    return None if trains_through_store() else name


def device_here(chosen: Device) -> Device:
    """With a store, the chosen device is the worker's, which this machine may lack."""
    return "auto" if trains_through_store() else chosen


@contextmanager
def remote_trainer() -> Iterator[RemoteTrainer | None]:
    device = current_context().device
    with run_context(device=device_here(device)):
        yield RemoteTrainer(_send, device) if trains_through_store() else None


def _send(model_id: str) -> None:
    for _ in range(_MOST_WORKERS):
        with get_client(sync_client=True) as client:
            child = client.create_flow_run_from_deployment(
                client.read_deployment_by_name(_DEPLOYMENT).id,
                parameters={"model_id": model_id},
                name=f"train {model_id} from the store",
                parent_task_run_id=recorded_task(client),
            )
        try:
            return await_child(child.id, threading.Event(), partial(_show, model_id))
        except ChildCrashedError:
            logger.warning("The worker was lost. The next one resumes %s.", model_id)
        except BaseException as error:
            if not isinstance(error, Exception):
                cancel_child(child.id)
            raise
    raise FinreasonError(
        f"{_MOST_WORKERS} workers were lost while training {model_id}, perhaps for lack of memory. "
        "Check one with `finreason doctor --train`, and run it again to resume."
    )


def _show(model_id: str, status: Status, share: float) -> None:
    show_progress(f"Training {model_id} on a worker", round(share * 1000), 1000)


@stage
def fetch_and_train(model_id: str) -> None:
    from finreason.stages.training.remote_worker import run_remote_job

    with watched(f"Training {model_id} from the store"):
        run_remote_job(model_id)
