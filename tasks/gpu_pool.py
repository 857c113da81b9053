"""Hands training to the `gpu` pool when a worker is running the flow, and else trains in process.

Only runs on the `cpu` pool wait, and only for runs on the `gpu` pool, so the two cannot deadlock.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from prefect import Flow, get_client
from prefect.deployments import run_deployment

from finreason.core.errors import FinreasonError
from finreason.tasks.stage import is_deployed, recorded_model

_SECONDS_BETWEEN_LOOKS = 2


def train_on_gpu_pool(flow: Flow[..., str], **parameters: Any) -> str:
    """The id of the model that a training flow makes."""
    return next(spread_over_gpu_pool(flow, [parameters]))


def spread_over_gpu_pool(flow: Flow[..., str], jobs: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """The ids of the jobs' models, in order. Deployed, all the jobs are queued at once."""
    parameter_sets = [{**job, "only_train": True} for job in jobs]
    if not is_deployed():
        yield from (flow(**parameters) for parameters in parameter_sets)
        return
    name = f"{flow.name}/{flow.name}"
    runs = [run_deployment(name, parameters=parameters, timeout=0) for parameters in parameter_sets]
    yield from (_wait_for_model(run.id) for run in runs)


def _wait_for_model(run_id: UUID) -> str:
    with get_client(sync_client=True) as client:
        while not ((run := client.read_flow_run(run_id)).state and run.state.is_final()):
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    if not run.state.is_completed():
        raise FinreasonError(
            f"The training run {run.name} ended as {run.state.name}. {run.state.message or ''}"
        )
    return recorded_model(str(run_id))
