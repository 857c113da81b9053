"""Small SVG bar charts, for Prefect's UI, which runs no script."""

from base64 import b64encode
from collections.abc import Sequence

from finreason.warehouse.reader import fetch
from finreason.warehouse.results_page.page import templates

_MAX_BARS = 36


def svg_chart(title: str, bars: str, sql: str, parameters: Sequence[object]) -> str:
    """A `data:` URI. `bars` selects a label, value, low, high and n from the rows of `sql`."""
    chosen = f"select {bars} from ({sql}) limit {_MAX_BARS}"
    rows = fetch(f"from ({chosen}) as _ (label, value, low, high, n)", parameters)
    svg = templates.get_template("bars.svg.jinja").render(title=title, bars=rows)
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
