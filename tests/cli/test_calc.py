import subprocess
import sys

import pytest
from typer.testing import CliRunner

import finreason
from finreason.cli.arithmetic import app


def calc(*arguments, **options):
    return CliRunner().invoke(app, ["calc", *arguments], catch_exceptions=False, **options)


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["-5+3"], "-2"),
        (["6*(2/3)"], "4"),
        (["--places", "2", "-(22/7)"], "-3.14"),
        (["(1,2,3)x(4,5,6)", "--no-cache"], "(-3,6,-3)"),
        (["1/3 < 0.34"], "yes"),
        (["9" * 1000 + "+" + "1" * 300], str(10**1000 - 1 + 10**300 // 9)),
    ],
    ids=lambda value: str(value)[:24],
)
def test_it_prints_the_bare_result(arguments, printed):
    assert calc(*arguments).stdout == f"{printed}\n"


def test_the_trace_ends_with_the_result():
    lines = calc("78+263", "--trace").stdout.splitlines()
    assert any(line.startswith("[a8+b3] → [a+b']1") and "[7+26']1" in line for line in lines)
    assert lines[-1] == "341"


def test_a_file_gives_a_line_each_however_it_was_saved(tmp_path):
    text = '1+1\r\n\r\n"(1,0,0)x(0,1,0)"\r\n 1,000 \u00f7 8 \r\n'
    (tmp_path / "sums.txt").write_text(text, encoding="utf-16", newline="")
    assert calc("--file", str(tmp_path / "sums.txt")).stdout == "2\n(0,0,1)\n125\n"
    assert calc("--file", "-", input=text).stdout == "2\n(0,0,1)\n125\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1+1\n\n2+", "Line 3: A number"), ("1+1\n1/0", "Line 2: Division"), ("\n", "no expressions")],
)
def test_a_bad_line_is_named(text, cause):
    with pytest.raises(finreason.InputError, match=cause):
        calc("--file", "-", input=text)


def test_it_needs_an_expression_or_a_file_but_not_both():
    for arguments in ([], ["1+1", "--file", "-"]):
        with pytest.raises(finreason.InputError, match="either an expression"):
            calc(*arguments)


def test_bad_input_exits_2_with_the_cause():
    command = [sys.executable, "-c", "from finreason.cli.app import main; main()", "calc", "2*(3"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "never closed" in result.stderr


def test_inference_never_imports_the_rule_table_or_the_reference():
    script = """
import sys, finreason, finreason.cli.app
from finreason.registry.solvers import open_engine
engine = open_engine("metarule")
print(finreason.calculate("1/8+2", places=2), engine.rounded(engine.read("8%"), 5))
print([m for m in sys.modules if m.endswith(("arithmetic.records", "arithmetic.reference"))])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "2.13 0.08\n[]\n", result.stderr
