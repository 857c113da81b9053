import json
import shutil
import socket
from dataclasses import replace

import pytest

from finreason.core.context import run_context
from finreason.core.errors import InputError, UnavailableError
from finreason.rules.questions.sample import sample_dataset
from finreason.sources import finqa
from finreason.stages.data.datasets import load_dataset, prepare_dataset
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


@pytest.fixture(autouse=True)
def closed_url(monkeypatch):
    """The pinned download, moved to a local port where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(finqa, "PINNED_URL", url)
        yield url


@pytest.fixture
def splits():
    dataset = sample_dataset(sizes={"train": 12, "dev": 8, "test": 8})
    return {split: list(examples) for split, examples in dataset.splits.items()}


def save(folder, splits):
    for split, examples in splits.items():
        finqa.write_examples(folder / f"{split}.json", examples)
    return str(folder)


def prepare(*arguments, force=False, **options):
    with record_run("prepare-data") as run, run_context(force=force):
        return prepare_dataset(run, *arguments, **options)


def validations():
    return len(fetch("SELECT DISTINCT run_id FROM data_quality"))


def mislabelled(example):
    return replace(example, gold=replace(example.gold, answer=123456.0))


def test_a_prepared_copy_is_reused_until_a_file_changes(tmp_path, splits, monkeypatch):
    monkeypatch.setenv("FINREASON_FINQA", save(tmp_path / "source", splits))
    first = prepare()
    assert (first.name, first.is_official) == ("finqa", False)
    assert first.splits["dev"] == tuple(splits["dev"])
    assert (prepare(), load_dataset("finqa"), validations()) == (first, first, 1)

    save(tmp_path / "source", splits | {"train": splits["train"][1:]})
    changed = prepare()
    assert (changed.content_hash != first.content_hash, validations()) == (True, 2)

    monkeypatch.delenv("FINREASON_FINQA")
    shutil.rmtree(tmp_path / "source")
    assert (prepare("finqa", force=True), validations()) == (changed, 3)


def test_bad_rows_are_quarantined_in_train_and_flagged_elsewhere(tmp_path, splits, home):
    splits["train"][0] = replace(mislabelled(splits["train"][0]), id="<script>x</script>")
    splits["dev"][0] = mislabelled(splits["dev"][0])
    save(tmp_path, splits)
    records = json.loads((tmp_path / "test.json").read_text())
    del records[0]["qa"]["program"]
    (tmp_path / "test.json").write_text(json.dumps(records))

    dataset = prepare("finqa", str(tmp_path))

    assert [len(examples) for examples in dataset.splits.values()] == [11, 8, 8]
    rows = fetch("SELECT example_id, action, reason FROM flagged_rows ORDER BY split")
    assert [(row["example_id"], row["action"]) for row in rows] == [
        (splits["dev"][0].id, "flagged"),
        (splits["test"][0].id, "flagged"),
        ("<script>x</script>", "quarantined"),
    ]
    assert "123456" in rows[0]["reason"]
    assert "qa.program" in rows[1]["reason"]
    docs = "".join(path.read_text() for path in (home / "data_docs" / "finqa").rglob("*.html"))
    assert splits["dev"][0].id in docs
    assert "<script>x" not in docs


def test_a_broken_dataset_is_refused_naming_expectations_and_ids(tmp_path, splits):
    repeated, leaked = splits["train"][0], replace(splits["train"][-1], id="leaked")
    splits["train"].append(repeated)
    splits["dev"] = [*map(mislabelled, splits["dev"][:6]), *splits["dev"][6:], leaked]
    splits["test"] = []
    with pytest.raises(InputError) as refusal:
        prepare("auto", save(tmp_path, splits))
    for expected in (
        f"expect_column_values_to_be_unique\\) failed: {repeated.id}\n",
        "No page is in two splits.*leaked",
        f"Most rows.* in dev: {splits['dev'][0].id}",
        "No split is empty.* in test",
    ):
        refusal.match(expected)
    assert len(fetch("FROM data_quality WHERE severity = 'critical' AND NOT success")) == 4
    with pytest.raises(InputError, match="finreason run --dataset finqa"):
        load_dataset("finqa")


def test_only_auto_falls_back_to_the_sample_and_says_so(caplog):
    with pytest.raises(UnavailableError, match="FINREASON_FINQA"):
        prepare("finqa")
    assert prepare("auto").name == "sample"
    assert "SYNTHETIC" in caplog.text
    assert fetch("SELECT dataset FROM runs WHERE status = 'completed'") == [{"dataset": "sample"}]


def test_a_source_that_is_set_but_broken_is_never_a_fallback(tmp_path, closed_url):
    for source, cause in ((tmp_path / "typo", "not a folder"), (tmp_path, r"neither train\.json")):
        with pytest.raises(InputError, match=cause):
            prepare("auto", str(source))
    with pytest.raises(UnavailableError, match="could not be downloaded"):
        prepare("auto", closed_url)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../models"], "not a dataset's name"),
        (["mine"], "dataset add mine"),
        (["sample", "somewhere"], "cannot go with"),
    ],
)
def test_wrong_names_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        prepare(*arguments)


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format_version": 99}', "newer finreason"), ("{", "damaged")]
)
def test_an_unreadable_prepared_copy_is_refused(home, content, cause):
    (home / "datasets" / "mine").mkdir(parents=True)
    (home / "datasets" / "mine" / "prepared.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        load_dataset("mine")
