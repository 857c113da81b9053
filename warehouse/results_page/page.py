"""The report page: one HTML file that holds its data, its script and Plotly."""

from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from finreason.warehouse.export import plain
from finreason.warehouse.results_page.content import read_content

templates = Environment(
    loader=PackageLoader("finreason.warehouse.results_page", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(champion_id: str) -> str:
    """The champion is named even where it has no result."""
    from plotly.offline import get_plotlyjs

    return templates.get_template("page.html.jinja").render(
        content=plain(read_content()),
        champion_id=champion_id,
        plotly=get_plotlyjs(),
        written_at=datetime.now(UTC),
    )
