"""Hands training to the `gpu` pool when a worker is running the flow, and else trains in process.

Only runs on the `cpu` pool wait, and only for runs on the `gpu` pool, so the two cannot deadlock.
"""

import time
from collections.abc import Iterator, Mapping
from typing import Any, cast
from uuid import UUID

from prefect import Flow, get_client
from prefect.client.schemas.objects import FlowRun
from prefect.deployments import run_deployment

from finreason.core.errors import FinreasonError
from finreason.tasks.stage import is_deployed, recorded_model

_SECONDS_BETWEEN_LOOKS = 2


def train_on_gpu_pool(flow: Flow[..., str], run_name: str, **parameters: Any) -> str:
    """The id of the model that a training flow makes."""
    [model_id] = spread_over_gpu_pool(flow, {run_name: parameters})
    return model_id


def spread_over_gpu_pool(flow: Flow[..., str], jobs: Mapping[str, dict[str, Any]]) -> Iterator[str]:
    """The model of each named job, in order. Deployed, all the jobs are queued at once."""
    jobs = {name: parameters | {"only_train": True} for name, parameters in jobs.items()}
    if not is_deployed():
        for name, parameters in jobs.items():
            yield flow.with_options(flow_run_name=name)(**parameters)
        return
    deployment = f"{flow.name}/{flow.name}"
    runs = [
        run_deployment(deployment, parameters=parameters, flow_run_name=name, timeout=0)
        for name, parameters in jobs.items()
    ]
    for run in runs:
        yield _wait_for_model(cast(FlowRun, run).id)


def _wait_for_model(run_id: UUID) -> str:
    with get_client(sync_client=True) as client:
        while not ((run := client.read_flow_run(run_id)).state and run.state.is_final()):
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    if not run.state.is_completed():
        raise FinreasonError(
            f"The training run {run.name} ended as {run.state.name}. {run.state.message or ''}"
        )
    return recorded_model(str(run_id))
