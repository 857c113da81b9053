"""FinQA's files, and any others in their layout.

Only the page, the question and the labels are read. The other fields of the official files are
other systems' outputs, which no model here may see.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from finreason.core.errors import InputError
from finreason.core.example import SPLITS, Example, Gold, Question, Split
from finreason.core.files import content_hash, write_text
from finreason.core.page import Page
from finreason.sources.answers import read_answer
from finreason.sources.download import fetch_files
from finreason.sources.records import Record, read_json

PINNED_URL = "https://raw.githubusercontent.com/czyssrs/FinQA/0f16e2867befa6840783e58be38c9efb9229d742/dataset"
CHECKSUMS = {
    "train.json": "49f237eb9779b569473b26b08048867d04635a7cc39ad6a7a5664c55bb428db6",
    "dev.json": "a847fb7e0d61a3125a1e2909852df6b89f1ee64d2c5ff1bf689e332214deee51",
    "test.json": "831dbfb2e785dbc227f895ce3f24046433467aec67b09db2bd6ac7692a8a30dc",
}
OFFICIAL_COUNTS: dict[Split, int] = {"train": 6251, "dev": 883, "test": 1147}


@dataclass(frozen=True)
class Entry:
    """One record of a file. Each field that is missing or malformed is named, and left blank."""

    example: Example
    bad_fields: tuple[str, ...]


def fetch_finqa(source: str | None, splits: Sequence[Split] = SPLITS) -> dict[Split, Path]:
    checksums = {f"{split}.json": CHECKSUMS[f"{split}.json"] for split in splits}
    files = fetch_files("finqa", PINNED_URL, checksums, source)
    return {split: files[f"{split}.json"] for split in splits}


def read_entries(path: Path) -> list[Entry]:
    """Every record, however faulty. Questions on one page share one Page, and so its facts."""
    pages: dict[Page, Page] = {}
    return [
        read_entry(record, f"{path.name.split('.')[0]}-{number}", pages)
        for number, record in enumerate(read_json(path), 1)
    ]


def read_examples(path: Path) -> list[Example]:
    return _read_complete(path, optional=set())


def read_questions(path: Path) -> list[tuple[str, Question]]:
    """Each id and question, whether or not the file has labels. A missing id is made up."""
    examples = _read_complete(path, optional={"id", "qa.program", "qa.exe_ans"})
    return [(example.id, example.question) for example in examples]


def _read_complete(path: Path, optional: set[str]) -> list[Example]:
    entries = read_entries(path)
    if not entries:
        raise InputError(f"{path} holds no questions.")
    for number, entry in enumerate(entries, 1):
        if bad_fields := [name for name in entry.bad_fields if name not in optional]:
            raise InputError(
                f"{path} is not in FinQA's layout: "
                f"record {number} has no usable {', '.join(bad_fields)}."
            )
    return [entry.example for entry in entries]


def read_entry(record: Any, default_id: str, pages: dict[Page, Page]) -> Entry:
    record = record if isinstance(record, dict) else {}
    qa = record["qa"] if isinstance(record.get("qa"), dict) else {}
    fields: dict[str, Any] = {
        "id": _text(record.get("id")),
        "pre_text": _texts(record.get("pre_text", [])),
        "table": _table(record.get("table")),
        "post_text": _texts(record.get("post_text", [])),
        "qa.question": _text(qa.get("question")),
        "qa.program": _text(qa.get("program")),
        "qa.exe_ans": read_answer(qa.get("exe_ans")),
    }
    page = Page(fields["pre_text"] or (), fields["table"] or (), fields["post_text"] or ())
    page = pages.setdefault(page, page)
    answer, fact_keys = fields["qa.exe_ans"], qa.get("gold_inds")
    example = Example(
        id=fields["id"] or default_id,
        page_id=_text(record.get("filename")) or f"page-{content_hash(astuple(page))[:12]}",
        question=Question(fields["qa.question"] or "", page),
        gold=Gold(
            fields["qa.program"] or "",
            "" if answer is None else answer,
            tuple(map(str, fact_keys)) if isinstance(fact_keys, dict | list) else (),
        ),
    )
    return Entry(example, tuple(name for name, value in fields.items() if value is None))


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    write_text(path, json.dumps([_record(example) for example in examples]))


def _record(example: Example) -> Record:
    page, gold = example.question.page, example.gold
    return {
        "id": example.id,
        "filename": example.page_id,
        "pre_text": page.before,
        "table": page.table,
        "post_text": page.after,
        "qa": {
            "question": example.question.text,
            "program": gold.program,
            "exe_ans": gold.answer,
            "gold_inds": gold.fact_keys,
        },
    }


def _text(value: Any) -> str | None:
    if not (isinstance(value, str | int) and str(value).strip()):
        return None
    return str(value).encode(errors="replace").decode()  # JSON can hold half a surrogate pair


def _texts(value: Any) -> tuple[str, ...] | None:
    if isinstance(value, str):
        return (value,)
    if not isinstance(value, list) or any(isinstance(item, list | dict) for item in value):
        return None
    return tuple("" if item is None else str(item) for item in value)


def _table(value: Any) -> tuple[tuple[str, ...], ...] | None:
    if not isinstance(value, list):
        return None
    rows = [_texts(row) if isinstance(row, list) else None for row in value]
    return None if None in rows else tuple(row for row in rows if row is not None)
