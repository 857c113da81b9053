"""Adding a user's own questions as a dataset: read, split by report, validate and keep."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from filelock import FileLock

from finreason.core.context import run_context
from finreason.core.errors import InputError
from finreason.core.example import SPLITS, Dataset, Example, Split
from finreason.core.files import content_hash
from finreason.core.numbers import DecimalMark
from finreason.core.page import Page
from finreason.core.report_example import OUR_REPORT_DATASETS, ReportDataset, ReportExample
from finreason.documents.reading import read_report
from finreason.registry.datasets import dataset_folder, dataset_names, is_built_in, load_any_dataset
from finreason.registry.models import stored_models
from finreason.registry.trained_pages import trained_on
from finreason.registry.versions import History, load_version, read_history, save_history
from finreason.sources.near_copies import PagesByContent
from finreason.sources.page_marks import page_marks
from finreason.sources.questions import read_own_questions
from finreason.sources.records import bad_rows_allowed, name_some
from finreason.stages.data.datasets import prepare_examples
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)

SHARES: dict[Split, float] = {"train": 0.7, "dev": 0.15, "test": 0.15}
REPORTS_TO_KEEP_WHOLE = 10

_RESERVED_NAMES = ("auto", "finqa", "sample", "rule_records", "report_facts", *OUR_REPORT_DATASETS)
_REASONS_SHOWN = 20

_Faults = Sequence[tuple[str, str]]


@dataclass
class NewVersion:
    earlier: Dataset | ReportDataset | None
    history: History
    may_lose: bool

    def check_nothing_is_lost(
        self, examples: Sequence[Example | ReportExample], left_out: Collection[str]
    ) -> None:
        """A question may be reworded under its id, but may not vanish unless that is meant."""
        if self.earlier is None or self.may_lose:
            return
        ids = {*left_out, *(own.id for own in examples)}
        texts = {(own.page_id, own.question.text) for own in examples}
        if lost := [
            own.id
            for split in self.earlier.splits.values()
            for own in split
            if own.id not in ids and (own.page_id, own.question.text) not in texts
        ]:
            raise InputError(
                f"There is already a dataset {self.earlier.name}, with questions or pages that "
                f"this file lacks: {name_some(lost)}. Put them in the file, choose another name, "
                "or give --replace."
            )


@contextmanager
def new_version(
    name: str, is_whole_reports: bool, may_lose: bool, is_ours: bool = False
) -> Iterator[NewVersion]:
    folder = dataset_folder(name)  # refuses a bad name before any report is read
    is_taken = name in _RESERVED_NAMES or (name in dataset_names() and is_built_in(name))
    if is_taken and not is_ours:
        raise InputError(f"The name {name} is finreason's own. Choose another.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{name}.adding.lock")):
        earlier = load_any_dataset(name) if name in dataset_names() else None
        if earlier and isinstance(earlier, ReportDataset) != is_whole_reports:
            flag = "without" if is_whole_reports else "with"
            raise InputError(f"{name} was added {flag} --whole-reports. Choose another name.")
        version = NewVersion(earlier, read_history(name), may_lose)
        if earlier:
            save_history(name, version.history)
        yield version
        version.history.versions = read_history(name).versions
        save_history(name, version.history)


def add_dataset(
    run: Run,
    name: str,
    path: Path,
    *,
    replace: bool = False,
    resplit: bool = False,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
) -> Dataset:
    """A page keeps its split in every later version, so that test pages stay unseen."""
    with new_version(name, is_whole_reports=False, may_lose=replace or resplit) as version:
        history, earlier = version.history, version.earlier
        if isinstance(earlier, Dataset):
            _remember_unmarked(history, earlier)
        reader = partial(read_report, decimal=decimal, encoding=encoding)
        questions = read_own_questions(path, reader, history.marks)
        examples, left_out, unread = questions.examples, questions.left_out, questions.unread
        report_faults(run, name, path, len(examples), left_out, unread)
        if questions.unreachable:
            logger.warning(
                "These use a number that is not on their page. They count, "
                "but no model can write their program: %s",
                name_some(questions.unreachable),
            )
        unread_ids = [
            own.id
            for rows in (earlier.splits.values() if earlier else ())
            for own in rows
            if _report_of(own.page_id) in questions.unread_reports
        ]
        version.check_nothing_is_lost(examples, unread_ids)
        if resplit and history.splits:
            logger.warning(
                "The pages are dealt again, so earlier models may have seen dev and test."
            )
            history.splits.clear()
        dealt_pages = _dealt_pages(name, history, examples)
        splits = split_examples(examples, questions.chosen_splits, history.splits, dealt_pages)
        with run_context(force=True):
            dataset = prepare_examples(run, name, splits)
        dealt = {own.page_id: split for split in SPLITS for own in splits[split]}
        for page_id, split in dealt.items():
            history.remember(page_id, split, questions.marks[page_id])
    _warn_of_seen_pages(dataset)
    return dataset


def _remember_unmarked(history: History, dataset: Dataset) -> None:
    """The pages of a dataset from before there were versions."""
    remembered = set(history.splits)
    for split, examples in dataset.splits.items():
        for own in (own for own in examples if own.page_id not in remembered):
            marks = page_marks(own.question.page, [own.question.text], _report_of(own.page_id))
            history.remember(own.page_id, split, marks)


def _dealt_pages(name: str, history: History, examples: Sequence[Example]) -> dict[str, Page]:
    """Every page that has a split, from the latest version that holds it."""
    pages = {own.page_id: own.question.page for own in examples}
    for version in reversed(history.versions):
        if history.splits.keys() <= pages.keys():
            break
        with suppress(InputError):  # a version that was removed
            if isinstance(dataset := load_version(name, version.version), Dataset):
                rows = chain(*dataset.splits.values())
                pages = {own.page_id: own.question.page for own in rows} | pages
    return {page_id: page for page_id, page in pages.items() if page_id in history.splits}


def _report_of(page_id: str) -> str:
    return page_id.rpartition("#")[0]


def split_examples(
    examples: Sequence[Example],
    by_id: Mapping[str, Split],
    by_page: Mapping[str, Split],
    dealt_pages: Mapping[str, Page],
) -> dict[Split, list[Example]]:
    """Deal whole reports (or, of only a few reports, whole pages) to the neediest split.

    A new page that is a near copy of another joins that one.
    """
    groups = _grouped(examples)
    if len(groups) < len(SPLITS):
        raise InputError(
            f"The questions are about {len(groups)} page(s), but train, dev and test each need "
            "their own. Add questions about other tables or reports."
        )
    splits: dict[Split, list[Example]] = {split: [] for split in SPLITS}
    fixed = {**by_page, **{own.page_id: by_id[own.id] for own in examples if own.id in by_id}}
    # A report's new pages join its earlier ones, even those that no question is about any more.
    earlier_split = {_report_of(page_id): split for page_id, split in fixed.items()} | fixed
    placed = PagesByContent[Split]()
    for page_id, page in (
        {own.page_id: own.question.page for own in examples} | dict(dealt_pages)
    ).items():
        if page_id in fixed:
            placed.add(fixed[page_id], page)
    for key, group in sorted(groups.items(), key=lambda item: item[0] not in earlier_split):
        dealt = earlier_split.get(key) or min(
            SPLITS, key=lambda each: len(splits[each]) / SHARES[each]
        )
        for example in group:
            page_id, page = example.page_id, example.question.page
            if page_id not in fixed:
                fixed[page_id] = min(placed.like(page), key=SPLITS.index, default=dealt)
                placed.add(fixed[page_id], page)
            splits[by_id.get(example.id) or fixed[page_id]].append(example)
    return splits


def _grouped(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """In an order that looks random, and is the same whatever the order of the file."""
    reports = {_report_of(example.page_id) or example.page_id for example in examples}
    groups = defaultdict(list)
    for example in examples:
        report = _report_of(example.page_id) if len(reports) >= REPORTS_TO_KEEP_WHOLE else ""
        groups[report or example.page_id].append(example)
    return {key: groups[key] for key in sorted(groups, key=content_hash)}


def _warn_of_seen_pages(dataset: Dataset) -> None:
    held_out = (*dataset.splits["dev"], *dataset.splits["test"])
    for manifest in stored_models().values():
        if seen := [own.id for own in trained_on(manifest, dataset.name, held_out)]:
            logger.warning(
                "%s was trained on the pages of these dev or test questions: %s",
                manifest.model_id,
                name_some(seen),
            )


def report_faults(
    run: Run, name: str, path: Path, usable: int, left_out: _Faults, unread: _Faults
) -> None:
    """`unread` are those whose report cannot be read, which says nothing against the rest."""
    faults = [*left_out, *unread]
    total = len(faults) + usable
    rows = [
        {"dataset": name, "example_id": which, "action": "quarantined", "reason": reason}
        for which, reason in faults
    ]
    run.add("flagged_rows", rows, even_on_failure=True)
    reasons = "".join(f"\n- {which}: {why}" for which, why in faults[:_REASONS_SHOWN])
    if len(faults) > _REASONS_SHOWN:
        reasons += '\nFor the rest: finreason sql "SELECT * FROM flagged_rows"'
    if len(left_out) > bad_rows_allowed(total) or len(unread) > usable:
        raise InputError(
            f"{len(faults)} of the {total} questions in {path} cannot be used, "
            f"so nothing was added.{reasons}"
        )
    if faults:
        logger.warning("Left out %d of %d questions:%s", len(faults), total, reasons)
