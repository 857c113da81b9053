"""Adds questions about whole reports as a dataset, which keeps a copy of each report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.example import SPLITS, Split
from finreason.core.files import atomic_path, content_hash
from finreason.core.numbers import DecimalMark
from finreason.core.report_example import ReportDataset, ReportExample
from finreason.core.text import read_bytes
from finreason.documents.reading import MAX_BYTES
from finreason.registry.datasets import dataset_folder, report_rows, save_report_dataset
from finreason.registry.filings import ReportFile
from finreason.sources.report_questions import read_report_questions
from finreason.stages.data.own_datasets import new_version, report_faults
from finreason.warehouse.writer import Run


def add_report_dataset(
    run: Run,
    name: str,
    path: Path,
    *,
    may_lose: bool = False,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
) -> ReportDataset:
    @cache
    def kept_copy(report: Path) -> Path | str:
        """Or why there is none."""
        try:
            ReportFile(report, decimal, encoding).filing()
        except InputError as error:
            return str(error)
        return keep_report(name, report)

    with new_version(name, is_whole_reports=True, may_lose=may_lose) as version:
        found, unread = read_report_questions(path), []
        splits: dict[Split, list[ReportExample]] = {split: [] for split in SPLITS}
        for example, split in found.examples:
            if isinstance(copy := kept_copy(example.question.report), str):
                unread.append((example.id, copy))
            else:
                question = replace(
                    example.question, report=copy, decimal=decimal, encoding=encoding
                )
                splits[split or "dev"].append(replace(example, question=question))
        examples = [own for split in SPLITS for own in splits[split]]
        report_faults(run, name, path, len(examples), found.left_out, unread)
        version.check_nothing_is_lost(examples, [which for which, _ in found.left_out + unread])
        dataset = keep_dataset(name, splits)
    run.describe(dataset=name, data_hash=dataset.content_hash)
    return dataset


def keep_report(name: str, report: Path) -> Path:
    copy = dataset_folder(name) / "reports" / ReportFile(report).content_hash[:16] / report.name
    if not copy.exists():
        with atomic_path(copy) as temporary:
            temporary.write_bytes(read_bytes(report, MAX_BYTES))
    return copy


def keep_dataset(
    name: str, splits: Mapping[Split, Sequence[ReportExample]], is_official: bool = False
) -> ReportDataset:
    """Its questions are about copies from `keep_report`."""
    kept = {split: tuple(own) for split, own in splits.items()}
    dataset = ReportDataset(name, content_hash(report_rows(name, kept)), kept, is_official)
    save_report_dataset(dataset)
    return dataset
