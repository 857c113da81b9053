"""The one way to open a user's file: as bytes, as text however it was saved, and as rows."""

import csv
import gzip
import io
import re
import zlib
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


def read_unpacked(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    """A file's bytes, unpacked if it is gzipped."""
    data = read_bytes(path, max_bytes)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is damaged ({error}). Copy or download it again.") from error
    if len(data) > max_bytes:
        raise InputError(f"{path}: Unpacked, it is over the limit of {max_bytes // MEGABYTE} MB.")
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


def decode(data: bytes, encoding: str | None = None, declared: str | None = None) -> str:
    """As `encoding`, or by its byte-order mark, or else as UTF-8, `declared` or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if not data:
        return ""
    named, usual = [encoding] if encoding else [], ["utf-8", declared or "windows-1252"]
    decoded = UnicodeDammit(data, known_definite_encodings=named, user_encodings=usual)
    text = decoded.unicode_markup or ""
    allowed = 1 if encoding or decoded.detector.sniffed_encoding else len(usual)
    if (
        len(decoded.tried_encodings) > allowed
        or "\0" in text
        or decoded.contains_replacement_characters
    ):
        advice = "Save it as UTF-8, or give a report's --encoding"
        advice = "Check that an encoding has that name" if encoding else advice
        wanted = " or ".join(named or usual)
        raise InputError(f"It is damaged, or not a text file in {wanted}. {advice}.")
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
