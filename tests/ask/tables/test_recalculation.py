"""LibreOffice works out every formula of the workbooks, with no stored result to fall back on."""

import subprocess
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from finreason.cli.app import app

pytestmark = pytest.mark.e2e

TARN = Path(__file__).with_name("tarn")
EXCERPTS = Path(__file__).parents[2] / "documents/excerpts"
APPLE, ULTA = EXCERPTS / "apple-10-k-2024.html.gz", EXCERPTS / "ulta-release-2022.pdf"
MEASURES = (
    "revenue, growth(revenue), operating margin, ROIC, DSO, cagr(revenue, 2022, 2024), "
    "current_ratio > 1, -capex * 5%"
)
COMMANDS = {
    "years": ["statements", APPLE],
    "quarters": ["statements", TARN, "--quarterly"],
    "peers": ["peers", APPLE, ULTA, TARN, "--measures", MEASURES],
}


def labelled(sheet, label, column):
    return next(row[column] for row in sheet.iter_rows() if label in (row[0].value, row[1].value))


def test_formulas_give_the_stored_figures_and_follow_their_inputs(tmp_path):
    (bare := tmp_path / "bare").mkdir()
    books = {}
    for name, command in COMMANDS.items():
        arguments = [*map(str, command), "--out", str(tmp_path / f"{name}.xlsx")]
        CliRunner().invoke(app, arguments, catch_exceptions=False)
        books[name] = openpyxl.load_workbook(tmp_path / f"{name}.xlsx")
        books[name].save(bare / f"{name}.xlsx")  # openpyxl drops the results
    labelled(books["years"]["Income statement"], "Research and development", 4).value += 1000
    labelled(books["peers"]["Operands"], "Total net sales", 3).value = 2 * 123_216
    for name in ("years", "peers"):
        books[name].save(bare / f"{name}-changed.xlsx")

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "new"]
    subprocess.run(["soffice", profile, *convert, *bare.iterdir()], check=True, timeout=300)

    def results(name):
        return openpyxl.load_workbook(tmp_path / f"{name}.xlsx", data_only=True)

    for name, book in books.items():
        cells = (own for sheet in book for row in sheet.iter_rows() for own in row)
        places = [(own.parent.title, own.coordinate) for own in cells if own.data_type == "f"]
        ours, theirs = (
            [own[sheet][cell].value for sheet, cell in places]
            for own in (results(name), results(f"new/{name}"))
        )
        assert len(places) > 15
        assert theirs == pytest.approx(ours)
    income = results("new/years-changed")["Income statement"]
    assert labelled(income, "Net income", 4).value == 93_736 - 1000
    assert results("new/peers-changed")["Peers"]["G2"].value == 0.5
