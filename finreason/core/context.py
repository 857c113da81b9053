"""What holds for a whole run, so that it need not be passed through every signature."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from finreason.core.progress import Progress, no_progress

Device = Literal["auto", "cpu", "cuda", "mps"]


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
