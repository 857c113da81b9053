"""Anyone's predictions: token lists, program strings or bare answers, in JSON, JSONL or CSV."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from finreason.core.errors import InputError
from finreason.rules.programs.language import (
    MAX_CHARACTERS,
    ProgramError,
    parse_program,
    parse_tokens,
)
from finreason.rules.programs.scorer import Attempt
from finreason.sources.answers import has_decimal_commas, read_answer
from finreason.sources.records import first_field, name_some, read_records

ID_FIELDS = ("id", "example_id", "question_id", "uid")
PREDICTION_FIELDS = (
    "predicted",
    "prediction",
    "predicted_program",
    "predicted_answer",
    "program",
    "answer",
)

_CHARACTERS_KEPT = 500
_QUOTED_TOKEN = re.compile(r"""(['"])(.*?)\1""")


def read_predictions(path: Path) -> dict[str, Attempt]:
    """What was submitted for each id. A fault in one prediction only makes that one wrong."""
    records = read_records(path, ID_FIELDS)
    if len(records) == 1 and _maps_ids_to_predictions(records[0]):
        records = [{"id": name, "predicted": value} for name, value in records[0].items()]
    ids = [_id(path, number, record) for number, record in enumerate(records, 1)]
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise InputError(f"{path} repeats these ids; keep one of each: {name_some(repeated)}.")
    present = {name for record in records for name in PREDICTION_FIELDS if name in record}
    if records and not present:
        raise InputError(f"{path} has no field named any of: {', '.join(PREDICTION_FIELDS)}.")
    # Beside a field that says it is predicted, a plain `program` or `answer` is the gold one.
    fields = [name for name in PREDICTION_FIELDS if name in present and "predict" in name]
    values = [first_field(record, fields or PREDICTION_FIELDS) for record in records]
    decimal_comma = has_decimal_commas(path, values)
    return {name: _attempt(value, decimal_comma) for name, value in zip(ids, values, strict=True)}


def _maps_ids_to_predictions(record: Any) -> bool:
    return isinstance(record, dict) and not record.keys() & {*ID_FIELDS, *PREDICTION_FIELDS}


def _id(path: Path, number: int, record: Any) -> str:
    name = first_field(record, ID_FIELDS) if isinstance(record, dict) else None
    if not isinstance(name, str | int):
        raise InputError(
            f"{path}: prediction {number} has no id. "
            'Write each as {"id": "...", "predicted": "divide(8.1, 56.0)"}.'
        )
    return str(name).strip()


def _attempt(value: Any, decimal_comma: bool) -> Attempt:
    if (answer := read_answer(value, decimal_comma)) is not None:
        return Attempt(answer=answer)
    if isinstance(value, str) and value.startswith("["):  # a token list, as a CSV cell holds it
        value = [token for _, token in _QUOTED_TOKEN.findall(value[:MAX_CHARACTERS])]
    try:
        if isinstance(value, str):
            return Attempt(parse_program(value))
        if isinstance(value, list) and all(isinstance(t, str | int | float) for t in value):
            return Attempt(parse_tokens([str(token) for token in value]))
    except ProgramError:
        text = value if isinstance(value, str) else " ".join(map(str, value))
        return Attempt(text=text[:_CHARACTERS_KEPT])
    return Attempt()
