import signal
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest
import torch

from finreason.core.errors import FinreasonError, InputError
from finreason.models.profiles import paper

SCRIPT = Path(__file__).with_name("regression.py")
sys.path.append(str(SCRIPT.parent))  # for the training processes too, which must import it
run, Objective, ObjectiveThatKills = attrgetter("run", "Objective", "ObjectiveThatKills")(
    import_module("regression")
)


def test_after_sigkill_it_resumes_to_the_same_weights(tmp_path):
    killed = subprocess.run([sys.executable, SCRIPT, tmp_path / "killed", "11"])
    assert killed.returncode == -signal.SIGKILL
    reports = []
    resumed, curve = run(tmp_path / "killed", dropout=0.2, progress=lambda *a: reports.append(a))
    whole, whole_curve = run(tmp_path / "whole", dropout=0.2)
    assert len(reports) == 24 - 11 + 1  # the steps that were left, and the closing report
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
    assert [point[:4] for point in curve] == [point[:4] for point in whole_curve]


@pytest.mark.e2e
def test_two_processes_killed_and_resumed_learn_what_one_does_with_accumulation(tmp_path):
    with pytest.raises(FinreasonError, match=r"SIGKILL.*same command to resume"):
        run(tmp_path / "together", ObjectiveThatKills(), processes=2)
    reports = []
    together, _ = run(tmp_path / "together", processes=2, progress=lambda *a: reports.append(a))
    alone, _ = run(tmp_path / "alone", accumulation=2)
    torch.testing.assert_close(together, alone)
    steps_left = 2 * 4
    assert len([done for _, done, total in reports if done < total]) == steps_left


@pytest.mark.e2e
def test_a_message_from_one_of_two_processes_reaches_the_caller(tmp_path):
    objective = Objective()
    objective.points = objective.points * torch.nan
    with pytest.raises(FinreasonError, match="Lower --learning-rate"):
        run(tmp_path, objective, processes=2)


def test_the_best_epoch_on_dev_is_kept(tmp_path):
    class Peaks(Objective):
        def __init__(self):
            self.seen = []

        def evaluate(self, model):
            self.seen.append(model.encoder.weight.clone())
            return [0.1, 0.9, 0.5][len(self.seen) - 1]

    objective = Peaks()
    weights, curve = run(tmp_path, objective)
    assert [point.dev_score for point in curve] == [0.1, 0.9, 0.5]
    assert weights["encoder.weight"].equal(objective.seen[1])
    assert not weights["encoder.weight"].equal(objective.seen[2])


def test_reaching_the_goal_stops_training(tmp_path):
    _, curve = run(tmp_path, epochs=50, stop_at=-0.05)
    assert curve[-1].dev_score >= -0.05 > curve[-2].dev_score


def test_spare_epochs_go_on_learning_until_the_goal_is_reached(tmp_path):
    _, short = run(tmp_path / "short", epochs=1)
    goal, reports = short[0].dev_score * 0.7, []
    settings = {"epochs": 1, "spare_epochs": 50, "stop_at": goal}
    _, curve = run(tmp_path / "spare", progress=lambda *a: reports.append(a), **settings)
    assert curve[0].dev_score == short[0].dev_score
    assert curve[-1].dev_score >= goal > curve[-2].dev_score
    assert all(done <= total for _, done, total in reports)


def test_a_damaged_state_starts_again(tmp_path):
    first, _ = run(tmp_path)
    (tmp_path / "state.safetensors").write_text("damaged")
    torch.testing.assert_close(run(tmp_path)[0], first, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("batch", "advice"),
    [
        (lambda: torch.full((4, 3), torch.nan), "Lower --learning-rate"),
        (lambda: torch.empty(2**58), "Lower --batch-size"),
    ],
)
def test_nan_and_running_out_of_memory_say_what_to_change(tmp_path, batch, advice):
    objective = Objective()
    objective.collate = lambda _: {"x": batch()}
    with pytest.raises(FinreasonError, match=advice):
        run(tmp_path, objective)


def test_a_gradient_that_is_not_finite_stops_training_before_it_is_saved(tmp_path):
    class Spoils(Objective):
        def plan_epoch(self, model, epoch):
            model.encoder.weight.register_hook(lambda gradient: gradient * torch.nan)
            return super().plan_epoch(model, epoch)[:1]  # so no loss is ever NaN

    with pytest.raises(FinreasonError, match="gradient became nan at step 0"):
        run(tmp_path, Spoils())
    assert not (tmp_path / "state.safetensors").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_asking_for_a_missing_gpu_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no cuda device"):
        run(tmp_path, device="cuda")


def test_the_papers_rate_halves_every_25_epochs():
    assert list(map(paper().training.rate_factor, (0.1, 24.9, 25, 99))) == [1, 1, 0.5, 0.125]


def test_slow_saves_take_under_a_tenth_of_the_time(tmp_path, monkeypatch):
    from types import SimpleNamespace

    from finreason.core.context import run_context
    from finreason.models.training import loop

    seconds = {"training": 0, "saving": 0}

    def spend(on, amount):
        seconds[on] += amount

    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: sum(seconds.values())))
    with run_context(copy_state=lambda _: spend("saving", 100)):  # longer than the usual pause
        run(tmp_path, epochs=20, progress=lambda *_: spend("training", 30))
    assert 100 < seconds["saving"] < sum(seconds.values()) / 10
