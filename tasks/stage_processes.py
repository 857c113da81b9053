"""The processes in which a DAG's stages run side by side, each with its share of the cores.

They last as long as the DAG, because importing torch again for each stage would take longer than
many stages do.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler
from multiprocessing.queues import Queue
from typing import Any, TypeVar

import psutil

from finreason.core.errors import FinreasonError
from finreason.core.garbage import collect_garbage_rarely
from finreason.core.watchdog import SECONDS_TO_STOP, end_with_parent

Result = TypeVar("Result")

_LEAST_PROCESSES, _MOST_PROCESSES = 2, 4  # each may take 1.5 GB
_SPAWN = multiprocessing.get_context("spawn")

_to_parent: "Queue[Any] | None" = None


class StageProcesses:
    def __init__(self, on_progress: Callable[[str, str, int, int], None]) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        count = min(max(cores or 1, _LEAST_PROCESSES), _MOST_PROCESSES)
        self._threads = max(1, (cores or 1) // count)
        self._messages: Queue[Any] = _SPAWN.Queue()
        self._all = [self._new_process() for _ in range(count)]
        self._idle, self._waiting = list(self._all), set[int]()
        self._changed, self._pids = threading.Condition(), set[int]()
        self._is_interrupted = False
        self._relay = threading.Thread(target=self._pass_on, args=[on_progress], daemon=True)
        self._relay.start()

    def _new_process(self) -> ProcessPoolExecutor:
        """A pool of one, so that a process that is killed takes no other stage with it."""
        return ProcessPoolExecutor(1, _SPAWN, _start, (self._threads, self._messages))

    @contextmanager
    def reserved(self, turn: int) -> Iterator[Callable[[Callable[[], Result]], Result]]:
        """Wait for a process, the lowest turn first, and give a way to call a function in it."""
        with self._changed:
            self._waiting.add(turn)
            self._changed.wait_for(lambda: self._idle and turn == min(self._waiting))
            self._waiting.remove(turn)
            process = self._idle.pop()  # the last one used holds the most that can be reused
            self._changed.notify_all()
        try:
            yield lambda function: process.submit(_interruptibly, function).result()
        except BrokenProcessPool as error:
            process = self._new_process()
            self._all.append(process)
            raise FinreasonError(
                "Its process was killed, perhaps for lack of memory. Run it again to resume."
            ) from error
        finally:
            with self._changed:
                self._idle.append(process)
                self._changed.notify_all()

    def interrupt(self) -> None:
        """Each process once, and any that is still starting as soon as it has."""
        with self._changed:
            self._is_interrupted = True
            while self._pids:
                with suppress(psutil.NoSuchProcess):
                    psutil.Process(self._pids.pop()).send_signal(signal.SIGTERM)

    def close(self) -> None:
        for process in self._all:
            process.shutdown(cancel_futures=True)
        self._messages.put(None)
        self._relay.join(SECONDS_TO_STOP)

    def _pass_on(self, on_progress: Callable[[str, str, int, int], None]) -> None:
        for message in iter(self._messages.get, None):
            if isinstance(message, int):
                self._pids.add(message)
                if self._is_interrupted:
                    self.interrupt()
            elif isinstance(message, logging.LogRecord):
                logging.getLogger(message.name).handle(message)
            else:
                on_progress(*message)


def report_to_parent(stage: str, activity: str, done: int, total: int) -> None:
    if _to_parent:
        _to_parent.put((stage, activity, done, total))


def _interruptibly(function: Callable[[], Result]) -> Result:
    while_idle = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return function()
    finally:
        signal.signal(signal.SIGTERM, while_idle)


def _start(threads: int, messages: "Queue[Any]") -> None:
    global _to_parent
    _to_parent = messages
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches us too, but the parent decides
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # while idle, with no traceback
    messages.put(os.getpid())
    logger = logging.getLogger("finreason")
    logger.addHandler(QueueHandler(messages))
    logger.propagate = False
    if parent := multiprocessing.parent_process():
        end_with_parent(parent.join, signal.SIGTERM)
