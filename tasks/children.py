"""A stage's own flow run: made under the current task, and run here or on the `gpu` pool.

Only runs on the `cpu` pool wait, and only for runs on the `gpu` pool, so the two cannot deadlock.
"""

import pkgutil
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import UUID

import httpx
from prefect import Flow, get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import ArtifactFilter
from prefect.client.schemas.objects import FlowRun, FlowRunResult, TaskRun
from prefect.context import TaskRunContext
from prefect.exceptions import PrefectException, TerminationSignal
from prefect.flow_engine import run_flow
from prefect.states import Cancelled, Cancelling, Pending
from prefect.utilities.engine import emit_task_run_state_change_event

from finreason.core.errors import FinreasonError
from finreason.tasks.board import Status
from finreason.tasks.stage import STOPPED, Terminal, deployed_run_id, terminal
from finreason.tasks.stage_processes import report_to_parent

_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_TO_DENY_A_CRASH = 180
_PREFECTS_PREFACE = re.compile(r"^Flow run encountered an exception[:.] (\w+Error: )?")

_child_of_task: dict[UUID, UUID] = {}


class ChildCrashedError(FinreasonError):
    """Its process, worker or machine is gone."""


def create_child(
    flow: Flow[..., Any], name: str, parameters: dict[str, Any], deployment: str | None
) -> FlowRun:
    """With a deployment's name the run is queued for a worker; without, it awaits `local_call`."""
    with get_client(sync_client=True) as client:
        task_id = recorded_task(client)
        settings: dict[str, Any] = {
            "name": name,
            "parameters": flow.serialize_parameters(parameters),
            "parent_task_run_id": task_id,
        }
        if deployment is None:
            child = client.create_flow_run(flow, state=Pending(), **settings)
        else:
            deployment_id = client.read_deployment_by_name(f"{flow.name}/{deployment}").id
            child = client.create_flow_run_from_deployment(deployment_id, **settings)
    _child_of_task[task_id] = child.id
    return child


def recorded_task(client: SyncPrefectClient) -> UUID:
    """The server hears of a task only some seconds after it starts, and a child needs it now."""
    context = TaskRunContext.get()
    if context is None:
        raise RuntimeError("Only a task can have a child")
    run = context.task_run
    _link_to_upstream_children(run)
    inputs = {name: list(sources) for name, sources in run.task_inputs.items()}
    return client.create_task_run(
        context.task, run.flow_run_id, run.dynamic_key, run.id, run.name, task_inputs=inputs
    ).id


def _link_to_upstream_children(run: TaskRun) -> None:
    """The UI's graph shows a task's child in its place, and drops the arrows that name the task."""
    upstream = {getattr(source, "id", None) for own in run.task_inputs.values() for source in own}
    children = [child for task, child in list(_child_of_task.items()) if task in upstream]
    if children and run.state:
        run.task_inputs["upstream"] = [FlowRunResult(id=child) for child in children]
        # The server takes a task's inputs from its newest event.
        emit_task_run_state_change_event(run, run.state, run.state.fresh_copy())


def local_call(flow: Flow[..., Any], run: FlowRun, parameters: dict[str, Any]) -> Callable[[], Any]:
    """What runs the child in another process."""
    return partial(_run, f"{flow.fn.__module__}:{flow.fn.__name__}", run, parameters)


def _run(entrypoint: str, run: FlowRun, parameters: dict[str, Any]) -> Any:
    terminal.set(Terminal(partial(report_to_parent, run.name), summaries=[]))
    try:
        return run_flow(pkgutil.resolve_name(entrypoint), run, parameters)
    except (KeyboardInterrupt, TerminationSignal):
        raise FinreasonError(STOPPED) from None


def await_child(
    run_id: UUID, stopped: threading.Event, show: Callable[[Status, float], None]
) -> None:
    """Wait for a worker to complete the run, showing its state and the share that is done."""
    doubts_crash_until = 0.0
    with get_client(sync_client=True) as client:
        while not stopped.wait(_SECONDS_BETWEEN_LOOKS):
            try:
                state = client.read_flow_run(run_id).state
                if state and state.is_running():
                    show("running", _share_done(client, run_id))
                elif state and not state.is_final():
                    show("paused" if state.is_paused() else "queued", 0)
            except httpx.HTTPError:  # the child trains on while the server is away
                doubts_crash_until = time.monotonic() + _SECONDS_TO_DENY_A_CRASH
                continue
            if state and state.is_completed():
                return
            if state and state.is_crashed():
                if time.monotonic() > doubts_crash_until:
                    raise ChildCrashedError(f"It ended as Crashed. {state.message or ''}")
            elif state and (state.is_cancelling() or state.is_cancelled()):
                raise FinreasonError("It was cancelled. Retry this run to resume it.")
            elif state and state.is_final():
                raise FinreasonError(_PREFECTS_PREFACE.sub("", state.message or str(state.name)))
    raise FinreasonError(STOPPED)


def _share_done(client: SyncPrefectClient, run_id: UUID) -> float:
    wanted = {"flow_run_id": {"any_": [run_id]}, "type": {"any_": ["progress"]}}
    bars = client.read_artifacts(artifact_filter=ArtifactFilter.model_validate(wanted))
    newest = max(bars, key=lambda bar: str(bar.updated), default=None)
    return float(str(newest.data)) / 100 if newest else 0.0


def cancel_child(run_id: UUID) -> Status:
    """For a parent that is stopping. Returns what became of the child.

    If it is only the parent's worker that is stopping, another machine's training goes on.
    """
    with suppress(httpx.HTTPError, PrefectException), get_client(sync_client=True) as client:
        run, message = client.read_flow_run(run_id), "Its parent was stopped."
        if run.state is None or run.state.is_completed():
            return "done"
        if not run.deployment_id:  # the DAG has stopped its process
            client.set_flow_run_state(run.id, Cancelled(message=message), force=True)
        elif run.state.is_scheduled() or _was_stopped_by_user(client):
            if not (run.state.is_final() or run.state.is_cancelling()):
                client.set_flow_run_state(run.id, Cancelling(message=message))
        elif not run.state.is_final():
            return "left to its worker"
    return "stopped"


def _was_stopped_by_user(client: SyncPrefectClient) -> bool:
    state = client.read_flow_run(UUID(deployed_run_id())).state
    return bool(state and (state.is_cancelling() or state.is_cancelled() or state.is_paused()))
