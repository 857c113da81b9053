import pytest

from finreason.core.errors import InputError
from finreason.warehouse.quality import validate_rule_records
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

RECORDS = [("add", "1+1", "2"), ("add", "1+2", "3")]


def test_a_repeated_record_is_only_a_warning(home):
    with record_run("synthesize-rules") as run:
        validate_rule_records(run, [*RECORDS, RECORDS[0]])
    assert fetch("SELECT severity, failed FROM data_quality WHERE NOT success") == [
        {"severity": "warning", "failed": 2}
    ]
    index = (home / "data_docs" / "rule_records" / "index.html").read_text()
    assert "rule_records" in index
    assert "dataContextId" not in index


@pytest.mark.parametrize(
    ("records", "cause"),
    [([*RECORDS, ("add", "1+1", "3")], r"one output.*add '1\+1'"), ([], "There are rule records")],
)
def test_a_broken_set_is_refused(records, cause):
    with pytest.raises(InputError, match=cause), record_run("synthesize-rules") as run:
        validate_rule_records(run, records)
