"""`finreason dataset`. It does not start Prefect."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from finreason.cli.console import notices, progress_display

if TYPE_CHECKING:
    pass

app = typer.Typer()
dataset = typer.Typer(help="Train and evaluate on your own questions.", no_args_is_help=True)
app.add_typer(dataset, name="dataset")


@dataset.command()
def add(
    name: Annotated[str, typer.Argument(help="What --dataset will call it.")],
    file: Annotated[
        Path,
        typer.Argument(help="JSON, JSONL or CSV with question, report and program or formula."),
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard a dataset of this name, and its splits.")
    ] = False,
    decimal: Annotated[
        Literal["point", "comma"] | None,
        typer.Option(help="The reports' decimal mark, where they leave it open."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The reports' encoding, where it cannot be detected.")
    ] = None,
) -> None:
    """Validate your own labelled questions, and split them into train, dev and test."""
    from finreason.cli.tables import show_table
    from finreason.stages.own_datasets import add_dataset
    from finreason.warehouse.writer import record_run

    with record_run("dataset-add") as run, progress_display():
        added = add_dataset(run, name, file, replace=replace, decimal=decimal, encoding=encoding)
    sizes = [
        (split, len(examples), len({example.page_id for example in examples}))
        for split, examples in added.splits.items()
    ]
    show_table(name, ["split", "questions", "pages"], sizes)
    notices.print(f"Next: finreason run --dataset {name}")
