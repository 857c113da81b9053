"""What every flow shares: its run's name, and how it meets the UI's Pause and Cancel buttons."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

import httpx
from prefect import Flow, flow, get_client
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.events import emit_event
from prefect.exceptions import Pause
from prefect.states import Cancelled

from finreason.core.errors import FinreasonError
from finreason.tasks.form_words import is_random_name
from finreason.tasks.stage import for_this_user, stop_if_paused

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

PAUSED_EVENT = "finreason.run.paused"


def named_flow(
    run_name: str | Callable[[], str], **settings: Any
) -> Callable[[Callable[Parameters, Result]], Flow[Parameters, Result]]:
    """Prefect's `flow`. `run_name` is filled in from the parameters, unless the user gave one."""

    def name() -> str:
        run, context = _this_run(), FlowRunContext.get()
        if run.deployment_id and not run.parent_task_run_id and not is_random_name(run.name):
            return run.name
        parameters = context.parameters if context else None
        return run_name() if callable(run_name) else run_name.format_map(parameters or {})

    def decorate(work: Callable[Parameters, Result]) -> Flow[Parameters, Result]:
        @wraps(work)
        def attended(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            return cast(Result, _attend(lambda: work(*args, **kwargs)))

        return flow(flow_run_name=name, **settings)(attended)

    return decorate


def _this_run() -> FlowRun:
    context = FlowRunContext.get()
    if context is None or context.flow_run is None:
        raise RuntimeError("No flow is running")
    return context.flow_run


def _attend(work: Callable[[], object]) -> object:
    run = _this_run()
    if run.deployment_id and _has_lost_its_parent(run):
        return Cancelled(message="Its parent stopped while it was queued. Retry the parent.")
    try:
        result = work()
        stop_if_paused()
    except Pause:
        _leave_paused(run)
        raise
    except FinreasonError as error:
        error.args = (for_this_user(str(error)),)
        raise
    # Prefect lets a run that is Cancelling become only Cancelled, and takes five minutes to do so.
    if run.deployment_id and _is_cancelling(run):
        return Cancelled(message="It was cancelled as it finished. Its results are kept.")
    return result


def _has_lost_its_parent(run: FlowRun) -> bool:
    if run.parent_task_run_id is None:
        return False
    with get_client(sync_client=True) as client:
        if client.read_flow_run(run.id).run_count > 1:
            return False  # someone has retried this very stage
        parent_id = client.read_task_run(run.parent_task_run_id).flow_run_id
        state = client.read_flow_run(parent_id).state if parent_id else None
    return bool(state and (state.is_crashed() or state.is_cancelled()))


def _is_cancelling(run: FlowRun) -> bool:
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        state = client.read_flow_run(run.id).state
        return bool(state and state.is_cancelling())
    return False


def _leave_paused(run: FlowRun) -> None:
    """Heartbeats go on until now, and the silence after the last must not be taken for a crash."""
    if run.deployment_id:
        emit_event(PAUSED_EVENT, {"prefect.resource.id": f"prefect.flow-run.{run.id}"})
        return
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        client.set_flow_run_state(run.id, Cancelled(message="Its parent was paused."), force=True)
