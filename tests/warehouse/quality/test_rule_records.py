import re

import pytest

from finreason.core.errors import InputError
from finreason.rules.arithmetic.problems import generate_cases, make_case
from finreason.rules.arithmetic.records import Record
from finreason.warehouse.quality.arithmetic import validate_arithmetic
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

RECORDS = [Record("add", "{1+1}", "2"), Record("add", "{1+2}", "3")]
CASES = generate_cases(0, ("log_space",))


def test_a_repeated_record_is_only_a_warning(home):
    with record_run("synthesize-rules") as run:
        validate_arithmetic(run, [*RECORDS, RECORDS[0]], CASES)
    assert fetch("SELECT severity, failed FROM data_quality WHERE NOT success") == [
        {"severity": "warning", "failed": 2}
    ]
    [page] = (home / "data_docs" / "rule_records").iterdir()
    docs = page.read_text("utf-8")
    assert "{1+1}" in docs
    assert "No window is repeated." in docs
    assert not re.search(r"<script|https?:|//\w|@import|url\(", docs), "nothing from another host"


@pytest.mark.parametrize(
    ("records", "cases", "cause"),
    [
        ([*RECORDS, Record("add", "{1+1}", "3")], CASES, r"one output.*1\+1"),
        ([], CASES, "There are rule records"),
        (RECORDS, [*CASES, CASES[0]._replace(expected="7")], "Each answer is right"),
        (RECORDS, [*CASES, make_case("log_space", "1+2")], "No problem is a rule record"),
        (RECORDS, [case for case in CASES if case.digits < 15], "equal share"),
    ],
)
def test_a_broken_set_is_refused(records, cases, cause):
    with pytest.raises(InputError, match=cause), record_run("synthesize-rules") as run:
        validate_arithmetic(run, records, cases)
