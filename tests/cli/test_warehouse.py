import csv
import io
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import finreason
from finreason.cli.warehouse import app
from finreason.core.errors import InputError
from finreason.warehouse import layout
from finreason.warehouse.views import definitions, literal
from finreason.warehouse.writer import record_run


def invoke(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def csv_of(sql):
    return list(csv.reader(io.StringIO(invoke("sql", sql, "--format", "csv").stdout)))


def json_of(sql):
    return json.loads(invoke("sql", sql, "--format", "json").stdout)


def test_json_is_a_list_of_plain_objects():
    assert json_of("FROM leaderboard") == []
    assert json_of(
        "SELECT 1.50 AS a, 'nan'::DOUBLE AS a, [{b: DATE '2025-01-02'}] AS c, 'é' AS d, "
        "TIMESTAMPTZ '2025-01-02 03:00+01' AS e FROM range(2);"
    ) == 2 * [
        {"a": 1.5, "a_1": None, "c": [{"b": "2025-01-02"}], "d": "é"}
        | {"e": "2025-01-02T02:00:00+00:00"}
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "  =1", "\t1+1"])
def test_csv_text_never_becomes_a_formula(text):
    assert csv_of(f'SELECT {literal(text)} AS "=name"') == [["'=name"], [f"'{text}"]]


def test_csv_leaves_numbers_and_ordinary_text_alone():
    assert csv_of("SELECT -1.5, '-0.05', 'a, \"b\"\nc', NULL, true, 'a;=1', ['x']")[1] == [
        *("-1.5", "-0.05", 'a, "b"\nc', "", "true", "a;'=1", '["x"]')
    ]


def test_a_table_shows_text_as_text_and_says_when_it_is_cut():
    long_word = "x" * 200
    shown = invoke("sql", f"SELECT '[red]:smile:' || chr(27) || '[2J', '{long_word}', 1 / 3").stdout
    assert shown.splitlines()[-1].split() == ["[red]:smile:\\x1b[2J", long_word, "0.3333"]
    cut = invoke("sql", "FROM range(1001)")
    assert cut.stdout.split()[-1] == "999"
    assert "first 1,000 rows" in cut.stderr


def test_the_views_can_be_listed_and_described_in_an_empty_home(home, catalogue):
    views = {name for name, definition in definitions().items() if definition.is_view}
    assert {row["name"] for row in json_of("SHOW TABLES")} == views
    assert "exe_acc" in [row["column_name"] for row in json_of('DESCRIBE "Leaderboard"')]
    assert not home.exists()


def test_sql_cannot_change_stored_results(catalogue):
    with record_run("score") as run:
        run.add("answers", [{"answer": "1"}])
    part = literal(str(layout.commit_folder(1) / "answers.parquet"))
    copy = f"COPY (SELECT 1) TO {part}"

    def stored():
        return {path: path.read_bytes() for path in layout.root().rglob("*.*")}

    before = stored()
    for statement in (
        copy,
        f"SELECT 1; {copy}",
        f"EXPLAIN ANALYZE {copy}",
        f"WITH written AS ({copy}) SELECT 1",
        f"DESCRIBE WITH written AS ({copy}) SELECT 1",
        f"FROM query({literal(f'WITH written AS ({copy}) SELECT 1')})",
        f"FROM enable_profiling(format := 'json', save_location := {part})",
        f"ATTACH {literal(str(layout.root() / 'warehouse.duckdb'))} AS catalogue",
        f"EXPORT DATABASE {literal(str(layout.root()))}",
        f"SET profiling_output = {part}",
        "DELETE FROM answers",
        "DROP VIEW answers",
    ):
        with pytest.raises(InputError, match="can only read"):
            invoke("sql", statement)
    assert stored() == before
    assert finreason.query("SELECT answer FROM answers").to_dict("list") == {"answer": ["1"]}


def test_sql_reads_files_and_pivots(tmp_path):
    (tmp_path / "mine.csv").write_text("split,n\ndev,1\ndev,2\n")
    mine = f"read_csv({literal(str(tmp_path / 'mine.csv'))})"
    assert json_of(f"PIVOT {mine} ON split IN ('dev') USING sum(n)") == [{"dev": 3}]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("", "Give one query"),
        ("SELECT 1; SELECT 2", "Give one query"),
        ("SELEC 1", "not valid SQL"),
        ("FROM leaderbord", "The views are: .*leaderboard"),
        ("SELECT accuracy FROM runs", "accuracy"),
        ("FROM read_csv('absent.csv')", "absent.csv"),
        ("SELECT if(range < 90000, '1', 'x')::INT FROM range(100000)", "convert"),
        ("SELECT '\udce9'", "UTF-8"),
        ("SELECT " + "abs(" * 5000 + "1" + ")" * 5000, "(?i)nest|depth"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_query_is_explained_and_prints_nothing(sql, message):
    result = CliRunner().invoke(app, ["sql", sql, "--format", "csv"])
    with pytest.raises(InputError, match=message):
        raise result.exception
    assert result.stdout == ""


def test_sql_loads_no_heavy_library():
    code = """
import sys
from finreason.cli.app import app
app(["sql", "FROM leaderboard"], standalone_mode=False)
assert not {"pandas", "torch", "prefect", "plotly"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_compare_prints_a_verdict_and_the_flips():
    with record_run("score") as run:
        keys = {"dataset": "finqa", "split": "test", "facts": "external"}
        run.add(
            "finqa_predictions",
            (
                {"model_id": name, "example_id": f"q{i}", "page_id": str(i)}
                | {"exe_correct": i < right, **keys}
                for name, right in (("weak", 5), ("strong", 30))
                for i in range(50)
            ),
        )
    shown = invoke("compare", "weak", "strong").stdout
    assert "B - A: +50.00 points" in shown
    assert "B is better" in shown
    assert "Right only in B: 25 (the first 20" in shown
    assert "within noise" in invoke("compare", "weak", "weak").stdout
    found = json.loads(invoke("compare", "strong", "weak", "--json").stdout)
    assert (found["a"]["model_id"], found["difference"]) == ("strong", -0.5)
    assert [flip["change"] for flip in found["flips"]] == 25 * ["broke"]


def test_report_writes_a_page_and_never_over_the_warehouse(home):
    assert invoke("report").stdout == f"{home / 'report.html'}\n"
    assert "<title>finreason report</title>" in (home / "report.html").read_text("utf-8")
    with pytest.raises(InputError, match="inside the warehouse"):
        invoke("report", "--out", str(layout.root() / "warehouse.duckdb"))
