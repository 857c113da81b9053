"""`finreason policy`."""

from typing import Annotated

import typer
from typer import Option

from finreason.cli.tables import show_table

app = typer.Typer()


@app.command()
def policy(
    require_significance: Annotated[
        bool | None, Option(help="Whether the gate refuses a gain that is within noise.")
    ] = None,
    gate_tolerance: Annotated[
        float | None,
        Option(min=0, max=1, help="How far behind on other watched datasets: 0.01 is one point."),
    ] = None,
    nightly_tolerance: Annotated[
        float | None, Option(min=0, max=1, help="The regression that the nightly run overlooks.")
    ] = None,
    data_tolerance: Annotated[
        float | None,
        Option(min=0, max=1, help="How far changed labels or questions may move a score unasked."),
    ] = None,
) -> None:
    """Show or change how strict the gate and the nightly run are, for every run in this home."""
    from finreason.stages.promotion.policy import store_policy, stored_policy

    before = stored_policy()
    after = before.changed(
        require_significance=require_significance,
        gate_tolerance=gate_tolerance,
        nightly_tolerance=nightly_tolerance,
        data_tolerance=data_tolerance,
    )
    if after != before:
        store_policy(after)
    show_table("", ["setting", "value"], [[name, str(value).lower()] for name, value in after])
