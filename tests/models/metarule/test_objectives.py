from collections import Counter

import torch

from finreason.models.metarule.config import NetworkConfig, metarule_recipe
from finreason.models.metarule.rule_objective import RuleObjective, held_out_windows
from finreason.models.metarule.transformer import ByteTransformer, encode
from finreason.models.metarule.whole_sums import WholeSumObjective, answer_whole_sums
from finreason.models.training.loop import train
from finreason.rules.arithmetic.problems import generate_cases
from finreason.rules.arithmetic.records import rule_records


def test_training_stops_once_every_window_is_right(tmp_path):
    records = [record for record in rule_records() if record.family == "signs"]
    recipe = metarule_recipe("quick")
    training = recipe.training.model_copy(update={"batch_size": 24, "epochs": 20})
    recipe = recipe.model_copy(update={"training": training, "epoch_steps": 20})
    torch.manual_seed(0)
    network = ByteTransformer(recipe.network)
    objective = RuleObjective(records, recipe, seed=0)
    curve = train(network, objective, training, seed=0, state_folder=tmp_path, activity="")
    assert len(curve) < training.epochs
    assert network.complete([r.window for r in records], 30) == [r.output for r in records]
    # A resumed run has lost the margins of the last epoch, and must still plan the same next one.
    assert RuleObjective(records, recipe, seed=0).plan_epoch(network, 3) == objective.plan_epoch(
        network, 3
    )


def test_a_share_of_each_family_is_held_out():
    held_out = held_out_windows(rule_records(), 0.2, seed=0)
    counts = Counter(record.family for record in rule_records() if record.window in held_out)
    assert (counts["add"], counts["multiply"], counts["cross"]) == (48, 23, 0)


def test_whole_sums_are_right_and_never_test_problems():
    objective = WholeSumObjective(metarule_recipe("quick", "whole_sum"), seed=0)
    examples = dict(map(objective.example, range(5000)))
    assert all(sum(map(int, p.split("+"))) == int(total[::-1]) for p, total in examples.items())
    taught = {"+".join(str(int(operand)) for operand in p.split("+")) for p in examples}
    assert not taught & {case.problem for case in generate_cases(0, ("short_addition",))}


def test_the_whole_sum_control_is_asked_as_it_was_taught():
    torch.manual_seed(0)
    network = ByteTransformer(NetworkConfig())
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(40):
        optimizer.zero_grad()
        network(**encode([("0078+0263", "14300")])).backward()
        optimizer.step()
    too_long = "+".join(["1" * 60] * 2)
    assert answer_whole_sums(network, ["78+263", too_long], width=4) == ["00341", ""]
