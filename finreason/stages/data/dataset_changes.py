"""How two versions of a dataset differ; and watching or removing one."""

import shutil

from finreason.core.errors import InputError
from finreason.core.example import Example
from finreason.core.report_example import SAMPLE_FILINGS, ReportExample
from finreason.registry.datasets import (
    PREPARED,
    REPORTS,
    dataset_folder,
    is_built_in,
    load_any_dataset,
)
from finreason.registry.versions import load_version, read_history, save_history


def changes_between(name: str, old: str = "", new: str = "") -> list[tuple[str, str, str, str]]:
    """Each change, with the question's id, split and text."""
    count = len(read_history(name).versions)
    before, after = (
        {
            own.id: (split, own)
            for split, rows in load_version(name, version).splits.items()
            for own in rows
        }
        for version in (old or str(max(count - 1, 1)), new or str(count))
    )
    changes = []
    for key, (split, example) in (before | after).items():
        if key not in before or key not in after:
            change = "added" if key in after else "deleted"
        elif before[key][0] != split:
            change = "moved"
        elif _label(before[key][1]) != _label(example):
            change = "relabelled"
        elif before[key][1].question != example.question:
            change = "edited"
        else:
            continue
        changes.append((change, key, str(split), example.question.text))
    return sorted(changes)


def _label(example: Example | ReportExample) -> object:
    return example.gold if isinstance(example, Example) else _report_label(example)


def _report_label(example: ReportExample) -> object:
    return example.answer, example.rounding, example.query, example.cell


def set_watched(name: str, is_watched: bool) -> None:
    if name in ("sample", SAMPLE_FILINGS):
        raise InputError(f"{name} is synthetic, and is never watched.")
    if not is_built_in(name):
        load_any_dataset(name)  # refuses a name that is not there
    save_history(name, read_history(name).model_copy(update={"is_watched": is_watched}))


def remove_dataset(name: str) -> None:
    load_any_dataset(name)
    folder, history = dataset_folder(name), read_history(name)
    for file in (PREPARED, REPORTS):
        (folder / file).unlink(missing_ok=True)
    save_history(name, history.model_copy(update={"versions": [], "is_watched": True}))
    for inner in filter(lambda path: path.is_dir(), folder.iterdir()):
        shutil.rmtree(inner)
