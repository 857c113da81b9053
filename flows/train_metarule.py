from prefect import flow

from finreason.core.context import run_context
from finreason.flows.evaluate import evaluate
from finreason.flows.parameters import (
    ArithmeticVariant,
    ComputeDevice,
    Force,
    OnlyTrain,
    Profile,
    Seed,
)
from finreason.flows.synthesize_rules import synthesize_rules
from finreason.models.metarule.config import Control
from finreason.tasks.arithmetic import fit_and_certify
from finreason.tasks.summary import arithmetic_summary, publish

_CONTROLS: dict[ArithmeticVariant, Control] = {
    "metarule_heldout": "heldout",
    "whole_sum_control": "whole_sum",
}


@flow(flow_run_name="train {variant} ({profile})")
def train_metarule(
    variant: ArithmeticVariant = "metarulegpt",
    profile: Profile = "quick",
    seed: Seed = 0,
    device: ComputeDevice = "auto",
    force: Force = False,
    only_train: OnlyTrain = False,
) -> str:
    """Train MetaRuleGPT, certify it on every window, and evaluate it on the test sets.

    Args:
        variant: MetaRuleGPT, or a control: with some windows held out, or trained on whole sums.
    """
    if not only_train:
        synthesize_rules()
    with run_context(force=force, device=device):
        model_id = fit_and_certify(profile, seed, _CONTROLS.get(variant))
    if only_train:
        return model_id
    publish(arithmetic_summary(evaluate(model_id, profile=profile, force=force), model_id))
    return model_id
