"""A user's labelled questions about whole reports. A `formula` or `operands` is never read."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from finreason.core.errors import InputError
from finreason.core.example import Split
from finreason.core.files import content_hash
from finreason.core.report_example import PrintedCell, ReportAnswer, ReportExample, ReportQuestion
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.tree import QueryError
from finreason.sources.answers import has_decimal_commas, read_answer
from finreason.sources.questions import MAX_QUESTIONS, QuestionError, chosen_split
from finreason.sources.records import Record, read_records, report_name, report_path

_ASKS_FOR_A_NAME = re.compile(r"\b(?:which|who|when)\b", re.IGNORECASE)


class OwnReportQuestions(NamedTuple):
    examples: list[tuple[ReportExample, Split | None]]
    left_out: list[tuple[str, str]]  # which question, and why


def read_report_questions(path: Path) -> OwnReportQuestions:
    records = [own if isinstance(own, dict) else {} for own in read_records(path, ["question"])]
    if not 1 <= len(records) <= MAX_QUESTIONS:
        raise InputError(f"{path} needs 1 to {MAX_QUESTIONS:,} questions, not {len(records):,}.")
    decimal_comma = has_decimal_commas(path, [record.get("answer") for record in records])
    found, ids = OwnReportQuestions([], []), set()
    for number, record in enumerate(records, 1):
        try:
            example = report_example(record, path.parent, decimal_comma)
            if example.id in ids:
                raise QuestionError("It repeats an earlier question, or its id.")
            found.examples.append((example, chosen_split(record)))
            ids.add(example.id)
        except QuestionError as error:
            found.left_out.append((str(record.get("id") or f"question {number}"), str(error)))
    return found


def report_example(record: Record, folder: Path, decimal_comma: bool) -> ReportExample:
    text, report = record.get("question"), report_name(record)
    if not (isinstance(text, str) and text.strip() and report):
        raise QuestionError("It needs both a `question` and a `report`.")
    if "answer" not in record:
        raise QuestionError("It has no `answer`. Give null where declining is right.")
    rounding = read_answer(record.get("rounding") or 0, decimal_comma)
    if not isinstance(rounding, float) or not 0 <= rounding < math.inf:
        raise QuestionError("Its `rounding` is not a number of 0 or more.")
    kind, form = (str(record[name]) if record.get(name) else None for name in ("kind", "format"))
    may_be_name = kind == "which" or bool(_ASKS_FOR_A_NAME.search(text))
    return ReportExample(
        str(record.get("id") or f"q-{content_hash(report, text)[:12]}"),
        report,
        ReportQuestion(" ".join(text.split()), report_path(folder, report)),
        _label(record["answer"], decimal_comma, may_be_name),
        rounding,
        kind,
        form,
        _query(record.get("query")),
        _cell(record),
    )


def _label(value: Any, decimal_comma: bool, may_be_name: bool) -> ReportAnswer | None:
    if value is None or str(value).strip().lower() in ("", "null"):
        return None
    if isinstance(value, dict) and value:
        members = {name: read_answer(own, decimal_comma) for name, own in value.items()}
        numbers = {name: own for name, own in members.items() if isinstance(own, float)}
        if numbers == members:
            return numbers
    if (answer := read_answer(value, decimal_comma)) is not None:
        return answer
    if may_be_name and isinstance(value, str):
        return " ".join(value.split())
    raise QuestionError(f"Its answer, {str(value)[:40]!r}, is not a number in full, yes or no.")


def _query(text: Any) -> str | None:
    if not text:
        return None
    try:
        parse_query(str(text))
    except QueryError as error:
        raise QuestionError(f"Its `query` cannot be read. {error}") from error
    return str(text)


def _cell(record: Record) -> PrintedCell | None:
    """A spreadsheet gives it as two columns."""
    cell = record.get("cell") or {name: record.get(f"cell_{name}") for name in PrintedCell._fields}
    if isinstance(cell, dict) and not any(cell.values()):
        return None
    if not (isinstance(cell, dict) and cell.get("printed")):
        raise QuestionError('Give its `cell` as {"label": "Net sales", "printed": "1,234"}.')
    return PrintedCell(str(cell.get("label") or ""), str(cell["printed"]))
