"""Getting a dataset ready: fetch it, validate it, quarantine bad rows and keep the result."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from finreason.core.context import is_forced
from finreason.core.errors import InputError, UnavailableError
from finreason.core.example import SPLITS, Dataset, Example, Split
from finreason.core.files import content_hash
from finreason.core.report import Report
from finreason.core.settings import source_setting
from finreason.documents import reading
from finreason.registry.datasets import (
    FORMAT_VERSION,
    dataset_folder,
    is_built_in,
    kept_files,
    load_dataset,
    prepared_names,
    save_dataset,
)
from finreason.registry.versions import read_history, save_history
from finreason.rules.questions.sample import sample_dataset
from finreason.sources import finqa, tatqa
from finreason.sources.download import unpacked_hash
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

__all__ = ["load_dataset", "prepare_dataset", "prepare_examples"]

logger = logging.getLogger(__name__)

_WAYS_TO_FINQA = (
    "To use FinQA, give --source or set FINREASON_FINQA: "
    "a folder or mirror URL with train.json, dev.json and test.json."
)
_WAYS_TO_TATQA = (
    "To use TAT-QA, set FINREASON_TATQA: "
    "a folder or mirror URL with tatqa_dataset_train.json and tatqa_dataset_dev.json."
)
_RULE = "=" * 79


def prepare_dataset(run: Run, name: str = "auto", source: str | None = None) -> Dataset:
    """`auto` is `finqa`, or `sample` if no source is set and FinQA cannot be had."""
    if name in ("auto", "finqa"):
        return _prepare_finqa(run, source, may_use_sample=name == "auto")
    if name == "tatqa" and is_built_in(name):
        return _prepare_tatqa(run, source)
    if source:
        raise InputError(
            f"--source says where FinQA or TAT-QA is, so it cannot go with --dataset {name}."
        )
    if name == "sample":
        return prepare_examples(run, name, sample_dataset().splits)
    with _preparing(name):
        return _prepare(run, name, kept_files(name))


def prepare_examples(run: Run, name: str, splits: Mapping[Split, Sequence[Example]]) -> Dataset:
    """Keep examples in FinQA's layout, and prepare them as any other files are."""
    with _preparing(name), TemporaryDirectory() as folder:
        files = {split: Path(folder, f"{split}.json") for split in splits}
        for split, path in files.items():
            finqa.write_examples(path, splits[split])
        return _prepare(run, name, files)


def _prepare_finqa(run: Run, source: str | None, may_use_sample: bool) -> Dataset:
    source = source or source_setting("finqa")
    try:
        with _preparing("finqa"):
            use_cache = not source and "finqa" in prepared_names()
            files = kept_files("finqa") if use_cache else finqa.fetch_finqa(source)
            dataset = _prepare(run, "finqa", files)
    except UnavailableError as error:
        if source:
            raise
        if not may_use_sample:
            raise UnavailableError(f"{error}\n{_WAYS_TO_FINQA}") from error
        logger.warning(
            "%s\nFinQA is not available, so this run uses the SYNTHETIC dataset `sample`.\n"
            "Its figures say nothing about accuracy on FinQA.\n%s\n%s\n%s",
            *(_RULE, error, _WAYS_TO_FINQA, _RULE),
        )
        return prepare_dataset(run, "sample")
    if not dataset.is_official:
        logger.warning("These FinQA files are not the official bytes. The run records that.")
    return dataset


def _prepare_tatqa(run: Run, source: str | None) -> Dataset:
    source = source or source_setting("tatqa")
    with _preparing("tatqa"):
        use_cache = not source and "tatqa" in prepared_names()
        try:
            files = kept_files("tatqa") if use_cache else tatqa.fetch_tatqa(source)
        except UnavailableError as error:
            raise UnavailableError(f"{error}\n{_WAYS_TO_TATQA}") from error
        dataset = _prepare(run, "tatqa", files, is_tatqa=True)
    if not dataset.is_official:
        logger.warning("These TAT-QA files are not the official bytes. The run records that.")
    return dataset


def _read_markdown(text: str) -> Report:
    return reading.parse_document(Path("table.md"), text.encode(errors="replace"), "point").report


@contextmanager
def _preparing(name: str) -> Iterator[None]:
    """One process at a time prepares a dataset."""
    folder = dataset_folder(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{name}.lock")):
        yield


def _prepare(run: Run, name: str, files: Mapping[Split, Path], is_tatqa: bool = False) -> Dataset:
    """TAT-QA's tables go through the readers, so its pages can change when they do."""
    hashes = {f"{split}.json": unpacked_hash(path) for split, path in files.items()}
    readers = [reading.VERSION] if is_tatqa else []
    input_hash = content_hash("dataset", FORMAT_VERSION, name, hashes, *readers)
    is_official = tatqa.is_official(files) if is_tatqa else hashes == finqa.CHECKSUMS
    run.describe(dataset=name, data_is_official=is_official, input_hash=input_hash)
    dataset = None if is_forced() else _reusable(name, input_hash)
    if dataset is None:
        from finreason.warehouse.quality.datasets import validate_dataset

        entries = {
            split: tatqa.read_entries(path, _read_markdown)
            if is_tatqa
            else finqa.read_entries(path)
            for split, path in files.items()
        }
        quarantined = validate_dataset(run, name, entries)
        splits = {
            split: tuple(
                e.example for e in entries.get(split, ()) if e.example.id not in quarantined
            )
            for split in SPLITS
        }
        read = [astuple(own) for rows in splits.values() for own in rows] if is_tatqa else []
        dataset = Dataset(
            name, content_hash(hashes, sorted(quarantined), *read), splits, is_official
        )
        _save_version(dataset, files)
    run.describe(data_hash=dataset.content_hash)
    return dataset


def _save_version(dataset: Dataset, files: Mapping[Split, Path]) -> None:
    with suppress(InputError):  # a damaged copy is being replaced
        if dataset.name in prepared_names():
            save_history(dataset.name, read_history(dataset.name))
    save_dataset(dataset, files)


def _reusable(name: str, input_hash: str) -> Dataset | None:
    """The prepared copy, if a completed run made it from these very files."""
    sql = "SELECT DISTINCT data_hash FROM runs WHERE status = 'completed' AND input_hash = ?"
    validated = {row["data_hash"] for row in fetch(sql, [input_hash])}
    if not (validated and name in prepared_names()):
        return None
    dataset = load_dataset(name)
    return dataset if dataset.content_hash in validated else None
