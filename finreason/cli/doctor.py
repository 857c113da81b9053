"""The `doctor` command."""

import os
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from finreason.cli.console import notices
from finreason.cli.flags import Source, Where
from finreason.cli.tables import show_table
from finreason.core.context import run_context
from finreason.core.errors import FinreasonError

if TYPE_CHECKING:
    from finreason.models.trial.machine import MachineCheck

app = typer.Typer()


@app.command()
def doctor(
    train: Annotated[
        bool, Option("--train", help="Also train every family for a few steps, and time it.")
    ] = False,
    device: Where = "auto",
    source: Source = "",
) -> None:
    """Check this machine, the server, the store and the warehouse. Exits 1 if a check fails."""
    from finreason.stages.training.doctor import all_checks

    checks = [*all_checks(), server_check()]
    show_table("Checks", ["check", "verdict", "finding"], checks)
    is_sound = all(check.verdict != "failed" for check in checks)
    if train and is_sound:
        with run_context(device=device):
            is_sound = _show_agreement()
            _show_speed(source)
    raise typer.Exit(0 if is_sound else 1)


def server_check() -> "MachineCheck":
    from finreason.models.trial.machine import MachineCheck

    if not os.environ.get("PREFECT_API_URL"):
        return MachineCheck(
            "server", "ok", "PREFECT_API_URL is not set, so each run starts its own"
        )
    from finreason.server.connection import check_server, configure_prefect

    configure_prefect(console_level="CRITICAL")
    from finreason.server.joining import check_version, check_websockets

    try:
        check_server()
        check_version()
        check_websockets()
    except FinreasonError as error:
        return MachineCheck("server", "failed", str(error))
    return MachineCheck("server", "ok", "answers, has this version, and takes WebSockets")


def _show_agreement() -> bool:
    from finreason.models.training.devices import resolve_device
    from finreason.models.trial.agreement import compare_with_cpu

    device = resolve_device()
    notices.print(f"Training every family for a few steps on {device}.")
    found = list(compare_with_cpu(device))
    show_table(
        f"Training on {device} beside the CPU",
        ["family", "steps", "CPU's loss", "device's loss", "same answers", "of", "verdict"],
        [[*row, "ok" if row.holds else "failed"] for row in found],
    )
    return all(row.holds for row in found)


def _show_speed(source: str) -> None:
    from finreason.stages.training.doctor import training_speeds

    questions, speeds = training_speeds(source)
    show_table(
        f"RMMANR's training step, on {questions}",
        ["profile", "tokens/s", "step ms", "bare encoder ms", "peak GB", "minutes on FinQA"],
        [
            [
                speed.profile,
                round(speed.tokens_a_second),
                round(speed.step_seconds * 1000),
                round(speed.bare_step_seconds * 1000),
                f"{speed.peak_bytes / 1e9:.1f}",
                round(speed.training_seconds / 60),
            ]
            for speed in speeds
        ],
    )
