"""`finreason fetch`: a company's filings from EDGAR, by its ticker."""

from typing import Annotated

import typer
from typer import Argument, Option

from finreason.cli.console import notices, progress_display, results
from finreason.cli.tables import show_table

app = typer.Typer()

_MOST_RESTATEMENTS_SHOWN = 20


@app.command()
def fetch(
    tickers: Annotated[list[str], Argument(help="Such as MSFT. A CIK number will do too.")],
    years: Annotated[int, Option(min=1, max=25, help="How many annual reports.")] = 5,
    quarters: Annotated[bool, Option(help="Fetch the 10-Qs of those years, and since.")] = True,
    watch: Annotated[
        bool, Option("--watch", help="While `finreason up` runs, add new filings each day.")
    ] = False,
    unwatch: Annotated[bool, Option("--unwatch", help="Stop that, and fetch nothing.")] = False,
    contact: Annotated[
        str,
        Option(help="Your name and email, which the SEC asks for.", envvar="FINREASON_CONTACT"),
    ] = "",
) -> None:
    """Download a company's reports from the SEC's EDGAR. Its ticker then stands for those files."""
    from finreason.stages.data.fetching import (
        WantedFilings,
        check_all_fetched,
        fetch_filings,
        stop_watching,
    )
    from finreason.stages.data.statements import RESTATED_BY_RUN
    from finreason.warehouse import reader
    from finreason.warehouse.writer import record_run

    if unwatch:
        for ticker in tickers:
            stop_watching(ticker)
            results.print(f"{ticker} is no longer watched. Its filings are kept.")
        return
    with record_run("fetch") as run, progress_display():
        companies = [WantedFilings(own, years, quarters, contact) for own in tickers]
        failures = fetch_filings(run, companies, watch)
    if restated := reader.fetch(RESTATED_BY_RUN, [run.run_id]):
        rows = [
            [f"{own:,.15g}" if isinstance(own, float) else own for own in row.values()][1:]
            for row in restated[-_MOST_RESTATEMENTS_SHOWN:]
        ]
        title = f"Restated figures: {len(rows)} of {len(restated):,}, from the `restatements` view"
        show_table(title, list(restated[0])[1:], rows)
    if watch:
        notices.print("While `finreason up` runs, `watch-filings` looks for new ones each day.")
    check_all_fetched(failures)
    results.print(f"Now try: finreason statements {tickers[0].upper()}")
