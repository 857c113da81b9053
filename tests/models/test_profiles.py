import math

import pytest
from safetensors import safe_open

from finreason.core.errors import InputError
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions, resolve_recipe
from finreason.models.rmmanr.encoder import new_encoder
from finreason.rules.questions.sample import sample_dataset


def test_the_encoders_size_and_input_can_be_chosen():
    own = resolve_recipe(TrainingOptions()).rmmanr
    chosen = resolve_recipe(TrainingOptions(encoder_layers=6, max_tokens=64)).rmmanr
    assert (own.encoder_layers, own.max_tokens) == (0, 128)
    assert resolve_recipe(TrainingOptions(encoder="another")).rmmanr.encoder_layers == 1
    assert (chosen.encoder, chosen.encoder_layers, chosen.max_tokens) == (own.encoder, 6, 64)
    with pytest.raises(InputError, match="--max-tokens leaves no room"):
        resolve_recipe(TrainingOptions(max_tokens=3))


def test_the_paper_profile_has_none_of_our_additions():
    recipe = resolve_recipe(TrainingOptions(profile="paper"))
    assert set(dict(recipe.rmmanr.additions).values()) == {False}
    assert not recipe.training.muon


def test_the_gpu_profile_has_every_addition():
    recipe = resolve_recipe(TrainingOptions(profile="gpu"))
    assert set(dict(recipe.rmmanr.additions).values()) == {True}
    assert recipe.rmmanr.exercises
    assert recipe.training.muon


def test_the_encoders_rate_follows_the_peak_rate_unless_it_is_given():
    def rates(**choices):
        training = resolve_recipe(TrainingOptions(profile="quick", **choices)).training
        return training.learning_rate, training.encoder_learning_rate

    assert rates(learning_rate=1.5e-3) == pytest.approx((1.5e-3, 2e-4))
    assert rates(learning_rate=1e-3, encoder_learning_rate=5e-5) == (1e-3, 5e-5)


@pytest.mark.e2e
@pytest.mark.parametrize("profile", ["paper", "gpu"])
def test_the_large_profiles_take_steps_that_move_all_of_roberta_large(profile):
    dataset = sample_dataset(0, {"train": 9, "dev": 2, "test": 1})
    job = Job(dataset, TrainingOptions(profile=profile, epochs=1, batch_size=3))
    (point,) = job.run().curve
    assert point.step == {"paper": 3, "gpu": 6}[profile]  # a teacher sets as many questions again
    assert math.isfinite(point.loss)
    pretrained = new_encoder(job.recipe.rmmanr, [])[0].state_dict()
    with safe_open(job.folder / "rmmanr/weights.safetensors", "pt") as trained:
        for layer in (0, 23):
            name = f"encoder.layer.{layer}.output.dense.weight"
            change = (trained.get_tensor(f"encoder.{name}") - pretrained[name]).abs().max()
            assert 0 < change < 1e-3
