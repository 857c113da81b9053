from pathlib import Path

from typer.testing import CliRunner

from finreason.cli.app import app

APPLE = Path(__file__).parents[1] / "documents/excerpts/apple-10-k-2024.html.gz"


def test_ask_prints_the_cited_rows_with_their_figures_marked():
    command = ["ask", str(APPLE), "--query", "at(operating_margin, 2023)"]
    shown = CliRunner().invoke(app, command, catch_exceptions=False).stdout
    assert [" ".join(line.split()) for line in shown.splitlines()[-2:]] == [
        "Total net sales 391,035 \u00bb383,285\u00ab 394,328",
        "Operating income 123,216 \u00bb114,301\u00ab 119,437",
    ]
    assert "September 30, 2023" in " ".join(shown.split("STATEMENTS OF OPERATIONS")[-1].split())
