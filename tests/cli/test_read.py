import json
from pathlib import Path

from typer.testing import CliRunner

from finreason.cli.app import app

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
BRENNER = EXAMPLES / "brenner-segments.csv"


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_read_lists_quantities():
    assert json.loads(invoke("read", BRENNER, "--json").stdout)["quantities"][0] == {
        "value": 1284.6,
        "text": "1.284,6",
        "row": "Revenue: Road freight",
        "column": "FY25 (2025)",
        "source": 'row 7: "Revenue: Road freight" under "FY25 (2025)"',
        "unit": "€ million",
    }


def test_read_shows_labels_as_they_are_and_figures_with_units(tmp_path):
    (path := tmp_path / "a.csv").write_text("(in millions),2025\n[bold]Sales,$(5)\nUp by 4% now.")
    shown = invoke("read", path).stdout
    assert all(text in shown for text in ("[bold]Sales", "-$5 million", "Up by 4% now."))
