"""Prepared datasets in the home folder: `datasets/NAME/`.

`prepared.json` holds the validated examples, each page once, and names the folder beside it that
keeps the files they came from. A dataset of whole reports has `reports.json` and copies of the
reports instead. Either is written last, so an interrupted preparation changes nothing.
"""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from finreason.core.errors import InputError
from finreason.core.example import (
    SPLITS,
    Dataset,
    Example,
    Gold,
    Question,
    Split,
    mixture,
    names_in,
)
from finreason.core.files import atomic_path, file_hash, write_text
from finreason.core.page import Page
from finreason.core.report_example import PrintedCell, ReportDataset, ReportExample, ReportQuestion
from finreason.core.settings import home

FORMAT_VERSION = 1
PREPARED, REPORTS = "prepared.json", "reports.json"
BUILT_IN = ("finqa", "tatqa", "sample")

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


def dataset_folder(name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} is not a dataset's name. Use up to 64 lower-case letters, digits, - and _."
        )
    return home() / "datasets" / name


def prepared_names() -> list[str]:
    return sorted(path.parent.name for path in (home() / "datasets").glob("*/prepared.json"))


def dataset_names() -> list[str]:
    """With those of whole reports."""
    whole = (path.parent.name for path in (home() / "datasets").glob(f"*/{REPORTS}"))
    return sorted({*prepared_names(), *whole})


def is_built_in(name: str) -> bool:
    """Of the datasets of pages. A user's own `tatqa`, known by its test split, keeps the name."""
    if name == "tatqa" and name in dataset_names():
        return not is_of_whole_reports(name) and "test" not in kept_files(name)
    return name in BUILT_IN


def has_test_split(name: str) -> bool:
    return name != "tatqa" or not is_built_in(name)


def is_of_whole_reports(name: str) -> bool:
    return (dataset_folder(name) / REPORTS).exists()


def load_any_dataset(name: str) -> Dataset | ReportDataset:
    if is_of_whole_reports(name):
        return read_dataset(name, dataset_folder(name) / REPORTS)
    return load_dataset(name)


def load_report_dataset(name: str) -> ReportDataset:
    dataset = load_any_dataset(name)
    if not isinstance(dataset, ReportDataset):
        raise InputError(
            f"{name} has questions on single pages. The finder learns from a dataset that was "
            "added with --whole-reports, or by `finreason correct`."
        )
    return dataset


def read_dataset(name: str, path: Path) -> Dataset | ReportDataset:
    stored = _read(name, path)
    if "pages" in stored:
        return _with_pages(name, stored)
    splits = {
        split: tuple(_report_example(name, row) for row in stored["splits"][split])
        for split in SPLITS
    }
    return ReportDataset(name, stored["content_hash"], splits, stored.get("is_official", False))


def _report_example(name: str, row: list[Any]) -> ReportExample:
    id_, page_id, text, report, options, labels = row
    question = ReportQuestion(text, dataset_folder(name) / report, *options)
    example = ReportExample(id_, page_id, question, *labels)
    return replace(example, cell=example.cell and PrintedCell(*example.cell))


def report_rows(name: str, splits: Mapping[Split, Sequence[ReportExample]]) -> dict[Split, object]:
    return {
        split: [
            [
                own.id,
                own.page_id,
                own.question.text,
                own.question.report.relative_to(dataset_folder(name)).as_posix(),
                (own.question.decimal, own.question.encoding),
                own.labels,
            ]
            for own in examples
        ]
        for split, examples in splits.items()
    }


def save_report_dataset(dataset: ReportDataset) -> None:
    stored = {
        "format_version": FORMAT_VERSION,
        "content_hash": dataset.content_hash,
        "is_official": dataset.is_official,
        "splits": report_rows(dataset.name, dataset.splits),
    }
    write_text(dataset_folder(dataset.name) / REPORTS, json.dumps(stored))


def kept_files(name: str) -> dict[Split, Path]:
    """The files that the prepared copy was made from."""
    return {split: dataset_folder(name) / path for split, path in _read(name)["files"].items()}


def load_dataset(name: str) -> Dataset:
    """A pipeline's stages get the same object, so that each page is parsed once."""
    try:
        version = file_hash(dataset_folder(name) / "prepared.json")
    except FileNotFoundError:
        version = ""
    return _load(name, version)


def load_mixture(names: str) -> Dataset:
    return mixture([load_dataset(name) for name in names_in(names)])


@lru_cache(maxsize=4)
def _load(name: str, _version: str) -> Dataset:
    return _with_pages(name, _read(name))


def _with_pages(name: str, stored: dict[str, Any]) -> Dataset:
    pages = [
        Page(tuple(before), tuple(map(tuple, table)), tuple(after))
        for before, table, after in stored["pages"]
    ]
    splits = {
        split: tuple(
            Example(id_, page_id, Question(text, pages[page]), Gold(program, answer, tuple(keys)))
            for id_, page_id, text, page, program, answer, keys in stored["splits"][split]
        )
        for split in SPLITS
    }
    return Dataset(name, stored["content_hash"], splits, stored["is_official"])


def save_dataset(dataset: Dataset, files: Mapping[Split, Path]) -> None:
    folder = dataset_folder(dataset.name)
    kept = folder / f"files-{dataset.content_hash[:12]}"
    for path in files.values():
        with atomic_path(kept / path.name) as copy:
            shutil.copyfile(path, copy)
    pages: dict[Page, int] = {}
    splits = {
        split: [_row(example, pages) for example in examples]
        for split, examples in dataset.splits.items()
    }
    stored = {
        "format_version": FORMAT_VERSION,
        "content_hash": dataset.content_hash,
        "is_official": dataset.is_official,
        "files": {split: f"{kept.name}/{path.name}" for split, path in files.items()},
        "pages": [(page.before, page.table, page.after) for page in pages],
        "splits": splits,
    }
    write_text(folder / "prepared.json", json.dumps(stored))
    for older in set(folder.glob("files-*")) - {kept}:
        shutil.rmtree(older)


def _row(example: Example, pages: dict[Page, int]) -> tuple[object, ...]:
    question, gold = example.question, example.gold
    page = pages.setdefault(question.page, len(pages))
    labels = gold.program, gold.answer, gold.fact_keys
    return example.id, example.page_id, question.text, page, *labels


def _read(name: str, path: Path | None = None) -> dict[str, Any]:
    if path is None and is_of_whole_reports(name):
        raise InputError(
            f"{name} is a dataset of whole reports, which only the finder is trained on. "
            f"Run `finreason run --dataset {name}`."
        )
    path = path or dataset_folder(name) / PREPARED
    if name in BUILT_IN:
        remedy = f"`finreason run --dataset {name}`"
    elif name == "corrections":
        remedy = "`finreason correct REPORT QUESTION --answer N`"
    else:
        remedy = f"`finreason dataset add {name} FILE`"
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        version = stored["format_version"]
    except FileNotFoundError:
        others = f" Prepared so far: {', '.join(prepared_names())}." if prepared_names() else ""
        raise InputError(f"There is no dataset {name} yet. Run {remedy}.{others}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Delete it, then run {remedy}.") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer finreason. Upgrade to read it.")
    return stored
