import pytest

from finreason.models.checkpoint import read_manifest
from finreason.models.profiles import TrainingOptions
from finreason.registry.starting import pipeline_plan, with_start
from finreason.stages.promotion.champions import record_promotion
from finreason.warehouse.writer import record_run

ALL = ["rmmanr", "ranker", "ensemble"]


def promote(folder):
    with record_run("promote") as run:
        record_promotion(run, read_manifest(folder), "chosen by hand")


def starting_model(options, dataset):
    return with_start(options, dataset).start_from


@pytest.mark.parametrize(
    ("dataset", "choices", "expected"),
    [
        ("mine", {}, "general"),
        ("theirs", {}, "tuned"),
        ("finqa", {}, ""),
        ("mine", {"start_from": "scratch"}, ""),
        ("mine", {"encoder": "another"}, ""),
        ("mine", {"variant": "manr"}, ""),
        ("finqa", {"start_from": "tuned"}, "tuned"),
    ],
)
def test_own_data_starts_from_the_last_champion_that_it_did_not_make(
    store_model, dataset, choices, expected
):
    for name, its_dataset in {"general": "finqa", "tuned": "mine"}.items():
        promote(store_model(name, strong=False, dataset=its_dataset))
    assert starting_model(TrainingOptions(**{"variant": "ranker"} | choices), dataset) == expected


def test_a_real_profile_does_not_start_from_a_smoke_champion(store_model):
    promote(store_model("tiny", strong=False, profile="smoke"))
    assert starting_model(TrainingOptions(variant="ranker"), "mine") != "tiny"
    assert starting_model(TrainingOptions(variant="ranker", profile="smoke"), "mine") == "tiny"


@pytest.mark.parametrize(
    ("system", "choices", "variants", "start"),
    [
        ("ranker", {}, ["ranker"], "base"),
        ("ranker", {"start_from": "champion"}, ["ranker"], "champion"),
        ("ranker", {"start_from": "scratch"}, ALL, ""),
        ("ranker", {"encoder": "another"}, ALL, ""),
        ("ranker", {"profile": "smoke"}, ["rmmanr"], ""),
        ("ensemble", {}, ALL, "base"),
        ("manr", {}, ALL, ""),
        ("manr", {"start_from": "base"}, ["manr"], "base"),
    ],
)
def test_the_pipeline_tunes_only_the_systems_of_its_base(
    store_model, system, choices, variants, start
):
    promote(store_model("base", strong=False, system=system))
    plan = pipeline_plan(TrainingOptions(**choices), "mine")
    assert [(own.variant, own.start_from) for own in plan] == [(name, start) for name in variants]
