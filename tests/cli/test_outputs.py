"""No command writes over one of its inputs, stored data, or another kind of file."""

import json
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.core.errors import InputError
from finreason.core.outputs import checked_output
from finreason.models.families import SHIPPED

SALES = "Year,Net sales\n2025,120\n2024,100\n"
# Arguments under which a command reads src.csv, where they are not its name alone.
READING = {"answer": ["questions.json"], "report": []}


def with_an_output(command, name=""):
    if any("--out" in parameter.opts for parameter in command.params):
        yield name.strip()
    for own, child in getattr(command, "commands", {}).items():
        yield from with_an_output(child, f"{name} {own}")


def invoke(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("src.csv").write_text(SALES)
    Path("link.csv").symlink_to("src.csv")
    Path("questions.json").write_text(json.dumps([{"report": "src.csv", "question": "sales?"}]))


@pytest.mark.parametrize("command", [*with_an_output(typer.main.get_command(app))])
def test_a_users_file_and_stored_data_are_left_as_they_are(command, home):
    for out in ("src.csv", "link.csv", str(home / "warehouse/a.csv")):
        with pytest.raises(InputError, match=r"write over|not a results page|inside the warehouse"):
            invoke(*command.split(), *READING.get(command, ["src.csv"]), "--out", out)
    assert Path("src.csv").read_text() == SALES


def test_the_results_page_replaces_itself_and_not_a_filing():
    Path("10-k.html").write_text("<html><title>10-K</title></html>")
    with pytest.raises(InputError, match="not a results page"):
        invoke("report", "--out", "10-k.html")
    Path("page.html").write_text("<!doctype html><title>finreason report</title>stale")
    invoke("report", "--out", "page.html")
    assert "stale" not in Path("page.html").read_text("utf-8")[:100]


def test_a_folder_of_inputs_keeps_the_files_that_it_has():
    shutil.copytree(SHIPPED["concepts"], "model")
    with pytest.raises(InputError, match="write over the input model"):
        checked_output(Path("model/manifest.json"), [Path("model")])
    assert checked_output(Path("model/new.json"), [Path("model")]).name == "new.json"


def test_a_folder_a_device_and_a_wrong_suffix_are_refused():
    for out in (Path(), Path("/dev/null")):
        with pytest.raises(InputError, match="a folder or a device"):
            checked_output(out)
    with pytest.raises(InputError, match=r"must end in \.xlsx or \.csv"):
        invoke("answer", "questions.json", "--out", "answers.txt")
