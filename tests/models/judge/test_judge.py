from random import Random

import pytest

from finreason.models.judge.judge import Judge
from finreason.models.judge.preferences import fit_weights


def test_it_learns_to_choose_and_to_say_none():
    lists = [[({"any": 1, "fits": 1}, True), ({"any": 1}, False)], [({"any": 1}, False)]] * 30
    judge = Judge(fit_weights(lists, {}, 0.1))
    assert judge.probabilities([{"any": 1, "fits": 1}, {"any": 1}])[0] > 0.9
    assert judge.probabilities([{"any": 1}])[0] < 0.1


def test_a_feature_that_may_only_count_against_never_counts_for():
    lists = [[({"unused": 1}, True), ({}, False)]] * 30
    assert fit_weights(lists, {}, 0.1)["unused"] > 1
    assert "unused" not in fit_weights(lists, {}, 0.1, lambda _: -1)


def test_calibration_tempers_a_judge_that_is_too_sure(tmp_path):
    random = Random(0)
    said = [random.choice((0.8, 0.999)) for _ in range(1000)]
    right = [random.random() < (0.6 if own == 0.8 else 0.98) for own in said]
    Judge({}).calibrated(said, right).save(tmp_path)
    judge = Judge.load(tmp_path)
    assert judge.confidence(0.8) == pytest.approx(0.6, abs=0.05)
    assert judge.confidence(0.8) < judge.threshold <= judge.confidence(0.999)
