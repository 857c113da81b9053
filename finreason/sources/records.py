"""A file of records: JSON, JSON Lines or delimited text, gzipped or not."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from finreason.core.errors import InputError
from finreason.core.files import user_path
from finreason.core.text import decode_file, read_delimited, read_unpacked
from finreason.sources.download import MAX_BYTES

Record = dict[str, Any]

_SEPARATORS = "{[,;|\t\n"
_MOST_LINES = 1_000_000
_NAMES_SHOWN = 10
_LONGEST_INTEGER = 400
_HEADER_SEARCH_ROWS = 20


class Limits(NamedTuple):
    """A few bytes of text can take a hundred of memory, so values are counted before parsing."""

    size: int  # in bytes, unpacked
    values: int


def read_json(path: Path) -> list[Any]:
    """The items of a JSON list, or each value of a JSON Lines file."""
    return _parse_json(path, _read_text(path))


def read_records(
    path: Path, key_columns: Collection[str], limits: Limits | None = None
) -> list[Any]:
    """The items of a JSON file, or a table's rows below the header that names a key column.

    Field names are normalised in either: `Example ID` is `example_id`.
    """
    text = _read_text(path, limits)
    if text.lstrip().startswith(("[", "{")) or {".json", ".jsonl"} & set(path.suffixes):
        return _with_field_names(path, _parse_json(path, text), key_columns)
    try:
        return _parse_table(read_delimited(text), key_columns)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def report_name(record: Record) -> str | None:
    """The path of the report that a question is about, as the record writes it."""
    name = first_field(record, ("report", "file", "path"))
    return name.strip() if isinstance(name, str) else None


def report_path(folder: Path, name: str) -> Path:
    """Where a report is, if a file in `folder` names it, perhaps with Windows' backslashes."""
    return folder / user_path(name.replace("\\", "/"))


def first_field(record: Record, names: Iterable[str]) -> Any:
    """The value of the first of these fields that is filled in; None if none is."""
    return next((record[name] for name in names if record.get(name) not in (None, "", [])), None)


def name_some(names: Collection[str]) -> str:
    """Ids for a message: the first few, and how many more there are."""
    first = [name[:100] for name in list(names)[:_NAMES_SHOWN]]
    shown = ", ".join(name if name.isprintable() else ascii(name) for name in first)
    hidden = len(names) - _NAMES_SHOWN
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


def bad_rows_allowed(count: int) -> int:
    """More bad rows than this mean a broken file: a tenth, or five of a few, but never all."""
    return min(count - 1, max(5, count // 10))


def _read_text(path: Path, limits: Limits | None = None) -> str:
    text = decode_file(path, read_unpacked(path, limits.size if limits else MAX_BYTES))
    if limits and sum(map(text.count, _SEPARATORS)) > limits.values:
        raise InputError(
            f"{path} holds over {limits.values:,} values, which is the limit. "
            "Keep only the fields that are scored."
        )
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


def _parse_json(path: Path, text: str) -> list[Any]:
    decoder, values = json.JSONDecoder(object_pairs_hook=_object, parse_int=_integer), []
    next_value = re.compile(r"\S").search
    end = 0
    try:
        while start := next_value(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
            if len(values) > _MOST_LINES:
                raise InputError(f"{path} holds over {_MOST_LINES:,} records, which is the limit.")
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be a list of records.") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def _object(pairs: list[tuple[str, Any]]) -> Record:
    """JSON would silently keep the last of two equal keys."""
    record = dict(pairs)
    if len(record) < len(pairs):
        repeated = _repeated(key for key, _ in pairs)
        raise ValueError(f"an object repeats {name_some(repeated)}")
    return record


def _integer(digits: str) -> int | str:
    """Python refuses to read an integer of thousands of digits, which would spoil a whole file."""
    return int(digits) if len(digits) < _LONGEST_INTEGER else digits


def field_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def _with_field_names(path: Path, items: list[Any], key_columns: Collection[str]) -> list[Any]:
    records = []
    for item in items:
        names = list(map(field_name, item)) if isinstance(item, dict) else []
        # A lone object with no key column may be keyed by ids, which must keep their spelling.
        if not names or (len(items) == 1 and set(names).isdisjoint(key_columns)):
            records.append(item)
        elif repeated := _repeated(names):
            raise InputError(f"{path}: More than one field is named {name_some(repeated)}.")
        else:
            records.append(dict(zip(names, item.values(), strict=True)))
    return records


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _parse_table(rows: list[list[str]], key_columns: Collection[str]) -> list[Record]:
    headers = [[field_name(cell) for cell in row] for row in rows[:_HEADER_SEARCH_ROWS]]
    start = next((i for i, header in enumerate(headers) if set(header) & set(key_columns)), None)
    if start is None:
        raise InputError(f"It needs a header row with a column named {next(iter(key_columns))}.")
    header = headers[start]
    if repeated := _repeated(filter(None, header)):
        raise InputError(f"More than one column is named {name_some(sorted(repeated))}.")
    records = []
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if any(row[len(header) :]):
            raise InputError(
                f"Row {number} has more cells than the header. "
                "Put double quotes around a value that holds commas."
            )
        if any(row) and row != rows[start]:
            records.append(dict(zip(header, row, strict=False)))
    return records
