import pytest

from finreason.models.checkpoint import open_checkpoint
from finreason.registry.models import champion_id, find_model
from finreason.stages.datasets import load_dataset
from finreason.stages.evaluation import evaluate_model
from finreason.stages.promotion import best_on_dev, offer_model, promote_model, roll_back
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


def do(action, *arguments):
    with record_run("promote") as run:
        action(run, *arguments)
    return champion_id("finqa")


def evaluations_of(model_id):
    return len(fetch("from leaderboard where model_id = ? and split = 'dev'", [model_id]))


def test_only_a_model_that_beats_the_champion_scored_afresh_is_promoted(store_model):
    for name, strong in {"first": False, "better": True, "equal": True, "worse": False}.items():
        store_model(name, strong=strong)
    do(promote_model, "first")
    assert do(offer_model, "better") == "better"
    assert do(offer_model, "equal") == "better"
    assert do(offer_model, "worse") == "better"
    assert evaluations_of("better") == 3
    assert fetch("select distinct split from leaderboard") == [{"split": "dev"}]

    do(offer_model, "worse")
    assert evaluations_of("better") == 3, "the same contest is not held twice"


def test_the_best_of_a_pipelines_models_is_found_on_dev_and_a_tie_goes_to_the_first(store_model):
    names = {"weak": False, "strong": True, "equal": True}
    for name, strong in names.items():
        store_model(name, strong=strong)
        dataset = load_dataset(open_checkpoint(find_model(name, "finqa")).dataset)
        do(evaluate_model, name, dataset)
    assert best_on_dev(list(names), dataset.name) == "strong"


@pytest.mark.parametrize("label", [{"dataset": "sample"}, {"profile": "smoke"}])
def test_a_trial_model_never_displaces_a_real_one(store_model, label):
    store_model("real", strong=False)
    store_model("trial", strong=True, **label)
    do(promote_model, "real")
    assert do(offer_model, "trial") == "real"
    assert do(promote_model, "trial") == "trial"


def test_the_shipped_model_defends_its_title_and_the_views_know_it(store_model):
    store_model("weak", strong=False)
    shipped = do(offer_model, "weak")
    assert shipped != "weak"
    assert fetch("select model_id from models where is_champion") == [{"model_id": shipped}]
    do(promote_model, "weak")
    assert fetch("select model_id from models where is_champion") == [{"model_id": "weak"}]


def test_offering_a_model_again_does_not_undo_its_rollback(store_model):
    store_model("old", strong=False)
    store_model("new", strong=True)
    do(promote_model, "old")
    do(promote_model, "new")
    assert do(roll_back, "finqa") == "old"
    assert do(offer_model, "new") == "old"


def test_a_damaged_champion_is_not_replaced_unasked(store_model):
    folder = store_model("old", strong=False)
    store_model("new", strong=True)
    do(promote_model, "old")
    (folder / "manifest.json").unlink()
    assert do(offer_model, "new") == "old"
