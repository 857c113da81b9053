"""Gets questions about whole reports ready to train on: ours, the sample, or a team's."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from finreason.ask.finding.lessons import right_facts
from finreason.core.context import is_forced, show_progress
from finreason.core.errors import InputError, UnavailableError
from finreason.core.example import SPLITS
from finreason.core.report_example import (
    OUR_QUESTIONS,
    OUR_REPORT_DATASETS,
    SAMPLE_FILINGS,
    ReportDataset,
    ReportExample,
)
from finreason.core.report_facts import Filing
from finreason.core.settings import source_setting
from finreason.registry.datasets import dataset_names, load_report_dataset
from finreason.registry.filings import ReportFile
from finreason.rules.finance.wording import company_key
from finreason.sources.filing_questions.loading import pinned_filings, shipped_questions
from finreason.sources.filing_questions.sample import write_sample
from finreason.stages.data.own_datasets import new_version
from finreason.stages.data.report_datasets import keep_dataset, keep_report
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run, record_run

logger = logging.getLogger(__name__)

_WAYS_TO_FILINGS = "To use the filings, set FINREASON_FILINGS to a folder or mirror URL with them."


def prepare_report_questions(run: Run, name: str, source: str | None = None) -> ReportDataset:
    """`auto` is our questions, or the sample if no source is set and the download fails."""
    if source and name not in ("auto", OUR_QUESTIONS):
        raise InputError(f"--source says where our filings are, so it cannot go with {name}.")
    if name in ("auto", OUR_QUESTIONS):
        dataset = _ours(source or source_setting("filings"), may_use_sample=name == "auto")
    else:
        dataset = _sample() if name == SAMPLE_FILINGS else load_report_dataset(name)
    run.describe(
        dataset=dataset.name, data_hash=dataset.content_hash, data_is_official=dataset.is_official
    )
    if is_forced() or not _was_validated(dataset):
        _validate(run, dataset)
    if dataset.name not in OUR_REPORT_DATASETS:
        _prepare_ours_too(run)
    return dataset


def _prepare_ours_too(run: Run) -> None:
    """Fine-tuning mixes our questions in with a team's, and the gate checks them."""
    try:
        with record_run("prepare-data", parent_run_id=run.run_id) as own:
            prepare_report_questions(own, OUR_QUESTIONS)
    except UnavailableError as error:
        logger.warning("%s Without them the gate cannot pass a fine-tuned finder.", error)


def _ours(source: str | None, may_use_sample: bool) -> ReportDataset:
    try:
        return _kept(shipped_questions(source, SPLITS))
    except UnavailableError as error:
        if not source and OUR_QUESTIONS in dataset_names():
            return load_report_dataset(OUR_QUESTIONS)
        if source or not may_use_sample:
            raise UnavailableError(f"{error}\n{_WAYS_TO_FILINGS}") from error
        logger.warning(
            "%s The finder is trained on invented reports, and displaces no champion. %s",
            *(error, _WAYS_TO_FILINGS),
        )
    return _sample()


def _sample() -> ReportDataset:
    with TemporaryDirectory() as folder:
        written = write_sample(Path(folder))
        return _kept(
            ReportDataset(SAMPLE_FILINGS, "", {own: tuple(written[own]) for own in SPLITS})
        )


def _kept(dataset: ReportDataset) -> ReportDataset:
    with new_version(dataset.name, is_whole_reports=True, may_lose=True, is_ours=True):
        reports = {own.question.report for split in dataset.splits.values() for own in split}
        copies = {report: keep_report(dataset.name, report) for report in reports}
        splits = {
            split: [own.about(copies[own.question.report]) for own in examples]
            for split, examples in dataset.splits.items()
        }
        return keep_dataset(dataset.name, splits, dataset.is_official)


def _was_validated(dataset: ReportDataset) -> bool:
    sql = """
        select 1 from runs semi join data_quality using (run_id)
        where status = 'completed' and dataset = ? and data_hash = ?
    """
    return bool(fetch(sql, [dataset.name, dataset.content_hash]))


def _validate(run: Run, dataset: ReportDataset) -> None:
    from finreason.warehouse.quality.report_questions import (
        CheckedQuestion,
        validate_report_questions,
    )

    split_of = {own.id: split for split, examples in dataset.splits.items() for own in examples}
    rows = []
    for filing, company, examples in by_report(
        own for each in dataset.splits.values() for own in each
    ):
        for own in examples:
            is_lost = own.cell and not right_facts(own, filing)
            reason = "Its cell is not among the report's facts." if is_lost else None
            asked = f"{own.page_id}: {own.question.text}"
            rows.append(CheckedQuestion(own.id, split_of[own.id], company, asked, reason))
    validate_report_questions(run, dataset.name, rows, dataset.name == OUR_QUESTIONS)


def by_report(
    examples: Iterable[ReportExample],
) -> Iterator[tuple[Filing, str, list[ReportExample]]]:
    """Each report's facts, its company and its questions."""
    grouped = defaultdict(list)
    for own in examples:
        grouped[own.question.report, own.question.decimal, own.question.encoding].append(own)
    for done, (file, asked) in enumerate(grouped.items(), 1):
        filing, page_id = ReportFile(*file).filing(), asked[0].page_id
        pin = pinned_filings().get(page_id)
        yield filing, pin.company if pin else company_key(filing.company or "") or page_id, asked
        show_progress("Reading the filings", done, len(grouped))
