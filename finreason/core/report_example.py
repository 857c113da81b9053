"""Questions about whole reports, and their labels. `ask` is handed a ReportQuestion alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from finreason.core.example import Split

OUR_QUESTIONS, SAMPLE_FILINGS = OUR_REPORT_DATASETS = "filing_questions", "sample_filings"

ReportAnswer = float | str | dict[str, float]
"""A number in full, with 12.5% as 0.125; yes, no or a name; or a list of named numbers."""


@dataclass(frozen=True)
class ReportQuestion:
    text: str
    report: Path
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None


class PrintedCell(NamedTuple):
    """Where a figure stands, in words that outlast a change of reader."""

    label: str
    printed: str


@dataclass(frozen=True)
class ReportExample:
    id: str
    page_id: str  # names the report: its questions are one cluster in intervals
    question: ReportQuestion
    answer: ReportAnswer | None  # None where declining is right
    rounding: float = 0.0  # the error allowed, where that is more than half a percent
    kind: str | None = None  # the user's own word, such as `ratio`
    format: str | None = None  # likewise; by default, the report's suffix
    query: str | None = None  # that gives the answer
    cell: PrintedCell | None = None  # that holds it

    @property
    def labels(self) -> tuple[object, ...]:
        """In the order of the fields. Without a query or a cell, they are as format 1 had them."""
        further = (self.query, self.cell) if self.query or self.cell else ()
        return self.answer, self.rounding, self.kind, self.format, *further

    def about(self, report: Path) -> "ReportExample":
        """On another copy of its report."""
        return replace(self, question=replace(self.question, report=report))


@dataclass(frozen=True)
class ReportDataset:
    name: str
    content_hash: str
    splits: Mapping[Split, tuple[ReportExample, ...]]
    is_official: bool = False

    @property
    def taught_split(self) -> Split:
        """Rows are dev unless they say otherwise, so with none marked train, dev is trained on."""
        return "train" if self.splits["train"] else "dev"
