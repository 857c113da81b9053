"""A user's labelled questions about whole reports. A `formula` or `operands` is never read."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from finreason.core.errors import InputError
from finreason.core.example import Answer, Split
from finreason.core.files import content_hash
from finreason.core.report_example import ReportExample, ReportQuestion
from finreason.sources.answers import has_decimal_commas, read_answer
from finreason.sources.questions import MAX_QUESTIONS, QuestionError, chosen_split
from finreason.sources.records import Record, read_records, report_name, report_path


class ReportQuestions(NamedTuple):
    examples: list[tuple[ReportExample, Split | None]]
    left_out: list[tuple[str, str]]  # which question, and why


def read_report_questions(path: Path) -> ReportQuestions:
    records = [own if isinstance(own, dict) else {} for own in read_records(path, ["question"])]
    if not 1 <= len(records) <= MAX_QUESTIONS:
        raise InputError(f"{path} needs 1 to {MAX_QUESTIONS:,} questions, not {len(records):,}.")
    decimal_comma = has_decimal_commas(path, [record.get("answer") for record in records])
    found, ids = ReportQuestions([], []), set()
    for number, record in enumerate(records, 1):
        try:
            example = _example(record, path.parent, decimal_comma)
            if example.id in ids:
                raise QuestionError("It repeats an earlier question, or its id.")
            found.examples.append((example, chosen_split(record)))
            ids.add(example.id)
        except QuestionError as error:
            found.left_out.append((str(record.get("id") or f"question {number}"), str(error)))
    return found


def _example(record: Record, folder: Path, decimal_comma: bool) -> ReportExample:
    text, report = record.get("question"), report_name(record)
    if not (isinstance(text, str) and text.strip() and report):
        raise QuestionError("It needs both a `question` and a `report`.")
    if "answer" not in record:
        raise QuestionError("It has no `answer`. Give null where declining is right.")
    rounding = read_answer(record.get("rounding") or 0, decimal_comma)
    if not isinstance(rounding, float) or not 0 <= rounding < math.inf:
        raise QuestionError("Its `rounding` is not a number of 0 or more.")
    return ReportExample(
        str(record.get("id") or f"q-{content_hash(report, text)[:12]}"),
        report,
        ReportQuestion(" ".join(text.split()), report_path(folder, report)),
        _label(record["answer"], decimal_comma),
        rounding,
        *(str(record[name]) if record.get(name) else None for name in ("kind", "format")),
    )


def _label(value: Any, decimal_comma: bool) -> Answer | None:
    if value is None or str(value).strip().lower() in ("", "null"):
        return None
    if (answer := read_answer(value, decimal_comma)) is None:
        raise QuestionError(f"Its answer, {str(value)[:40]!r}, is not a number in full, yes or no.")
    return answer
