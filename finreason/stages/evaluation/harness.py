"""The one way to evaluate: a system answers a set of items, and every answer is scored and stored.

A system is handed questions alone, so it cannot see a label or an id. A set of items knows its
labels and its table, and nothing of how the answers were made.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from finreason.core.context import is_forced
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)

Asked = TypeVar("Asked")
Given = TypeVar("Given")
Result = TypeVar("Result", covariant=True)
Row = dict[str, Any]


@dataclass(frozen=True)
class System(Generic[Asked, Given]):
    """`answer` loads whatever is slow to load, since a stored result may make it needless."""

    model_id: str
    name: str  # the kind of model, such as `rmmanr`
    answer: Callable[[Sequence[Asked]], Sequence[Given]]
    profile: str | None = None
    model_hash: str | None = None  # None: it can change unseen, so its results are never reused


class ItemSet(Protocol[Asked, Given, Result]):
    @property
    def table(self) -> str:
        """Where the rows are stored."""

    def questions(self) -> Sequence[Asked]: ...

    def score(self, system: System[Asked, Given], answers: Sequence[Given]) -> list[Row]:
        """A row for each item, with its answer and the verdict."""

    def result(self, rows: Sequence[Row]) -> Result: ...

    def stored_result(self, system: System[Asked, Given]) -> Result | None:
        """What this system scored before, on these items and at this version of the stage."""


def evaluate(
    run: Run, system: System[Asked, Given], items: ItemSet[Asked, Given, Result]
) -> Result:
    """Unless forced, a stored result is reused."""
    run.describe(model_id=system.model_id, model_hash=system.model_hash)
    may_reuse = system.model_hash is not None and not is_forced()
    if may_reuse and (stored := items.stored_result(system)) is not None:
        logger.info("Reusing the stored evaluation of %s.", system.model_id)
        return stored
    answers = system.answer(items.questions())
    keys = {"model_id": system.model_id, "system": system.name}
    rows = items.score(system, answers)
    run.add(items.table, (keys | row for row in rows))
    return items.result(rows)
