"""The questions in this folder, as a dataset. Each company's filings are in one split."""

import csv
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from finreason.core.errors import InputError
from finreason.core.example import SPLITS, Split
from finreason.core.files import content_hash
from finreason.core.report_example import OUR_QUESTIONS, ReportDataset, ReportExample
from finreason.core.settings import home, source_setting
from finreason.sources.download import fetch_files, unpacked_hash
from finreason.sources.report_questions import read_report_questions

FOLDER = Path(__file__).parent

# The code was tuned on the dev companies' other questions, so those would flatter a model.
_UNREAD = "unread-"


class PinnedFiling(NamedTuple):
    report: str  # as the questions name it
    company: str
    split: str
    url: str
    sha256: str


@cache
def pinned_filings() -> dict[str, PinnedFiling]:
    with (FOLDER / "filings.csv").open(encoding="utf-8", newline="") as file:
        return {row["report"]: PinnedFiling(**row) for row in csv.DictReader(file)}


@cache
def written_questions() -> tuple[ReportExample, ...]:
    """Without their filings: each `page_id` is a key of `pinned_filings`."""
    examples: list[ReportExample] = []
    for path in sorted(FOLDER.glob("*.jsonl")):
        found = read_report_questions(path)
        if found.left_out:
            raise InputError(f"{path}, {': '.join(found.left_out[0])}")
        examples += [example for example, _ in found.examples]
    return tuple(examples)


def shipped_questions(
    source: str | Path | None = None, splits: Collection[Split] = ("train", "dev")
) -> ReportDataset:
    """Fetches the filings of these splits. Raises UnavailableError if they cannot be had."""
    source, pins = str(source) if source else source_setting("filings"), pinned_filings()
    examples = [
        own
        for own in written_questions()
        if (split := pins[own.page_id].split) in splits
        and (split != "dev" or own.id.startswith(_UNREAD))
    ]
    reports = dict.fromkeys(own.page_id for own in examples)
    paths = {report: _fetched(pins[report], source) for report in reports}
    hashes = {report: unpacked_hash(path) for report, path in paths.items()}
    dealt = {
        split: tuple(
            own.about(paths[own.page_id]) for own in examples if pins[own.page_id].split == split
        )
        for split in SPLITS
    }
    labelled = [(own.page_id, own.question.text, *own.labels) for own in examples]
    is_official = all(pins[report].sha256 == own for report, own in hashes.items())
    return ReportDataset(OUR_QUESTIONS, content_hash(labelled, hashes), dealt, is_official)


def _fetched(pin: PinnedFiling, source: str | None) -> Path:
    name = pin.report.removesuffix(".gz")
    if source:
        return fetch_files("filings", "", {name: pin.sha256}, source)[name]
    from finreason.sources.transfer import fetch_pinned

    return fetch_pinned(pin.url, home() / "downloads" / "filings" / name, pin.sha256)
