"""The one way to open a user's file: as bytes, as text however it was saved, and as rows."""

import csv
import io
import json
import re
from collections import Counter
from itertools import chain
from pathlib import Path

from finreason.core.errors import InputError

MEGABYTE = 10**6
MAX_BYTES = 200 * MEGABYTE
DELIMITERS = "\t;|,"  # on a tie the first wins: a comma is the likeliest to be part of a value

_SAMPLE = 100_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_COMMA_IN_NUMBER = re.compile(r"(?<=\d),(?=\d)")


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = b"" if path.stat().st_size > max_bytes else file.read(max_bytes)
            too_large = bool(file.read(1))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if too_large:
        raise InputError(f"{path} is over the limit of {max_bytes // MEGABYTE} MB. Split it.")
    return data


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """A text file's content, with no byte-order mark and with `\\n` ending each line."""
    return decode_file(path, read_bytes(path, max_bytes))


def decode_file(path: Path, data: bytes) -> str:
    """Decode what was read from `path`, naming the file in any error."""
    try:
        return decode(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def decode(data: bytes, encoding: str | None = None, fallback: str | None = None) -> str:
    """Decode as `encoding`; without one, as Unicode, else as `fallback`, else as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    # With no byte-order mark, UTF-16 shows in the first character that has a zero byte.
    start = 0 if data[:1] in b"\xff\xfe\xef" else max(data.find(0), 0) // 2 * 2
    unicode = json.detect_encoding(data[start : start + 4])
    wanted = [unicode, fallback or "windows-1252"] if unicode == "utf-8" else [unicode]
    wanted = [encoding] if encoding else wanted
    decoded = UnicodeDammit(data, known_definite_encodings=wanted)
    text = decoded.unicode_markup or ""
    is_guess = text and len(decoded.tried_encodings) > len(wanted)
    if is_guess or "\0" in text:
        advice = "Check that an encoding has that name" if encoding else "Save it as UTF-8"
        raise InputError(f"It is damaged, or not a text file in {' or '.join(wanted)}. {advice}.")
    # DOS ends a file with Ctrl-Z, and joining files leaves byte-order marks inside.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def sniff_delimiter(text: str) -> str:
    """The delimiter that cuts the most lines into equally many cells; a comma if none does."""
    if declared := _SEPARATOR_LINE.match(text):
        return declared[1]
    lines = [
        _COMMA_IN_NUMBER.sub("", line) if any(d in line for d in "\t;|") else line
        for line in _QUOTED.sub("", text[:_SAMPLE]).split("\n")
    ]

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    best = max(DELIMITERS, key=regularity)
    return best if regularity(best)[0] else ","


def read_delimited(text: str, delimiter: str | None = None) -> list[list[str]]:
    """The rows of CSV, TSV and the like, each cell stripped. A blank line gives an empty row."""
    delimiter = delimiter or sniff_delimiter(text)
    if declared := _SEPARATOR_LINE.match(text):
        text = text[declared.end() :]
    # An unclosed quotation mark would silently swallow every later line, this last one too.
    lines = chain(io.StringIO(text), ["\0"])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        *rows, last = ([cell.strip() for cell in row] for row in reader)
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} cannot be read: {error}.") from error
    if last != ["\0"]:
        raise InputError(f"A quotation mark in row {len(rows) + 1} is never closed. Close it.")
    return rows
