"""Runs a flow in this process, with progress bars, and then prints its key tables."""

from importlib import import_module

from finreason.cli.console import progress_display
from finreason.cli.tables import show_query

_TRAINING_MODULES = (
    "finreason.warehouse.quality",
    "finreason.models.fitting",
    "finreason.models.rmmanr.objective",
)


def run_flow(flow_name: str, /, **parameters: object) -> object:
    """By name, because Prefect must not be imported before its settings are in place.

    The name is MODULE.FUNCTION, or one word where the two are the same.
    """
    from finreason.server.connection import any_server
    from finreason.server.processes import interrupt_on_termination

    if isinstance(datasets := parameters.get("dataset"), list | tuple):  # a flow's form has one box
        parameters["dataset"] = ",".join(datasets)
    interrupt_on_termination()
    imports = _TRAINING_MODULES if flow_name == "train" else ()
    with any_server(imports), progress_display() as progress:
        from finreason.tasks.stage import Terminal, terminal

        module, _, function = flow_name.partition(".")
        flow = getattr(import_module(f"finreason.flows.{module}"), function or module)
        watcher = Terminal(progress, summaries=[])
        terminal.set(watcher)
        result = flow(**parameters)
    for summary in watcher.summaries:
        show_query(summary.title, summary.sql, summary.parameters)
    return result
