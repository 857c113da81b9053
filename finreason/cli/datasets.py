"""`finreason dataset`. It does not start Prefect."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from finreason.cli.console import notices, progress_display, results
from finreason.cli.tables import show_table
from finreason.core.errors import InputError

if TYPE_CHECKING:
    from finreason.core.example import Dataset
    from finreason.core.report_example import ReportDataset

app = typer.Typer()
dataset = typer.Typer(help="Train and evaluate on your own questions.", no_args_is_help=True)
app.add_typer(dataset, name="dataset")

Name = Annotated[str, Argument(help="The dataset's name, as --dataset takes it.")]

_CHANGES_SHOWN = 50


@dataset.command()
def add(
    name: Name,
    file: Annotated[
        Path, Argument(help="JSON, JSONL or CSV with question, report and program or formula.")
    ],
    replace: Annotated[
        bool,
        Option("--replace", help="Drop questions that the file lacks. Pages keep their splits."),
    ] = False,
    resplit: Annotated[
        bool, Option("--resplit", help="Deal the pages again. Earlier models may have seen them.")
    ] = False,
    whole_reports: Annotated[
        bool,
        Option(
            "--whole-reports",
            help="Score and train `ask` on the whole reports. It needs only answers.",
        ),
    ] = False,
    decimal: Annotated[
        Literal["point", "comma"] | None,
        Option(help="The reports' decimal mark, where they leave it open."),
    ] = None,
    encoding: Annotated[
        str | None, Option(help="The reports' encoding, where it cannot be detected.")
    ] = None,
) -> None:
    """Validate your own labelled questions, and keep them as a new version of a dataset."""
    from finreason.stages.data.own_datasets import add_dataset
    from finreason.stages.data.report_datasets import add_report_dataset
    from finreason.warehouse.writer import record_run

    if resplit and whole_reports:
        raise InputError("Whole reports are not dealt into splits. Leave out --resplit.")
    added: Dataset | ReportDataset
    with record_run("dataset-add") as run, progress_display():
        if whole_reports:
            added = add_report_dataset(
                run, name, file, may_lose=replace, decimal=decimal, encoding=encoding
            )
        else:
            added = add_dataset(
                run,
                name,
                file,
                replace=replace,
                resplit=resplit,
                decimal=decimal,
                encoding=encoding,
            )
    _show_splits(added)
    notices.print(f"Next: finreason {'evaluate' if whole_reports else 'run'} --dataset {name}")


def _show_splits(own: "Dataset | ReportDataset") -> None:
    sizes = [
        (split, len(examples), len({example.page_id for example in examples}))
        for split, examples in own.splits.items()
    ]
    show_table(
        f"{own.name}, version {own.content_hash[:12]}", ["split", "questions", "pages"], sizes
    )


@dataset.command("list")
def list_datasets() -> None:
    """List the datasets, each at its current version."""
    from finreason.core.example import SPLITS, Dataset
    from finreason.registry.datasets import dataset_names, load_any_dataset
    from finreason.registry.versions import read_history, watched_names

    watched = watched_names()
    rows = [
        [
            own.name,
            "pages" if isinstance(own, Dataset) else "whole reports",
            len(read_history(own.name).versions),
            own.content_hash[:12],
            *(len(own.splits[split]) for split in SPLITS),
            "yes" if own.name in watched else "no",
        ]
        for own in map(load_any_dataset, dataset_names())
    ]
    show_table("", ["dataset", "of", "versions", "current", *SPLITS, "watched"], rows)


@dataset.command()
def show(name: Name) -> None:
    """Show a dataset's splits and its versions."""
    from finreason.registry.datasets import load_any_dataset
    from finreason.registry.versions import load_version, read_history

    _show_splits(load_any_dataset(name))
    rows = [
        (
            number,
            own.version,
            own.added_at,
            sum(map(len, load_version(name, str(number)).splits.values())),
        )
        for number, own in enumerate(read_history(name).versions, 1)
    ]
    show_table("Versions", ["number", "version", "added", "questions"], rows)


@dataset.command()
def diff(
    name: Name,
    old: Annotated[
        str, Argument(help="A version's number or hash. Default: the last but one.")
    ] = "",
    new: Annotated[str, Argument(help="Default: the current one.")] = "",
) -> None:
    """Show which questions were added, deleted, relabelled, edited or moved."""
    from collections import Counter

    from finreason.stages.data.dataset_changes import changes_between

    changes = changes_between(name, old, new)
    counts = Counter(change for change, *_ in changes)
    results.print(", ".join(f"{n} {change}" for change, n in counts.items()) or "No changes.")
    if changes:
        title = f"The first {_CHANGES_SHOWN}" if len(changes) > _CHANGES_SHOWN else ""
        show_table(title, ["change", "id", "split", "question"], changes[:_CHANGES_SHOWN])


@dataset.command()
def watch(
    name: Name,
    off: Annotated[bool, Option("--off", help="Stop watching it.")] = False,
) -> None:
    """Have the promotion gate and the nightly run check a dataset, as they do by default."""
    from finreason.stages.data.dataset_changes import set_watched

    set_watched(name, not off)
    results.print(f"{name} is {'no longer ' * off}watched.")


@dataset.command()
def remove(name: Name) -> None:
    """Delete a dataset's questions and reports. Its results stay, and so do its pages' splits."""
    from finreason.stages.data.dataset_changes import remove_dataset

    remove_dataset(name)
    results.print(f"Removed {name}. Its results are still in the warehouse.")
