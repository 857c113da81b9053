"""Why a filing cannot answer a query, and what it has instead."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from finreason.ask.executing.spans import FiscalSpan

FailureKind = Literal["figure", "period", "type", "basis", "ambiguous", "not meaningful"]


@dataclass(frozen=True)
class Nearby:
    """A figure to offer in place of one that was not found."""

    label: str
    column: str
    section: str
    page: int | None
    period: str | None
    printed: str
    value: float  # in full
    unit: str  # of `printed`
    source: str
    query: str  # gets exactly this figure
    file: str
    fact: int  # its index in the file's facts


class MissingError(Exception):
    """The text says what the filing lacks."""

    def __init__(
        self, reason: str, kind: FailureKind, name: str = "", spans: Sequence[FiscalSpan] = ()
    ) -> None:
        """`spans` are the periods for which the filing does have `name`, the latest last."""
        super().__init__(reason)
        self.kind, self.name, self.spans = kind, name, spans
        self.find_nearest: Callable[[], tuple[Nearby, ...]] = tuple

    @cached_property
    def nearest(self) -> tuple[Nearby, ...]:
        """Found on demand, since most of a question's failed readings are never shown."""
        return self.find_nearest()


def unclear(name: str) -> MissingError:
    return MissingError(f"No figure of the report is clearly {name!r}.", "figure", name)
