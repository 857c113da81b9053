import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.core.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
ALDER, BRENNER = EXAMPLES / "alder-annual-report.md", EXAMPLES / "brenner-segments.csv"
CHANGE = "What was the change in net sales from 2024 to 2025?"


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


def test_ask_shows_its_working(ranker_folder):
    lines = invoke("ask", ALDER, CHANGE, "--model", ranker_folder).stdout.splitlines()
    assert lines[:2] == ["$132 million", "Formula:    1452.0 - 1320.0"]
    assert lines[-1] == '  1320  table 1: "Net sales" under "2024"'


def test_declining_is_not_an_error(ranker_folder):
    result = invoke("ask", ALDER, "What were sales in 1999?", "--model", ranker_folder, "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["answer"]) == (0, None)
    assert "1999" in answer["reason"]


def test_metarule_does_the_arithmetic_and_its_trace_stays_out_of_the_json(ranker_folder):
    options = ("--model", ranker_folder, "--solver", "metarule", "--trace", "--json")
    result = invoke("ask", ALDER, CHANGE, *options)
    assert json.loads(result.stdout)["answer"] == 132
    assert "1320" in result.stderr


def test_a_bad_report_is_refused_before_a_model_is_looked_for(tmp_path):
    (path := tmp_path / "a.pdf").touch()
    with pytest.raises(InputError, match="empty"):
        invoke("ask", path, CHANGE)


def test_ask_never_imports_prefect(ranker_folder):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from finreason.cli.app import main; main()",
    ]
    command += ["ask", ALDER, CHANGE, "--model", ranker_folder]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "lxml" in imported
    assert not imported & {"prefect", "great_expectations", "transformers"}
