"""A DAG of stages. Each is a Prefect task, whose work is a flow run of its own.

A stage starts when the futures among its parameters, and those in `after`, have completed.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from prefect import Flow, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import FlowRun
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner

from finreason.core.errors import FinreasonError
from finreason.tasks.board import Board, Status
from finreason.tasks.children import await_child, cancel_child, create_child, local_call
from finreason.tasks.stage import STOPPED, is_deployed, recorded_model, terminal
from finreason.tasks.stage_processes import StageProcesses

Node = PrefectFuture[Any]

# Stages are added after those that they need, so a limit on threads cannot deadlock them.
DAG_RUNNER: Any = ThreadPoolTaskRunner(max_workers=64)


@dataclass(frozen=True)
class Stage:
    name: str
    flow: Flow[..., Any]
    gpu_deployment: str | None = None  # takes the stage, if a worker is running the DAG
    fills_gpu: bool = False  # on one machine, such stages take turns


class Dag:
    def __init__(self) -> None:
        self._board, self._watcher = Board(), terminal.get()
        self._processes = StageProcesses(self._on_progress)
        self._nodes: list[Node] = []
        self._unfinished: dict[str, FlowRun] = {}
        self._errors: dict[str, Exception] = {}
        self._stopped, self._gpu = threading.Event(), threading.Lock()
        self._creating, self._is_deployed = threading.Lock(), is_deployed()

    def add(self, stage: Stage, /, after: Sequence[Node] = (), **parameters: Any) -> Node:
        """Where stages wait for a process, the one that was added first goes first."""
        pool = "gpu" if stage.gpu_deployment else "cpu"
        self._board.add(stage.name, pool if self._is_deployed else None)
        turn = len(self._nodes)

        @task(name=stage.name, cache_policy=NO_CACHE)
        def node(**parameters: Any) -> Any:
            return self._run(stage, turn, parameters)

        self._nodes.append(node.submit(**parameters, wait_for=list(after)))
        return self._nodes[-1]

    def wait(self) -> None:
        """Until each stage has ended, or cannot start because one that it needs has failed."""
        for node in self._nodes:
            while not _has_ended(node):
                self._board.show_if_due()
        self._board.show_if_due()

    def raise_failures(self) -> None:
        if errors := list(self._errors.values()):
            lines = [f"The stage `{name}` failed: {error}" for name, error in self._errors.items()]
            kind = type(errors[0]) if isinstance(errors[0], FinreasonError) else FinreasonError
            raise kind("\n".join(lines)) from errors[0]

    def _run(self, stage: Stage, turn: int, parameters: dict[str, Any]) -> Any:
        try:
            if self._is_deployed and stage.gpu_deployment:
                result = self._run_on_gpu_pool(stage, parameters)
            else:
                result = self._run_here(stage, turn, parameters)
        except Exception as error:
            if not self._stopped.is_set():
                self._errors[stage.name] = error
                self._board.mark(stage.name, "failed")
            raise
        self._unfinished.pop(stage.name, None)
        self._board.mark(stage.name, "done")
        return result

    def _run_on_gpu_pool(self, stage: Stage, parameters: dict[str, Any]) -> str:
        run = self._create(stage, parameters, stage.gpu_deployment)
        self._board.mark(stage.name, "queued")
        await_child(run.id, self._stopped, partial(self._on_worker_report, stage.name))
        return recorded_model(str(run.id))

    def _run_here(self, stage: Stage, turn: int, parameters: dict[str, Any]) -> Any:
        gpu = self._gpu if stage.fills_gpu else nullcontext()
        with gpu, self._processes.reserved(turn) as call:
            run = self._create(stage, parameters, None)
            self._board.mark(stage.name, "running")
            return call(local_call(stage.flow, run, parameters))

    def _create(self, stage: Stage, parameters: dict[str, Any], deployment: str | None) -> FlowRun:
        # One at a time: children made together would wait far longer for SQLite's lock.
        with self._creating:
            if self._stopped.is_set():
                raise FinreasonError(STOPPED)
            run = create_child(stage.flow, stage.name, parameters, deployment)
            self._unfinished[stage.name] = run
        return run

    def _on_worker_report(self, stage: str, status: Status, share: float) -> None:
        if not self._stopped.is_set():
            self._board.mark(stage, status, share)

    def _on_progress(self, stage: str, activity: str, done: int, total: int) -> None:
        self._board.advance(stage, done / max(total, 1))
        if self._watcher:
            self._watcher.progress(activity, done, total)

    def _close(self) -> None:
        self._stopped.set()
        with self._creating:  # a child that is being made must be stopped too
            unfinished = dict(self._unfinished)
        running = {name: run for name, run in unfinished.items() if name not in self._errors}
        for name, run in running.items():
            if run.deployment_id:
                self._board.mark(name, cancel_child(run.id))
        if running:
            self._processes.interrupt()
        self._processes.close()
        for name, run in running.items():
            if not run.deployment_id and name in self._unfinished:
                self._board.mark(name, cancel_child(run.id))
        self._board.show_if_due()


def _has_ended(node: Node) -> bool:
    node.wait(timeout=1)
    return bool(node.wrapped_future.done())  # type: ignore[attr-defined]


def completed(nodes: Sequence[Node]) -> list[Any]:
    """The results of those stages that succeeded."""
    return [node.result() for node in nodes if node.state.is_completed()]


@contextmanager
def running_dag() -> Iterator[Dag]:
    """Leaving the block early, as when the run is cancelled, cancels the stages still running."""
    dag = Dag()
    try:
        yield dag
        dag.wait()
    finally:
        dag._close()
    dag.raise_failures()
