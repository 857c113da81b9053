"""What `ask` gives back."""

from dataclasses import dataclass

from finreason.ask.executing.failures import Nearby


@dataclass(frozen=True)
class Operand:
    value: float
    source: str
    label: str | None = None
    period: str | None = None
    statement: str | None = None
    page: int | None = None
    file: str | None = None
    fact: int | None = None  # its index in the file's facts


@dataclass(frozen=True)
class Answer:
    """What `ask --json` prints. Where the report cannot answer, `reason` says why."""

    answer: float | str | dict[str, float] | None = None
    unit: str | None = None
    formula: str | None = None
    program: str | None = None
    operands: tuple[Operand, ...] = ()
    confidence: float | None = None
    reason: str | None = None
    value: float | str | dict[str, float] | None = None
    definition: str | None = None
    period: str | None = None
    path: str | None = None
    query: str | None = None
    reading: str | None = None  # the query in plain words
    notes: tuple[str, ...] = ()
    nearest: tuple[Nearby, ...] = ()
