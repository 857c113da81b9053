"""`finreason serve` and `finreason mcp`: the analyst's page, and tools for an assistant."""

import webbrowser
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer
from typer import Argument, Option

from finreason.cli.ask import Formulas
from finreason.cli.console import results
from finreason.cli.report_options import Decimal, Encoding
from finreason.core.errors import InputError

app = typer.Typer()


@app.command()
def serve(
    reports: Annotated[
        list[Path] | None, Argument(help="Files, folders or tickers to start with.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65_535, help="On 127.0.0.1. 0 takes any.")] = 4300,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    decimal: Decimal = None,
    encoding: Encoding = None,
    formulas: Formulas = None,
) -> None:
    """Open a local page: ask about filings, and see each figure where it is printed."""
    from finreason.ask.reasoner import load_measures
    from finreason.registry.filings import report_files
    from finreason.workbench.actions import ReadingOptions, Workbench
    from finreason.workbench.app import serve_page

    def announce(address: str) -> None:
        results.print(f"The page is at {address} until you press Ctrl-C.", soft_wrap=True)
        if browser:  # one that runs in the terminal returns only when it is closed
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    given = report_files(reports) if reports else []
    for path in given:
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
    workbench = Workbench(load_measures(formulas), ReadingOptions(decimal, encoding))
    serve_page(workbench, given, port, announce)


@app.command()
def mcp(
    folders: Annotated[list[Path], Argument(help="The only folders, or tickers, that it reads.")],
    decimal: Decimal = None,
    encoding: Encoding = None,
    formulas: Formulas = None,
) -> None:
    """Offer an assistant cited figures and executed queries, as an MCP server on stdio."""
    if not find_spec("mcp"):
        raise InputError("This needs the `mcp` extra. In the checkout: pip install '.[mcp]'")
    from finreason.ask.reasoner import load_measures
    from finreason.workbench.actions import ReadingOptions, Workbench
    from finreason.workbench.tools import NamedFolders, make_server

    workbench = Workbench(load_measures(formulas), ReadingOptions(decimal, encoding))
    make_server(workbench, NamedFolders(folders)).run()
