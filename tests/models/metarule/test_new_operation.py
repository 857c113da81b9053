"""An operation is taught by records alone: the formatter is the same, and knows nothing of it."""

from random import Random

import pytest
import torch

from finreason.models.metarule.config import metarule_recipe
from finreason.models.metarule.rule_objective import RuleObjective
from finreason.models.metarule.storage import load_model, rewriter
from finreason.models.training.loop import train
from finreason.registry.models import find_model
from finreason.rules.arithmetic.calculator import expression_state
from finreason.rules.arithmetic.records import Record, rule_records
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.verigate import RefusalError, RewriteError

# Each vector is a head and a tail, so these two rules take any number of components.
DOT_PRODUCT = [
    Record("dot", "«a;b»", "{a*b}"),
    Record("dot", "«a;b;c»", "{{a*b}+c}"),
]


def state_of(left, right):
    state = ""
    for pair in zip(left, right, strict=True):
        words = [expression_state(["~"] * (n < 0) + [str(abs(n))]) for n in pair]
        state = f"«{';'.join(filter(None, [*words, state]))}»"
    return f"{{{state}=E}}"


def answer(network, left, right):
    try:
        return RefeedFormatter(rewriter(network)).run(state_of(left, right))
    except (RewriteError, RefusalError):
        return None


@pytest.fixture(scope="module")
def network():
    return load_model(find_model(None, "arithmetic")).network


def test_the_dot_product_is_learnt_from_two_records(network, tmp_path):
    assert answer(network, [1, 2, 3], [4, 5, 6]) != "32"
    recipe = metarule_recipe("quick")
    training = recipe.training.model_copy(update={"learning_rate": 1e-3, "epochs": 12})
    recipe = recipe.model_copy(update={"training": training, "epoch_steps": 25})
    torch.manual_seed(0)
    objective = RuleObjective([*rule_records(), *DOT_PRODUCT], recipe, seed=0)
    train(network, objective, training, seed=0, state_folder=tmp_path, activity="")
    random = Random(0)
    for components, digits in [(1, 1), (3, 2), (3, 60), (40, 5)]:
        left, right = (
            [random.randint(-(10**digits), 10**digits) for _ in range(components)] for _ in "ab"
        )
        expected = sum(a * b for a, b in zip(left, right, strict=True))
        assert answer(network, left, right) == str(expected)
