import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import finreason
from finreason.core.errors import FinreasonError
from finreason.warehouse import layout
from finreason.warehouse.compaction import compact
from finreason.warehouse.reader import already_done, fetch
from finreason.warehouse.schemas.tables import SCHEMAS
from finreason.warehouse.writer import record_run


def fail_a_run(run_id):
    with record_run("prepare-data", run_id) as run:
        run.describe(input_hash="inputs")
        run.add("answers", [{"answer": "lost"}])
        run.add("flagged_rows", [{"example_id": "bad"}], even_on_failure=True)
        raise KeyboardInterrupt


def test_a_run_appears_when_it_ends_with_its_description():
    with record_run("train", "child", "parent") as run:
        run.describe(config={"heads": 4}, seed=7)
        run.describe(input_hash="inputs")
        run.add("answers", [{"answer": "1"}])
        run.add("answers", iter([{"answer": "2"}]))
        assert fetch("FROM runs") == fetch("FROM answers") == []
    [row] = fetch("FROM runs")
    assert (row["status"], row["parent_run_id"], row["seed"]) == ("completed", "parent", 7)
    assert json.loads(row["config"]) == {"heads": 4}
    versions = json.loads(row["versions"])
    assert (versions["finreason"], versions["pyarrow"]) == (finreason.__version__, pa.__version__)
    assert fetch("SELECT run_id, answer, unit FROM answers") == [
        {"run_id": "child", "answer": "1", "unit": None},
        {"run_id": "child", "answer": "2", "unit": None},
    ]
    assert already_done("inputs")
    assert not already_done("other inputs")
    assert pq.read_schema(layout.commit_folder(1) / "answers.parquet") == SCHEMAS["answers"]


def test_a_failure_keeps_only_what_explains_it_until_a_retry_succeeds(store):
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            fail_a_run("r")
    assert fetch("SELECT status, error FROM runs") == [
        {"status": "failed", "error": "KeyboardInterrupt"}
    ]
    assert fetch("SELECT example_id FROM flagged_rows") == [{"example_id": "bad"}]
    assert fetch("FROM answers") == []
    assert not already_done("inputs")

    compact()
    store("r", answers=[{"answer": "kept"}])
    assert fetch("SELECT status FROM runs") == [{"status": "completed"}]
    assert fetch("FROM flagged_rows") == []


def test_later_attempts_neither_add_to_a_success_nor_erase_it(store, predictions):
    store("r", finqa_predictions=predictions("+-"))
    store("r", finqa_predictions=predictions("+-"))
    store("r")
    with pytest.raises(KeyboardInterrupt):
        fail_a_run("r")
    assert fetch("SELECT status FROM runs") == [{"status": "completed"}]
    assert len(fetch("FROM finqa_predictions")) == 2
    assert fetch("SELECT n FROM leaderboard") == [{"n": 2}]


def test_a_wrong_column_or_type_raises_where_it_is_added():
    with record_run("score") as run:
        with pytest.raises(ValueError, match="no column colour"):
            run.add("answers", [{"answer": "1"}, {"colour": "red"}])
        with pytest.raises(ValueError, match="no column colour"):
            run.describe(colour="red")
        with pytest.raises(pa.ArrowTypeError):
            run.add("answers", [{"answer": 1.5}])


def test_text_that_utf8_cannot_hold_is_escaped(store):
    store(data_quality=[{"dataset": "caf\udce9", "failed_ids": ["\ud800", "é"]}])
    assert fetch("SELECT dataset, failed_ids FROM data_quality") == [
        {"dataset": "caf\\udce9", "failed_ids": ["\\ud800", "é"]}
    ]


@pytest.mark.parametrize("damage", [b"", b"PAR1 is not enough to make a Parquet file"])
def test_a_damaged_file_is_named_and_not_compacted_away(store, damage):
    store(answers=[{"answer": "1"}])
    part = layout.commit_folder(1) / "answers.parquet"
    part.write_bytes(damage)
    for use in (lambda: fetch("FROM answers"), compact):
        with pytest.raises(FinreasonError, match=r"0000000001/answers\.parquet"):
            use()
    assert part.exists()
