"""Anyone's predictions: token lists, program strings or bare answers, in JSON, JSONL or CSV."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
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
from finreason.sources.records import (
    Limits,
    Record,
    field_name,
    first_field,
    name_some,
    read_records,
)
from finreason.sources.replies import read_reply

logger = logging.getLogger(__name__)

LIMITS = Limits(size=50_000_000, values=2_000_000)
ID_FIELDS = ("id", "example_id", "question_id", "uid")
PREDICTION_FIELDS = (
    "predicted",
    "prediction",
    "predicted_program",
    "predicted_answer",
    "program",
    "answer",
)
REPLY_FIELDS = ("reply", "response", "completion", "output")
CONFIDENCE = "confidence"

_CHARACTERS_KEPT, _MOST_FIELDS = 500, 100
_QUOTED_TOKEN = re.compile(r"""(['"])(.*?)\1""")


@dataclass(frozen=True)
class Submission:
    attempts: dict[str, Attempt]  # by id
    fields: list[str]  # that they were read from
    records: dict[str, Record]

    def other_fields(self) -> Iterator[tuple[str, dict[str, Attempt]]]:
        """Each field that was not scored, read as leniently as it can be."""
        names = dict.fromkeys(name for record in self.records.values() for name in record)
        for name in list(names)[:_MOST_FIELDS]:
            if name not in (*self.fields, *ID_FIELDS, CONFIDENCE):
                values = {id_: first_field(own, [name]) for id_, own in self.records.items()}
                comma = any(map(_has_decimal_comma, values.values()))
                filled = {id_: own for id_, own in values.items() if own is not None}
                yield name, {id_: _attempt(own, comma, True) for id_, own in filled.items()}


def read_submission(path: Path, field: str | None = None, are_replies: bool = False) -> Submission:
    """What was submitted for each id. A fault in one prediction only makes that one wrong."""
    records = read_records(path, ID_FIELDS, LIMITS)
    if len(records) == 1 and _maps_ids_to_predictions(records[0]):
        records = [{"id": name, "predicted": value} for name, value in records[0].items()]
    ids = [_id(path, number, record) for number, record in enumerate(records, 1)]
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise InputError(f"{path} repeats these ids; keep one of each: {name_some(repeated)}.")
    records = list(map(_with_inner_fields, records))
    fields = _scored_fields(path, records, field, are_replies) if records else []
    values = [first_field(record, fields) for record in records]
    decimal_comma = has_decimal_commas(path, values)
    confidences = _confidences(path, dict(zip(ids, records, strict=True)))
    attempts = {
        name: replace(_attempt(value, decimal_comma, are_replies), confidence=confidences.get(name))
        for name, value in zip(ids, values, strict=True)
    }
    used = {
        next((own for own in fields if first_field(record, [own]) is not None), "")
        for record in records
    }
    return Submission(
        attempts, [own for own in fields if own in used], dict(zip(ids, records, strict=True))
    )


def _with_inner_fields(record: Record) -> Record:
    """`{"output": {"answer": 5}}` also has the field `output.answer`."""
    inner = {
        f"{name}.{field_name(key)}": value
        for name, own in record.items()
        if isinstance(own, dict)
        for key, value in own.items()
    }
    return record | inner if inner else record


def _scored_fields(
    path: Path, records: list[Record], field: str | None, are_replies: bool
) -> list[str]:
    """A record's prediction is in the first of these that it fills."""
    present = dict.fromkeys(name for record in records for name in record)
    if field:
        if field_name(field) not in present:
            raise InputError(f"{path} has no field {field!r}. It has: {name_some(present)}.")
        return [field_name(field)]
    if are_replies and (replies := [name for name in REPLY_FIELDS if name in present]):
        return replies
    usual = [name for name in PREDICTION_FIELDS if name in present]
    if not usual:
        raise InputError(
            f"{path} has no field named any of: {', '.join(PREDICTION_FIELDS)}. "
            "Name the one to score with --field."
        )
    # Beside a field that says it is predicted, a plain `program` or `answer` is the gold one.
    return [name for name in usual if "predict" in name] or usual


def _confidences(path: Path, records: dict[str, Record]) -> dict[str, float]:
    given = {id_: first_field(record, [CONFIDENCE]) for id_, record in records.items()}
    read = {id_: read_answer(own, _has_decimal_comma(own)) for id_, own in given.items()}
    sound = {id_: own for id_, own in read.items() if isinstance(own, float) and 0 <= own <= 1}
    if odd := [id_ for id_, own in given.items() if own is not None and id_ not in sound]:
        logger.warning(
            "%s: a confidence is from 0 to 1, so these have none: %s.", path, name_some(odd)
        )
    return sound


def _has_decimal_comma(value: Any) -> bool:
    return read_answer(value) is None and read_answer(value, decimal_comma=True) is not None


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


def _attempt(value: Any, decimal_comma: bool, is_reply: bool) -> Attempt:
    strict = _strict_attempt(value, decimal_comma)
    if not is_reply or strict.answer is not None:
        return strict
    text = value[0] if isinstance(value, list) and len(value) == 1 else value
    if not isinstance(text, str | int | float) or (strict.program and str(text).startswith("[")):
        return strict
    lenient = read_reply(str(text))
    return strict if lenient == Attempt() else lenient


def _strict_attempt(value: Any, decimal_comma: bool) -> Attempt:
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
