import json
from dataclasses import replace
from pathlib import Path

import pytest

from finreason.core.errors import InputError
from finreason.documents.reading import parse_document
from finreason.models.checkpoint import read_manifest
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import has_test_split, load_dataset, load_mixture
from finreason.registry.starting import is_for_the_finder, is_own_dataset
from finreason.registry.trained_pages import learned_from, trained_on
from finreason.rules.questions.sample import sample_dataset
from finreason.sources import finqa, tatqa
from finreason.stages.data.datasets import prepare_dataset
from finreason.stages.data.own_datasets import add_dataset
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.training.questions import job_for
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


def do(action, *arguments):
    with record_run("prepare-data") as run:
        return action(run, *arguments)


def test_arithmetic_questions_stand_on_pages_as_ask_reads_them(tatqa_folder, monkeypatch):
    dataset = do(prepare_dataset, "tatqa")
    assert [len(dataset.splits[split]) for split in ("train", "dev", "test")] == [12, 6, 0]
    change, loans, *_ = dataset.splits["train"]
    assert change.question.page.table[2] == ("Costs", "-570", "-430")
    assert (change.gold.program, change.gold.answer) == ("subtract(1570, 1010)", 560)
    assert (loans.gold.program, loans.gold.answer) == ("add(10.5, 2.5)", 13)
    assert (dataset.is_official, is_own_dataset("tatqa"), has_test_split("tatqa")) == (False,) * 3
    assert do(evaluate_model, "champion", dataset, ["dev", "test"]).keys() == {"dev"}
    with pytest.raises(InputError, match="no test questions"):
        do(evaluate_model, "champion", dataset, ["test"])
    with pytest.raises(InputError, match="finreason's own"):
        do(add_dataset, "tatqa", tatqa_folder / "mine.json")

    monkeypatch.delenv("FINREASON_TATQA")
    assert do(prepare_dataset, "tatqa") == dataset
    assert len(fetch("select distinct run_id from data_quality")) == 1


def test_bad_labels_are_quarantined_in_train_and_counted_in_dev(tatqa_folder):
    for split, fault in (("train", {"derivation": "see note 4"}), ("dev", {"answer": 1})):
        contexts = json.loads((path := tatqa_folder / f"tatqa_dataset_{split}.json").read_text())
        contexts[0]["questions"][0] |= fault
        path.write_text(json.dumps(contexts))
    dataset = do(prepare_dataset, "tatqa")
    assert (len(dataset.splits["train"]), len(dataset.splits["dev"])) == (11, 6)
    assert [
        tuple(row.values()) for row in fetch("select action, reason from flagged_rows order by 1")
    ] == [
        ("flagged", "The program gives 820.0, not the labelled 1.0."),
        ("quarantined", "Missing or malformed: derivation."),
    ]
    path.write_text('[{"qa": {}}]')
    with pytest.raises(InputError, match="not in TAT-QA's layout"):
        do(prepare_dataset, "tatqa")


def test_a_users_own_dataset_keeps_the_name(tatqa_folder, ranker_folder):
    examples = sample_dataset(sizes={"train": 12, "dev": 1, "test": 1}).splits["train"]
    finqa.write_examples(path := tatqa_folder / "mine.json", examples)
    own = do(add_dataset, "tatqa", path)
    assert do(prepare_dataset, "tatqa") == do(add_dataset, "tatqa", path) == own
    assert is_own_dataset("tatqa")
    assert has_test_split("tatqa")
    labels = {"model_id": "ranker-shipped-000000", "dataset": "finqa,tatqa"}
    assert learned_from(read_manifest(ranker_folder).model_copy(update=labels)) == ["finqa"]


def test_a_mixture_is_learned_replayed_and_remembered_part_by_part(store_model, tatqa_folder):
    parts = load_dataset("finqa"), do(prepare_dataset, "tatqa")
    mixed = load_mixture("tatqa, finqa")
    assert (mixed.name, mixed.parts) == ("finqa,tatqa", parts)
    assert [name for name, _ in mixed.first_to_train_on(4)] == ["finqa", "tatqa"] * 2
    options = TrainingOptions(variant="ranker", profile="smoke")
    manifest = Job(mixed, options).new_manifest()
    assert len(trained_on(manifest, "tatqa", parts[1].splits["train"])) == 12

    store_model("base", strong=True, dataset=mixed.name, data_hash=mixed.content_hash)
    tuning = options.model_copy(update={"start_from": "base"})
    assert job_for(replace(parts[0], name="mine"), tuning).base_data == mixed
    assert job_for(parts[0], tuning).base_data == parts[1]
    with pytest.raises(InputError, match="Name it by itself"):
        is_for_the_finder("finqa,filing_questions")


def test_the_official_dev_file_is_known(real_data):
    assert tatqa.is_official({"dev": real_data / "tatqa/dev.json"})


@pytest.mark.parametrize(
    ("derivation", "stated", "answer"),
    [("4.0 - 3.2", 0.8, 0.008), ("4.0% - 3.2%", 0.8, 0.008), ("(4.0 - 3.2) / 3.2", 25, 0.25)],
)
def test_a_percentage_is_a_fraction_however_it_was_derived(tmp_path, derivation, stated, answer):
    asked = {"uid": "q", "question": "?", "answer_type": "arithmetic", "scale": "percent"}
    context = {
        "table": {"uid": "t", "table": [["", "2019", "2018"], ["Discount rate", "4.0%", "3.2%"]]},
        "paragraphs": [],
        "questions": [asked | {"derivation": derivation, "answer": stated}],
    }
    (path := tmp_path / "dev.json").write_text(json.dumps([context]))
    [entry] = tatqa.read_entries(
        path, lambda text: parse_document(Path("a.md"), text.encode()).report
    )
    assert entry.example.gold.answer == answer
