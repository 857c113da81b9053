"""What every task shares: its run in the warehouse, its retries and its logs."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun
from prefect.context import FlowRunContext
from prefect.exceptions import CancelledRun
from prefect.runtime import flow_run

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError, UnavailableError, visible
from finreason.core.progress import Progress
from finreason.tasks.form_words import in_form_words
from finreason.tasks.outages import await_server
from finreason.tasks.progress import RunProgress
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run, record_run

logger = logging.getLogger(__name__)

STOPPED = "It was stopped."

_NOISE_OF_STOPPING = re.compile(
    r"^(Crash detected! |Finished in state Crashed\(')"
    r"Execution was (aborted by an? [a-z]+ signal|cancelled)"
    rf"|^Finished in state (NotReady|Pending|Running)\(|{re.escape(STOPPED)}"
)
_CANCELLED = "The run was stopped or paused. Its checkpoint is kept, so a rerun resumes it."


class Summary(NamedTuple):
    """One of a run's key tables."""

    title: str
    sql: str
    parameters: Sequence[object] = ()
    chart: str = ""  # over the table's columns: each bar's label, value, low, high and n
    outcome: Callable[[dict[str, Any]], str | None] | None = None  # a row as a line of the log
    key_suffix: str = ""  # keeps its artifact apart from the same table on another dataset

    @property
    def key(self) -> str:
        kind = self.title.partition(":")[0].lower()
        return f"{kind} {self.key_suffix}".strip().replace(" ", "-").replace("_", "-")


class Terminal(NamedTuple):
    """The command that started a flow: it shows progress, and prints the summaries afterwards."""

    progress: Progress
    summaries: list[Summary]


terminal: ContextVar[Terminal | None] = ContextVar("terminal", default=None)


def deployed_run_id() -> str | None:
    """From the worker's environment, which a stage's own process inherits too."""
    return os.environ.get("PREFECT__FLOW_RUN_ID")


def is_deployed() -> bool:
    """Whether a worker started this run, or a run above it."""
    return deployed_run_id() is not None


def for_this_user(message: str) -> str:
    context = FlowRunContext.get()
    return (
        in_form_words(message, context.parameters or ()) if context and is_deployed() else message
    )


def stop_if_paused() -> None:
    """Prefect looks only between tasks, and a task here can last hours."""
    if context := FlowRunContext.get():
        context.flow_run_suspension_request.raise_if_requested()


def this_run_id() -> str:
    return str(flow_run.id)


@contextmanager
def recorded(announcement: str) -> Iterator[Run]:
    """The current flow run's one run in the warehouse."""
    context = FlowRunContext.get()
    if context is None or context.flow is None:
        raise RuntimeError("Only a flow can be recorded")
    parent = flow_run.parent_flow_run_id
    with watched(announcement), record_run(context.flow.name, this_run_id(), parent) as run:
        yield run


@contextmanager
def watched(announcement: str) -> Iterator[None]:
    """Work whose progress shows in the UI, and which needs the server only once it is done."""
    logger.info("==> %s", announcement)
    watcher, in_ui = terminal.get(), RunProgress()

    def show(activity: str, done: int, total: int) -> None:
        stop_if_paused()
        in_ui(activity, done, total)
        if watcher:
            watcher.progress(activity, done, total)

    try:
        with run_context(progress=show):
            yield
    except BaseException as error:
        if not isinstance(error, Exception):
            logger.warning(_CANCELLED)
        raise
    await_server()


def recorded_model(run_id: str) -> str:
    """The model that a finished run made or used: how a result passes between processes."""
    rows = fetch("select model_id from runs where run_id = ?", [run_id])
    if not rows:
        raise FinreasonError(
            f"The run {run_id} left nothing in this warehouse. "
            "Give every worker the same shared folder as FINREASON_HOME, or use FINREASON_STORE."
        )
    return str(rows[0]["model_id"])


def _is_worth_retrying(task: Task[..., Any], run: TaskRun, state: State[Any]) -> bool:
    """Only a network can mend itself, and someone at a terminal would rather be told at once."""
    return is_deployed() and isinstance(state.data, UnavailableError)


# Stages are reused by the hash of their inputs' content; Prefect's cache would miss a changed file.
stage = task(
    cache_policy=NO_CACHE,
    retries=2,
    retry_delay_seconds=[5.0, 20.0],
    retry_condition_fn=_is_worth_retrying,
)


def _shorten_expected_errors(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    if STOPPED in str(error) or _NOISE_OF_STOPPING.search(record.getMessage()):
        return False  # `watched` has said so, once for the run
    if isinstance(error, FinreasonError | CancelledRun):
        record.msg, record.args, record.exc_info = str(error), (), None
    return _reword(record)


def _reword(record: logging.LogRecord) -> bool:
    record.msg, record.args = visible(for_this_user(record.getMessage())), ()
    return True


logging.getLogger("prefect.flow_runs").addFilter(_shorten_expected_errors)
logging.getLogger("prefect.task_runs").addFilter(_shorten_expected_errors)
logging.getLogger("finreason").setLevel(logging.INFO)
for _handler in logging.getLogger("finreason").handlers:
    _handler.addFilter(_reword)
