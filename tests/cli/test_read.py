import gzip
import json
from pathlib import Path

from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.warehouse.reader import fetch

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
APPLE = Path(__file__).parents[1] / "documents/excerpts/apple-10-k-2024.html.gz"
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


def test_json_is_one_object_for_a_file_and_a_list_for_several():
    apple, brenner = json.loads(invoke("read", APPLE, BRENNER, "--json").stdout)
    assert brenner == json.loads(invoke("read", BRENNER, "--json").stdout)
    assert (apple["company"], apple["form"]) == ("Apple Inc.", "10-K")
    assert apple["fiscal_year_end"] == "2024-09-28"
    assert next(fact for fact in apple["facts"] if fact["concept"] == "cash") == {
        "concept": "cash",
        "label": "Cash and cash equivalents",
        "segment": None,
        "value": 29_943_000_000,
        "unit": "USD",
        "period_start": None,
        "period_end": "2024-09-28",
        "fiscal_year": 2024,
        "fiscal_period": "FY",
        "statement": "balance",
        "source": "CONSOLIDATED BALANCE SHEETS, table 2",
        "months": 0,
        "section": "ASSETS > Current assets",
        "column": "",
        "entity": "group",
        "scenario": "actual",
        "bound": "",
        "basis": "statutory",
        "currency_role": "reporting",
        "share_class": "",
        "due_year": None,
        "roll_forward": "",
        "derivation": "",
        "failed_check": "",
        "page": None,
    }


def test_a_long_filing_shows_its_statements_and_the_rest_on_request(tmp_path):
    rows = "".join(f"<tr><td>Store {n}</td><td>{n}00.5</td></tr>" for n in range(1, 200))
    stores = f"<p>Our stores</p><table><tr><td></td><td>Area</td></tr>{rows}</table>"
    page = gzip.decompress(APPLE.read_bytes()).decode().replace("<body>", f"<body>{stores}")
    (path := tmp_path / "a.html").write_text(page, encoding="utf-8")
    shown = invoke("read", path).stdout
    assert "CONSOLIDATED BALANCE SHEETS" in shown
    assert "Store 1" not in shown
    everything = invoke("read", path, "--all").stdout
    assert everything.index("total_assets") < everything.index("Store 1")


def test_stored_facts_are_one_history_in_which_the_latest_filing_wins(tmp_path):
    def statement(name, company, year, sales):
        (path := tmp_path / name).write_text(
            f"{company}\nStatement of income\n"
            f"$ million,Year ended 31 Dec {year},Year ended 31 Dec {year - 1}\n"
            f"Net sales,{sales}\nNet income,5,4"
        )
        return path

    later = statement("later.csv", "O'Hara Tools, Inc.", 2024, "130,121")
    earlier = statement("earlier.csv", "O'HARA TOOLS INC", 2023, "120,110")
    assert invoke("read", later, earlier, "--store").exit_code == 0
    assert invoke("read", later.rename(tmp_path / "copy.csv"), "--store").exit_code == 0
    assert fetch("select count(*) as n from report_facts") == [{"n": 8}]
    history = fetch(
        "select company, fiscal_year, value from company_facts where concept = 'revenue'"
    )
    assert [tuple(row.values()) for row in history] == [
        ("O'Hara Tools, Inc.", year, value)
        for year, value in ((2022, 110e6), (2023, 121e6), (2024, 130e6))
    ]


def test_nothing_is_stored_if_a_file_cannot_be_read(tmp_path):
    (tmp_path / "empty.csv").touch()
    CliRunner().invoke(app, ["read", str(BRENNER), str(tmp_path / "empty.csv"), "--store"])
    assert fetch("select status from runs") == [{"status": "failed"}]
    assert fetch("select * from report_facts") == []
