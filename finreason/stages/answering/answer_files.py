"""Stored answers as a workbook or a CSV file, in which text stays text."""

import csv
import json
from pathlib import Path
from typing import Any

from finreason.core.errors import InputError
from finreason.core.files import atomic_path
from finreason.sources.answers import read_answer
from finreason.warehouse.export import csv_cell

COLUMNS = ("report", "question", "answer", "unit", "value", "period", "definition", "formula")
_HEADER = (*COLUMNS, "sources", "confidence", "reason")
_WIDE = {"question": 60, "definition": 40, "formula": 30, "sources": 80, "reason": 60}


def check_destination(out: Path, questions: Path) -> None:
    if out.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"--out {out} must end in .xlsx or .csv.")
    if out.is_dir() or out.resolve() == questions.resolve():
        raise InputError(f"--out {out} is a folder or the questions file itself. Name a new file.")


def write_answers(out: Path, stored: list[dict[str, Any]]) -> None:
    rows = [_HEADER, *map(_row, stored)]
    with atomic_path(out) as temporary:
        if out.suffix.lower() == ".xlsx":
            _write_workbook(temporary, rows)
            return
        with temporary.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(map(csv_cell, row) for row in rows)


def _row(answer: dict[str, Any]) -> tuple[Any, ...]:
    numbers = {name: read_answer(answer[name]) for name in ("answer", "value")}
    sources = "\n".join(
        f"{own['value']:.15g}: {own['source']}" for own in json.loads(answer["operands"])
    )
    cells = ((answer | numbers)[name] for name in COLUMNS)
    return *cells, sources, answer["confidence"], answer["reason"]


def _write_workbook(path: Path, rows: list[tuple[Any, ...]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Answers", "A2"
    for number, row in enumerate(rows, 1):
        for column, (name, value) in enumerate(zip(_HEADER, row, strict=True), 1):
            is_text = isinstance(value, str)
            cell = sheet.cell(
                number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value) if is_text else value
            )
            cell.data_type = "s" if is_text else cell.data_type  # or `=1+1` would be a formula
            cell.alignment, cell.font = (
                Alignment(vertical="top", wrap_text=True),
                Font(bold=number == 1),
            )
            sheet.column_dimensions[cell.column_letter].width = _WIDE.get(name, 16)
    book.save(path)
