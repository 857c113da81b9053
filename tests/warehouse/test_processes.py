"""Storage under real processes: analysts, rival writers, SIGKILL and a full disk."""

import itertools
import multiprocessing
import signal
import time

import duckdb
import pytest

from finreason.warehouse import layout
from finreason.warehouse.catalogue import catalogue_path
from finreason.warehouse.compaction import compact
from finreason.warehouse.reader import fetch, read
from finreason.warehouse.user_sql import run_query
from finreason.warehouse.views import literal

pytestmark = pytest.mark.usefixtures("catalogue")

PRELUDE = """
import os, resource, signal, sys
from finreason.warehouse.compaction import compact
from finreason.warehouse.writer import record_run

os.environ["FINREASON_HOME"] = home

def write():
    with record_run("test") as run:
        run.add("flagged_rows", [{"example_id": "a"}, {"example_id": "b"}])
        run.add("answers", [{"answer": os.urandom(10_000).hex()} for _ in range(3)])

def die_at(changes_left):
    def count(event, arguments):
        nonlocal changes_left
        is_staging = event in ("open", "shutil.rmtree") and "/staging/recent" in str(arguments)
        if is_staging or event == "os.rename":
            changes_left -= 1
            if changes_left < 0:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(count)
"""
COUNTS = """SELECT
    (SELECT count(*) FROM runs) AS runs,
    (SELECT count(*) FROM flagged_rows) AS flagged,
    (SELECT count(*) FROM answers) AS answers"""


@pytest.fixture
def start(home):
    """Runs code in a new process, forked from one that has already paid for the imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["pytest", "pandas", "finreason.warehouse.writer", "finreason.warehouse.compaction"]
    )
    started = []

    def start_process(code, **names):
        started.append(
            context.Process(target=exec, args=(PRELUDE + code, {"home": str(home), **names}))
        )
        started[-1].start()
        return started[-1]

    yield start_process
    for process in started:
        process.kill()
        process.join()


def finish(process):
    process.join(120)
    return process.exitcode


def whole_runs(counts=None):
    runs, flagged, answers = counts or fetch(COUNTS)[0].values()
    assert (flagged, answers) == (2 * runs, 3 * runs)
    return runs


def analyst():
    return duckdb.connect(catalogue_path())


def runs_seen_by(connection):
    return whole_runs(connection.execute(COUNTS).fetchone())


def test_an_open_connection_blocks_nothing_and_sees_each_run_once(start):
    assert finish(start("write(); compact()")) == 0
    with analyst() as connection:
        assert finish(start("write(); compact(); write(); compact(); write()")) == 0
        assert runs_seen_by(connection) == whole_runs() == 4
        assert layout.snapshot_numbers() == [1, 3]
    compact()
    assert (layout.snapshot_numbers(), layout.commit_numbers()) == ([4], [])
    with analyst() as connection:
        assert runs_seen_by(connection) == 4


def test_writers_and_a_compaction_at_once_lose_nothing(start):
    writers = [start("for _ in range(15): write()") for _ in range(2)]
    compactor = start("for _ in range(3): write(); compact()")
    seen = [0]
    while any(process.is_alive() for process in (*writers, compactor)):
        seen.append(whole_runs())
        time.sleep(0.5)
    assert [finish(process) for process in (*writers, compactor)] == [0, 0, 0]
    assert seen == sorted(seen)
    assert whole_runs() == 33


def test_a_query_whose_files_are_compacted_away_starts_again(start):
    assert finish(start("write(); write()")) == 0
    attempts = []

    def compact_then_count(connection):
        attempts.append(connection)
        if len(attempts) == 1:
            assert finish(start("compact()")) == 0
        return runs_seen_by(connection)

    assert read(compact_then_count, needed_by=COUNTS) == 2
    assert len(attempts) == 2


def test_the_catalogue_never_opens_commits_that_its_snapshot_holds(start):
    assert finish(start("write(); compact(); write()")) == 0
    # As if removed between a query's glob and its read: listed, but not readable.
    layout.commit_folder(1).mkdir()
    for table in ("runs", "flagged_rows", "answers"):
        (layout.commit_folder(1) / f"{table}.parquet").touch()
    with analyst() as connection:
        assert runs_seen_by(connection) == 2


@pytest.mark.parametrize(
    ("code", "runs_added"),
    [("die_at({}); write()", (0, 1)), ("write(); die_at({}); compact()", (1,))],
)
def test_sigkill_at_any_point_shows_no_partial_run(start, code, runs_added):
    assert finish(start("write()")) == 0
    runs = 1
    for changes in itertools.count():
        status = finish(start(code.format(changes)))
        before, runs = runs, whole_runs()
        assert runs - before in runs_added
        with analyst() as connection:
            assert runs_seen_by(connection) == runs
        if status != -signal.SIGKILL:
            break
    assert status == 0
    assert changes > 3


@pytest.mark.parametrize("work", ["write()", "compact()"])
def test_a_full_disk_fails_cleanly(start, work):
    assert finish(start("write()")) == 0
    for free_bytes in (10, 20_000):  # room for no file, then for all but the largest
        full = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({free_bytes}, {free_bytes}))"
        assert finish(start(f"{full}; {work}")) == 1
        assert whole_runs() == 1
        assert not list((layout.root() / "staging").iterdir())
    assert finish(start("write(); compact()")) == 0
    assert whole_runs() == 2


def test_a_moved_home_keeps_its_results_and_what_a_killed_analyst_made(
    start, home, tmp_path, monkeypatch
):
    crash = """
import duckdb
write(); compact(); write()
connection = duckdb.connect(catalogue)
connection.execute("CREATE TABLE mine AS SELECT 42; CREATE VIEW my_runs AS FROM runs")
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert finish(start(crash, catalogue=str(catalogue_path()))) == -signal.SIGKILL
    assert catalogue_path().with_suffix(".duckdb.wal").exists()

    monkeypatch.setenv("FINREASON_HOME", str(home.rename(tmp_path / "Ann's [new] run_id=1 home*")))
    assert whole_runs(run_query(COUNTS, lambda result: result.fetchone())) == 2
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH {literal(str(catalogue_path()))} AS theirs (READ_ONLY)")
        assert connection.execute("FROM theirs.mine").fetchall() == [(42,)]
        assert connection.execute("SELECT count(*) FROM theirs.my_runs").fetchall() == [(2,)]
        assert connection.execute("FROM theirs.leaderboard").fetchall() == []


def test_a_damaged_catalogue_fails_no_run_and_a_deleted_one_returns(store, caplog):
    catalogue_path().parent.mkdir(parents=True)
    catalogue_path().write_text("not a database")
    store()
    assert "warehouse.duckdb" in caplog.text
    catalogue_path().unlink()
    store()
    with analyst() as connection:
        assert connection.execute("SELECT count(*) FROM runs").fetchall() == [(2,)]
        assert connection.execute("FROM duckdb_tables()").fetchall() == []
