"""Stored answers as a workbook or a CSV file."""

import json
from pathlib import Path
from typing import Any

from finreason.core.outputs import checked_output
from finreason.core.spreadsheets import SUFFIXES, SheetCell, Worksheet, write_sheets
from finreason.sources.records import report_path
from finreason.stages.answering.answers import read_questions

COLUMNS = ("report", "question", "answer", "unit", "value", "period", "definition", "formula")
_LAST = ("confidence", "reason", "notes", "reading", "query")
_HEADER = (*COLUMNS, "sources", *_LAST)
_WIDE = {"definition": 40, "formula": 30, "sources": 80} | dict.fromkeys(
    ("question", "reason", "notes", "reading", "query"), 60
)


def check_destination(out: Path, questions: Path) -> Path:
    reports = {report_path(questions.parent, report) for report, _ in read_questions(questions)}
    return checked_output(out, [questions, *reports], SUFFIXES)


def write_answers(out: Path, stored: list[dict[str, Any]]) -> None:
    rows = [[SheetCell(name, bold=True) for name in _HEADER]]
    rows += ([SheetCell(value, wrap=True) for value in _row(answer)] for answer in stored)
    widths = {column: _WIDE.get(name, 16) for column, name in enumerate(_HEADER)}
    write_sheets(out, [Worksheet("Answers", rows, widths)])


def _row(answer: dict[str, Any]) -> tuple[Any, ...]:
    numbers = {name: _number_or_text(answer[name]) for name in ("answer", "value")}
    sources = "\n".join(
        f"{own['value']:.15g}: {own['source']}" for own in json.loads(answer["operands"])
    )
    cells = ((answer | numbers)[name] for name in COLUMNS)
    return *cells, sources, *(answer[name] for name in _LAST)


def _number_or_text(stored: str | None) -> float | str | None:
    """A label and a list stay text."""
    try:
        return float(stored) if stored and stored[-1].isdigit() else stored
    except ValueError:
        return stored
