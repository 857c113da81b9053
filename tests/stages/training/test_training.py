"""Training, evaluating and predicting with real smoke models, through the warehouse."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError, InputError
from finreason.core.example import Question
from finreason.core.page import Page
from finreason.models.checkpoint import open_checkpoint, saved_at
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.registry.loading import load_predictor
from finreason.rules.questions.sample import sample_dataset
from finreason.sources.finqa import write_examples
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.evaluation.prediction import predict_file
from finreason.stages.training.ablation import ablation_cells
from finreason.stages.training.questions import train_model
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

SYSTEMS = ("rmmanr", "ranker", "ensemble")
DATASET = sample_dataset(0, {"train": 200, "dev": 40, "test": 1})
SMALL = sample_dataset(0, {"train": 40, "dev": 5, "test": 1})  # where no model need learn anything


def train(variant, dataset=DATASET, force=False, **choices):
    options = TrainingOptions(**{"variant": variant, "profile": "smoke", "epochs": 2} | choices)
    with record_run("train") as run, run_context(force=force):
        return train_model(run, dataset, options)


def evaluate(model, force=False, **choices):
    with record_run("evaluate") as run, run_context(force=force):
        return evaluate_model(run, model, DATASET, **choices)["dev"]


def copy_home(folder, home):
    shutil.copytree(folder / "home", home)
    return {row["system"]: row["model_id"] for row in fetch("from models")}


@pytest.fixture
def models(made_once, home):
    return copy_home(made_once("ensemble", lambda _: train("ensemble")), home)


@pytest.fixture
def small_models(made_once, home):
    return copy_home(made_once("small-ensemble", lambda _: train("ensemble", SMALL)), home)


@pytest.mark.parametrize("system", SYSTEMS)
def test_predictions_do_not_depend_on_gold_fields_or_ids(models, tmp_path, system):
    write_examples(tmp_path / "gold.json", DATASET.splits["dev"])
    blind = [
        {key: record[key] for key in ("pre_text", "table", "post_text")}
        | {"qa": {"question": record["qa"]["question"]}}
        for record in json.loads((tmp_path / "gold.json").read_text())
    ]
    (tmp_path / "blind.json").write_text(json.dumps(blind))
    programs = []
    for name in ("gold.json", "blind.json"):
        predict_file(tmp_path / name, tmp_path / "out.json", system)
        programs.append(
            [own["predicted"] for own in json.loads((tmp_path / "out.json").read_text())]
        )
    assert programs[0] == programs[1]
    assert len(set(map(tuple, programs[0]))) > 20
    assert all(tokens[-2:] == [")", "EOF"] for tokens in programs[0])


def test_even_the_smoke_ranker_learns_and_operands_point_at_their_source(models):
    assert evaluate("ranker") > 0.25
    examples = DATASET.splits["dev"]
    predictions = load_predictor("ranker").predict([example.question for example in examples])
    for example, prediction in zip(examples, predictions, strict=True):
        for operand in prediction.operands:
            if (first := operand.quantities[0]).is_cell:
                row = example.question.page.table[first.row]
                digits = operand.text.removeprefix("const_").strip("-%")
                assert operand.text == row[0] or digits in row[first.column].replace(",", "")


@pytest.mark.parametrize("system", SYSTEMS)
def test_odd_questions_get_a_prediction(models, system):
    page = DATASET.splits["dev"][0].question.page
    ragged = Page((), ((), ("a",), ("b", "1", "9" * 400), ("", "0")), ("",))
    questions = [Question("", page), Question("what?", Page((), (), ())), Question("b?", ragged)]
    for batch in (questions, questions[1:2]):
        predictions = load_predictor(system).predict(batch)
        assert [0 <= own.confidence <= 1 for own in predictions] == [True] * len(batch)


@pytest.mark.parametrize("system", ["ranker", "ensemble"])
def test_a_page_without_numbers_gets_no_program_and_no_answer(models, tmp_path, system):
    (tmp_path / "empty.json").write_text('[{"id": "a", "table": [], "qa": {"question": "what?"}}]')
    predict_file(tmp_path / "empty.json", tmp_path / "out.json", system)
    written = json.loads((tmp_path / "out.json").read_text())
    assert written == [{"id": "a", "predicted": ["EOF"], "answer": None}]


def test_predictions_are_not_written_over_a_pipe_or_a_device(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="Name a new file"):
        predict_file(tmp_path / "questions.json", tmp_path / "pipe")


def test_training_that_diverges_in_its_last_step_says_what_to_change(small_models):
    with pytest.raises(FinreasonError, match="Lower --learning-rate"):
        train("rmmanr", SMALL, epochs=1, batch_size=200, learning_rate=1e30)


def test_only_the_cells_of_one_ablation_share_a_recipe_hash(small_models):
    others = (
        train("manr", SMALL, heads=2, seed=1, additions=False),
        train("rmmanr", SMALL, epochs=1),
    )
    hashes = {row["model_id"]: row["recipe_hash"] for row in fetch("from models")}
    assert [hashes[other] == hashes[small_models["rmmanr"]] for other in others] == [True, False]


def test_a_finished_model_is_reused_until_its_data_or_recipe_changes(models, home):
    folder = home / "models" / models["rmmanr"]
    first = open_checkpoint(folder)
    assert train("rmmanr") == first.model_id
    assert open_checkpoint(folder) == first
    assert len(fetch("from training_curves where model_id = ?", [first.model_id])) == 2
    options = TrainingOptions(profile="smoke", epochs=2)
    changed = [
        Job(replace(DATASET, content_hash="other"), options),
        Job(DATASET, options.model_copy(update={"heads": 2})),
        Job(DATASET, options.model_copy(update={"seed": 1})),
    ]
    assert first.model_id not in [job.model_id for job in changed]
    assert Job(DATASET, options.model_copy(update={"device": "cpu"})).model_id == first.model_id


def test_force_trains_again_to_the_same_weights(small_models, home):
    folder = home / "models" / small_models["rmmanr"]
    first = open_checkpoint(folder)
    train("rmmanr", SMALL, force=True)
    assert open_checkpoint(folder).created_at > first.created_at
    assert open_checkpoint(folder).model_hash == first.model_hash


def test_an_ensemble_follows_a_retrained_part_and_forcing_it_redoes_the_other(small_models, home):
    def saved():
        return [saved_at(home / "models" / small_models[system]) for system in SYSTEMS]

    first = saved()
    train("ranker", SMALL, force=True)
    second = saved()
    train("ensemble", SMALL, force=True)
    assert [new > old for old, new in zip(second, saved(), strict=True)] == [True, False, True]
    assert second[1] > first[1]
    train("ranker", SMALL, force=True)
    train("ensemble", SMALL)
    assert saved()[2] > saved()[1]


@pytest.mark.e2e
def test_rmmanr_trains_in_two_processes_with_accumulation(models, home):
    def steps(model_id):
        return open_checkpoint(home / "models" / model_id).curve[0].step

    model_id = train("rmmanr", processes=2, accumulation=2)
    assert (steps(models["rmmanr"]), steps(model_id)) == (7, 2)  # of 7 batches
    assert len(load_predictor(model_id).predict([DATASET.splits["dev"][0].question])) == 1


def test_repeated_ids_are_refused_by_name(tmp_path):
    example = DATASET.splits["dev"][0]
    write_examples(tmp_path / "twice.json", [example, example])
    with pytest.raises(InputError, match=f"repeats ids: {example.id}"):
        predict_file(tmp_path / "twice.json", tmp_path / "out.json")


def test_an_evaluation_is_reused_unless_forced(models):
    accuracies = {evaluate("rmmanr"), evaluate("rmmanr"), evaluate("rmmanr", force=True)}
    assert len(accuracies) == 1
    assert [row["n"] for row in fetch("from leaderboard")] == [40, 40]


def test_gold_facts_are_labelled_and_are_all_that_the_model_reads(models):
    evaluate("rmmanr", facts="gold")
    assert [row["facts"] for row in fetch("from leaderboard")] == ["gold"]
    examples = DATASET.splits["dev"]
    predictions = load_predictor("rmmanr").predict(
        [example.question for example in examples], gold_facts=[own.gold for own in examples]
    )
    for example, prediction in zip(examples, predictions, strict=True):
        assert set() < set(prediction.evidence) <= set(example.gold.fact_keys)


def test_fine_tuning_keeps_the_retriever_and_moves_the_rest(models, home):
    own = replace(sample_dataset(1, {"train": 40, "dev": 5, "test": 1}), name="own")
    tuned = train("ensemble", own, start_from=models["ensemble"])
    before, after = (
        open_checkpoint(home / "models" / m).files for m in (models["ensemble"], tuned)
    )
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {
        "rmmanr/weights.safetensors",
        "ranker/weights.safetensors",
        "calibration.json",
    }
    assert open_checkpoint(home / "models" / tuned).config["training"]["learning_rate"] == 1e-2 / 4
    with pytest.raises(InputError, match="keeps its base's encoder"):
        train("rmmanr", own, start_from=models["rmmanr"], heads=2)
    with pytest.raises(InputError, match="Train `ranker` from it"):
        train("rmmanr", own, start_from=models["ranker"])


def test_a_local_encoder_is_used_and_a_change_to_it_is_noticed(small_models, home, tmp_path):
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    source, folder = home / "models" / small_models["rmmanr"] / "rmmanr", tmp_path / "encoder"
    PreTrainedTokenizerFast(tokenizer_file=str(source / "tokenizer.json")).save_pretrained(folder)
    ids = []
    for _ in range(2):
        AutoModel.from_config(AutoConfig.from_pretrained(source)).save_pretrained(folder)
        ids.append(train("baseline", SMALL, encoder=str(folder), epochs=1))
    assert ids[0] != ids[1]
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="not a usable encoder"):
        train("baseline", SMALL, encoder=str(folder))


def test_without_the_hub_the_message_names_the_ways_out(tmp_path):
    """In a process of its own, which also shows that `models` needs none of the platform."""
    script = """
import sys
sys.modules.update(prefect=None, duckdb=None, great_expectations=None)
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.rules.questions.sample import sample_dataset
dataset = sample_dataset(0, {"train": 20, "dev": 5, "test": 1})
print(Job(dataset, TrainingOptions(profile="smoke")).run().system)
Job(dataset, TrainingOptions(profile="quick")).run()
"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    result = subprocess.run(
        [sys.executable, "-c", script], env=offline, capture_output=True, text=True
    )
    assert result.stdout == "rmmanr\n"
    assert "--encoder with a local folder, or use --profile smoke" in result.stderr


def test_ablation_cells_are_all_different_models():
    cells = ablation_cells(TrainingOptions(profile="quick"))
    assert len({Job(DATASET, cell).model_id for cell in cells}) == len(cells) == 14
