"""What holds for a whole run, so that it need not be passed through every signature."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from finreason.core.progress import Progress, no_progress

Device = Literal["auto", "cpu", "cuda", "mps"]

_T = TypeVar("_T")
_SLOW = 0.5  # seconds


@dataclass(frozen=True)
class RunContext:
    force: bool = False  # redo work even if its inputs have not changed
    progress: Progress = no_progress
    device: Device = "auto"
    copy_state: Callable[[Path], None] | None = None  # called with each saved training state


_current = ContextVar("run_context", default=RunContext())  # noqa: B039 (it is frozen)


def current_context() -> RunContext:
    return _current.get()


@contextmanager
def run_context(**changes: Any) -> Iterator[None]:
    """Change some of the context for the length of a block."""
    token = _current.set(replace(_current.get(), **changes))
    try:
        yield
    finally:
        _current.reset(token)


def is_forced() -> bool:
    return _current.get().force


def show_progress(activity: str, done: int, total: int) -> None:
    _current.get().progress(activity, done, total)


def when_slow(activity: str, items: Sequence[_T]) -> Iterator[_T]:
    """The items, with their progress shown only if they turn out to take a while."""
    due, is_shown = time.monotonic() + _SLOW, False
    for done, item in enumerate(items):
        if (now := time.monotonic()) > due:
            show_progress(activity, done, len(items))
            due, is_shown = now + _SLOW / 5, True
        yield item
    if is_shown:
        show_progress(activity, len(items), len(items))
