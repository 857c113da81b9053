"""Work that a bad file could make slow or crash, each piece in a process that can be ended."""

import json
import logging
from collections.abc import Callable
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, TypeVar

import anyio
import anyio.to_process

from finreason.core.context import run_context
from finreason.core.errors import InputError
from finreason.core.numbers import DecimalMark

_T = TypeVar("_T")


async def in_own_process(
    what: str, seconds: float, limiter: anyio.CapacityLimiter, work: Callable[..., _T], *given: Any
) -> _T:
    """The process is kept for the next piece, unless it ran out of time."""
    try:
        async with limiter:  # here, so that waiting for a turn is not timed
            with anyio.fail_after(seconds):
                own = anyio.CapacityLimiter(1)
                return await anyio.to_process.run_sync(work, *given, cancellable=True, limiter=own)
    except TimeoutError:
        raise InputError(f"{what} took over {seconds:.0f} seconds, and was stopped.") from None
    except anyio.BrokenWorkerProcess:
        raise InputError(f"{what} failed. The file is damaged, or too large for memory.") from None


def read_into_cache(
    path: Path, decimal: DecimalMark | None, encoding: str | None, progress: Path
) -> list[str]:
    """Returns the reader's warnings. How far it has come is written to `progress`."""
    from finreason.registry.filings import ReportFile

    def note(activity: str, done: int, total: int) -> None:
        progress.write_text(json.dumps({"activity": activity, "done": done, "total": total}))

    logger, warnings = logging.getLogger("finreason"), BufferingHandler(1_000)
    logger.addHandler(warnings)
    try:
        with run_context(progress=note):
            file = ReportFile(path, decimal, encoding)
            file.filing(), file.tables()
    finally:
        logger.removeHandler(warnings)
    return [own.getMessage() for own in warnings.buffer]
