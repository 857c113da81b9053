"""Runs a flow in this process, with progress bars, and then prints its key tables."""

from importlib import import_module

from finreason.cli.console import progress_display
from finreason.cli.tables import show_query
from finreason.core.files import user_path

_TRAINING_MODULES = (
    "finreason.warehouse.quality",
    "finreason.models.fitting",
    "finreason.models.rmmanr.course",
)


def absolute_source(source: str) -> str:
    """Flows do not run in the folder that the command was typed in."""
    is_folder = source and "://" not in source
    return str(user_path(source).resolve()) if is_folder else source


def run_flow(flow_name: str, /, **parameters: object) -> None:
    """By name, because Prefect must not be imported before its settings are in place."""
    from finreason.cli.processes import interrupt_on_termination
    from finreason.cli.server import any_server

    interrupt_on_termination()
    imports = _TRAINING_MODULES if flow_name in ("pipeline", "train", "ablate") else ()
    with any_server(imports), progress_display() as progress:
        from finreason.tasks.stage import Terminal, terminal

        flow = getattr(import_module(f"finreason.flows.{flow_name}"), flow_name)
        watcher = Terminal(progress, summaries=[])
        terminal.set(watcher)
        flow(**parameters)
    for summary in watcher.summaries:
        show_query(*summary)
