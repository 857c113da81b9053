"""`finreason models`: list the stored models, choose the champions, and free disk space."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from finreason.cli.console import notices, results
from finreason.cli.tables import show_table
from finreason.models.families import Kind

app = typer.Typer(help="List, promote, roll back and prune the stored models.")


@app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_models()


@app.command("list")
def list_models() -> None:
    """List the stored models, the newest first, with their accuracy on their own dev data."""
    from finreason.registry.models import champion_id, damaged_ids, stored_models
    from finreason.warehouse.reader import fetch

    champions = set(map(champion_id, get_args(Kind)))
    sql = "select * from latest_leaderboard where split = 'dev' and facts = 'retrieved'"
    accuracies = {(row["model_id"], row["dataset"]): row["exe_acc"] for row in fetch(sql)}
    rows = [
        [
            model.model_id,
            "champion" if model.model_id in champions else "",
            model.dataset,
            accuracies.get((model.model_id, model.dataset)),
            model.created_at.date(),
            _megabytes(folder),
        ]
        for folder, model in stored_models().items()
    ]
    show_table("", ["model_id", "role", "dataset", "dev", "trained", "MB"], rows)
    for model_id in damaged_ids():
        notices.print(f"{model_id} is damaged. Restore its folder, or delete it.")


@app.command()
def promote(model: Annotated[str, typer.Argument(help="An id, or a system's name.")]) -> None:
    """Make a model the champion, whatever its score."""
    from finreason.stages.promotion.champions import promote_model, promotion_lock
    from finreason.warehouse.writer import record_run

    with promotion_lock(), record_run("promote") as run:
        promote_model(run, model)


@app.command()
def rollback(
    kind: Annotated[Kind, typer.Option(help="Which champion.")] = "finqa",
) -> None:
    """Return to the previous champion. Repeat it to go further back."""
    from finreason.stages.promotion.champions import promotion_lock, roll_back
    from finreason.warehouse.writer import record_run

    with promotion_lock(), record_run("rollback") as run:
        roll_back(run, kind)


@app.command()
def prune(
    keep: Annotated[int, typer.Option(min=0, help="Other models of each kind to keep.")] = 3,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Delete old checkpoints, but no champion or the one before it. Their results stay."""
    from finreason.registry.models import delete_model, prunable_models
    from finreason.stages.promotion.champions import promotion_lock

    with promotion_lock():
        folders = prunable_models(keep)
        for folder in folders:
            size = _megabytes(folder)
            if not dry_run:
                delete_model(folder)
            results.print(f"{'Would delete' if dry_run else 'Deleted'} {folder.name} ({size} MB)")
    if not folders:
        notices.print("There is nothing to prune.")


def _megabytes(folder: Path) -> int:
    return -(-sum(path.stat().st_size for path in folder.rglob("*")) // 10**6)
