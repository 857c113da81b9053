"""Lists of printed labels with their tags, as counted from the SEC's statement data sets."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from finreason.core.errors import InputError
from finreason.core.report_facts import Statement
from finreason.core.text import MEGABYTE, read_unpacked

_STATEMENTS: dict[str, Statement] = {"IS": "income", "BS": "balance", "CF": "cash flow"}
_COLUMNS = ("stmt", "label", "tag", "taxonomy", "filings")
_MAX_BYTES = 100 * MEGABYTE


class ListedLabel(NamedTuple):
    statement: Statement
    label: str
    tag: str  # `us-gaap:Revenues`
    filings: int  # that print the label with the tag


def read_label_list(path: Path) -> Iterator[ListedLabel]:
    """The lines of the three main statements, from a TSV file that may be gzipped."""
    text = read_unpacked(path, _MAX_BYTES).decode("utf-8-sig", errors="replace")
    rows = csv.DictReader(io.StringIO(text, newline=""), delimiter="\t", restval="")
    try:
        if not set(_COLUMNS) <= set(rows.fieldnames or ()):
            raise InputError(f"{path} needs these columns, between tabs: {', '.join(_COLUMNS)}.")
        for row in rows:
            if not (row["filings"].isdecimal() and int(row["filings"])):
                raise InputError(f"{path}, line {rows.line_num}: filings must be 1 or more.")
            if statement := _STATEMENTS.get(row["stmt"]):
                tag = f"{row['taxonomy']}:{row['tag']}"
                yield ListedLabel(statement, row["label"], tag, int(row["filings"]))
    except csv.Error as error:
        raise InputError(f"{path}, line {rows.line_num}: {error}.") from error
