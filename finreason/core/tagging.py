"""What a filing's inline XBRL states about its figures and about itself."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple


class Context(NamedTuple):
    start: date | None  # None for an instant
    end: date | None
    members: tuple[tuple[str, str], ...] = ()  # each dimension's axis and member


class Tag(NamedTuple):
    name: str
    value: float | None  # in full and signed; None if it is nil or cannot be read
    scale: int  # a power of ten
    unit: str  # as a ReportFact has it, or `pure`
    context: Context
    printed: str
    is_hidden: bool = False


@dataclass(frozen=True)
class Tagging:
    tags: tuple[Tag, ...]  # one for each ix:nonFraction element, in document order
    cover: dict[str, str]  # the `dei:` texts by their local name, such as DocumentType
    period: Context | None  # that the cover's facts are stated for
