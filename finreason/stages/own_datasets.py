"""Adding a user's own questions as a dataset: read, split by report, validate and keep."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from finreason.core.context import run_context
from finreason.core.errors import InputError
from finreason.core.example import SPLITS, Dataset, Example, Split
from finreason.core.files import content_hash
from finreason.core.numbers import DecimalMark
from finreason.core.page import Page
from finreason.documents import read_report
from finreason.registry.datasets import dataset_folder, load_dataset, prepared_names
from finreason.sources.questions import OwnQuestions, read_own_questions
from finreason.sources.records import bad_rows_allowed, name_some
from finreason.stages.datasets import prepare_examples
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)

SHARES: dict[Split, float] = {"train": 0.7, "dev": 0.15, "test": 0.15}
REPORTS_TO_KEEP_WHOLE = 10

_RESERVED_NAMES = ("auto", "finqa", "sample", "rule_records", "report_facts")
_REASONS_SHOWN = 20


def add_dataset(
    run: Run,
    name: str,
    path: Path,
    *,
    replace: bool = False,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Adding to a name again keeps each page in its split, so that test pages stay unseen."""
    dataset_folder(name)  # refuses a bad name before any report is read
    if name in _RESERVED_NAMES:
        raise InputError(f"The name {name} is finreason's own. Choose another.")
    reader = partial(read_report, decimal=decimal, encoding=encoding)
    questions = read_own_questions(path, reader)
    _report_faults(run, name, path, questions)
    earlier = {} if replace else _earlier_splits(name, questions.examples)
    splits = split_examples(questions.examples, questions.chosen_splits, earlier)
    with run_context(force=True):
        return prepare_examples(run, name, splits)


def split_examples(
    examples: Sequence[Example], by_id: Mapping[str, Split], by_page: Mapping[Page, Split]
) -> dict[Split, list[Example]]:
    """Deal whole reports (or, of only a few reports, whole pages) to the neediest split."""
    groups = _grouped(examples)
    if len(groups) < len(SPLITS):
        raise InputError(
            f"The questions are about {len(groups)} page(s), but train, dev and test each need "
            "their own. Add questions about other tables or reports."
        )
    splits: dict[Split, list[Example]] = {split: [] for split in SPLITS}
    fixed = {**by_page, **{e.question.page: by_id[e.id] for e in examples if e.id in by_id}}

    def settled(group: list[Example]) -> Split | None:
        return next(filter(None, (fixed.get(example.question.page) for example in group)), None)

    for group in sorted(groups, key=lambda group: settled(group) is None):
        dealt = settled(group) or min(SPLITS, key=lambda each: len(splits[each]) / SHARES[each])
        for example in group:
            splits[by_id.get(example.id) or fixed.get(example.question.page, dealt)].append(example)
    return splits


def _grouped(examples: Sequence[Example]) -> list[list[Example]]:
    """In an order that looks random, and is the same whatever the order of the file."""
    reports = {example.page_id.rpartition("#")[0] or example.page_id for example in examples}
    groups = defaultdict(list)
    for example in examples:
        report = example.page_id.rpartition("#")[0] if len(reports) >= REPORTS_TO_KEEP_WHOLE else ""
        groups[report or example.page_id].append(example)
    return [groups[key] for key in sorted(groups, key=content_hash)]


def _earlier_splits(name: str, examples: Sequence[Example]) -> dict[Page, Split]:
    if name not in prepared_names():
        return {}
    stored = load_dataset(name).splits
    # A question may be reworded under its id, but may not vanish.
    kept = {(example.question.page, key) for example in examples for key in _keys(example)}
    if lost := [
        example.id
        for example in chain(*stored.values())
        if kept.isdisjoint((example.question.page, key) for key in _keys(example))
    ]:
        raise InputError(
            f"There is already a dataset {name}, with questions or pages that this file lacks: "
            f"{name_some(lost)}. Put them in the file, choose another name, or give --replace."
        )
    return {example.question.page: split for split in SPLITS for example in stored[split]}


def _keys(example: Example) -> tuple[str, str]:
    return example.id, example.question.text


def _report_faults(run: Run, name: str, path: Path, questions: OwnQuestions) -> None:
    left_out = questions.left_out
    total = len(left_out) + len(questions.examples)
    rows = [
        {"dataset": name, "example_id": which, "action": "quarantined", "reason": reason}
        for which, reason in left_out
    ]
    run.add("flagged_rows", rows, even_on_failure=True)
    reasons = "".join(f"\n- {which}: {why}" for which, why in left_out[:_REASONS_SHOWN])
    if len(left_out) > _REASONS_SHOWN:
        reasons += '\nFor the rest: finreason sql "SELECT * FROM flagged_rows"'
    if len(left_out) > bad_rows_allowed(total):
        raise InputError(
            f"{len(left_out)} of the {total} questions in {path} cannot be used, "
            f"so nothing was added.{reasons}"
        )
    if left_out:
        logger.warning("Left out %d of %d questions:%s", len(left_out), total, reasons)
    if questions.unreachable:
        logger.warning(
            "These use a number that is not on their page. They count, "
            "but no model can write their program: %s",
            name_some(questions.unreachable),
        )
