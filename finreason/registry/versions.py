"""A dataset's versions, and what is remembered across them, in `datasets/NAME/history.json`."""

import shutil
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from finreason.core.errors import InputError
from finreason.core.example import Dataset, Split
from finreason.core.files import atomic_path, write_text
from finreason.core.report_example import SAMPLE_FILINGS, ReportDataset
from finreason.registry.datasets import (
    FORMAT_VERSION,
    PREPARED,
    REPORTS,
    dataset_folder,
    dataset_names,
    load_any_dataset,
    read_dataset,
)

SHORT = 12  # characters of a content hash that name a version


class Version(BaseModel):
    version: str
    added_at: datetime


class History(BaseModel):
    format_version: int = FORMAT_VERSION
    versions: list[Version] = []
    marks: dict[str, str] = {}  # the id of the page that has each; empty where several have had it
    splits: dict[str, Split] = {}  # of every page that the dataset has ever had, by its id
    is_watched: bool = True

    def remember(self, page_id: str, split: Split, marks: Iterable[str]) -> None:
        self.splits[page_id] = split
        for mark in marks:
            self.marks[mark] = page_id if self.marks.get(mark, page_id) == page_id else ""


def _stored_history(name: str) -> History:
    path = dataset_folder(name) / "history.json"
    try:
        history = History.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        history = History()
    except ValidationError as error:
        raise InputError(f"{path} is damaged. Restore it, or delete it.") from error
    if history.format_version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer finreason. Upgrade to read it.")
    return history


def read_history(name: str) -> History:
    """A dataset from before there were versions has one: the copy that is there."""
    history = _stored_history(name)
    if current := _current(name):
        version = load_any_dataset(name).content_hash[:SHORT]
        if [own.version for own in history.versions[-1:]] != [version]:
            added_at = datetime.fromtimestamp(current.stat().st_mtime, UTC)
            history.versions.append(Version(version=version, added_at=added_at))
    return history


def save_history(name: str, history: History) -> None:
    """Also keeps the current copy under its version, where nothing ever changes it."""
    if current := _current(name):
        kept = _version_path(name, history.versions[-1].version)
        if not kept.exists():
            with atomic_path(kept) as temporary:
                shutil.copyfile(current, temporary)
    write_text(dataset_folder(name) / "history.json", history.model_dump_json())


def load_version(name: str, wanted: str) -> Dataset | ReportDataset:
    """By its number, from 1, or by the start of its hash."""
    current, versions = load_any_dataset(name), read_history(name).versions
    for number, own in enumerate(versions, 1):
        if wanted == str(number) or (len(wanted) >= 4 and own.version.startswith(wanted)):
            is_current = current.content_hash.startswith(own.version)
            return current if is_current else read_dataset(name, _version_path(name, own.version))
    raise InputError(f"{name} has no version {wanted}. `finreason dataset show {name}` lists them.")


def is_watched(name: str) -> bool:
    return _stored_history(name).is_watched


def watched_names() -> list[str]:
    """FinQA, at hand or not, and then the other datasets that are."""
    own = [name for name in dataset_names() if name not in ("finqa", "sample", SAMPLE_FILINGS)]
    return [*filter(is_watched, ("finqa", *own))]


def _current(name: str) -> Path | None:
    paths = (dataset_folder(name) / file for file in (PREPARED, REPORTS))
    return next(filter(Path.exists, paths), None)


def _version_path(name: str, version: str) -> Path:
    return dataset_folder(name) / "versions" / f"{version}.json"
