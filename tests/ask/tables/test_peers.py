import json
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.core.errors import InputError

TARN = Path(__file__).with_name("tarn")
EXCERPTS = Path(__file__).parents[2] / "documents/excerpts"
APPLE, COCA_COLA = (
    EXCERPTS / f"{own}.html.gz" for own in ("apple-10-k-2024", "coca-cola-10-q-2025")
)


def invoke(*arguments):
    return CliRunner().invoke(app, ["peers", *map(str, arguments)], catch_exceptions=False)


def peers(measures, *arguments):
    return json.loads(invoke(*arguments, "--measures", measures, "--json").stdout)


def values(row):
    return [own["reason"] or own["value"] for own in row["cells"]]


def test_each_company_has_a_row_and_each_column_one_definition():
    table = peers("revenue growth, gross margin, growth(revenue, 2022, 2024), DIO", TARN, APPLE)
    tarn, apple = table["rows"]
    assert [own["query"] for own in table["columns"]][:2] == ["growth(revenue)", "gross_margin"]
    assert table["columns"][1]["definition"] == "gross margin = gross profit / revenue"
    assert (tarn["period"], apple["period_end"]) == ("fiscal 2024", "2024-09-28")
    assert values(apple)[:2] == pytest.approx([391_035 / 383_285 - 1, 180_683 / 391_035])
    assert values(tarn)[:2] == pytest.approx([0.15, 960 / 2300])
    assert tarn["cells"][3]["value"] is None
    assert "inventor" in tarn["cells"][3]["reason"]
    assert apple["cells"][3]["value"] == pytest.approx(365 * (7286 + 6331) / 2 / 210_352)


def test_a_company_s_own_definition_is_not_used(tmp_path):
    adjusted = (
        "\n## Other measures\n\n| (in millions) | 2024 |\n|---|---|\n| Free cash flow | $350 |"
    )
    (path := tmp_path / "a.md").write_text((TARN / "10-k-2024.md").read_text() + adjusted)
    assert values(peers("free cash flow", path)["rows"][0]) == [(453 - 155) * 1e6]


def test_periods_are_chosen_and_those_that_differ_are_pointed_out():
    assert values(peers("revenue", TARN, "--period", "TTM")["rows"][0]) == [2380e6]
    assert values(peers("revenue", TARN, "--period", "2023")["rows"][0]) == [2000e6]
    table = peers("revenue, net income, at(revenue, 2023)", TARN, COCA_COLA)
    tarn, coca_cola = table["rows"]
    assert tarn["cells"][2]["remarks"] == ["It is for fiscal 2023."]
    assert (coca_cola["period"], values(coca_cola)[0]) == (
        "the first 6 months of fiscal 2025",
        23_664e6,
    )
    assert "Some rows are for a year, and others for part of one." in table["notes"]


def test_amounts_are_in_one_scale_and_ratios_are_formulas_over_operands(tmp_path):
    ulta = EXCERPTS / "ulta-release-2022.pdf"  # in thousands
    measures = "revenue, operating margin, net margin, goodwill"
    shown = invoke(APPLE, ulta, "--measures", measures, "--out", out := tmp_path / "peers.xlsx")
    book = openpyxl.load_workbook(out)
    heading, apple, ulta = ([*own][4:] for own in book["Peers"].iter_rows(max_row=3))
    assert heading[0].value == "revenue (millions)"
    assert [own.value for own in apple] == [
        *("=Operands!D2", "=Operands!D3 / Operands!D2", "=Operands!D4 / Operands!D2", None)
    ]
    assert ulta[0].value == "=Operands!D5 / 1000"
    assert [own.value for own in book["Operands"]["D"]][1:5] == [
        391_035,
        123_216,
        93_736,
        10_208_580,
    ]
    assert "CONSOLIDATED STATEMENTS OF OPERATIONS" in book["Operands"]["F2"].value
    assert "goodwill" in apple[3].comment.text
    assert "Apple Inc., goodwill: " in shown.stdout


def test_the_terminal_gets_a_table():
    shown = invoke(TARN, "--measures", "operating margin, equity / total_assets > 50%").stdout
    assert " ".join(shown.splitlines()[2].split()).endswith("2024-12-31 USD 20.7% yes")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--measures", " , "], "Give 1 to 50 measures"),
        (["--measures", "growth(revenue"], "cannot be used"),
        (["--measures", "by(revenue, years())"], "is a list"),
        (["--period", "soon"], "is not one period"),
        (["--out", TARN / "10-k-2024.md"], "must end in"),
    ],
)
def test_what_cannot_be_done_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        invoke(TARN / "10-k-2024.md", *arguments)
