from prefect.runtime import flow_run

from finreason.core.context import run_context
from finreason.flows.evaluate import evaluate_arithmetic
from finreason.flows.parameters import (
    ArithmeticVariant,
    ComputeDevice,
    Force,
    Profile,
    Seed,
)
from finreason.flows.synthesize_rules import synthesize_rules
from finreason.models.metarule.config import Control
from finreason.tasks.arithmetic import fit_and_certify
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.summary import arithmetic_summary, publish

_CONTROLS: dict[ArithmeticVariant, Control] = {
    "metarule_heldout": "heldout",
    "whole_sum_control": "whole_sum",
}


@named_flow("train {variant} ({profile})")
def train_metarule(
    variant: ArithmeticVariant = "metarulegpt",
    profile: Profile = "quick",
    seed: Seed = 0,
    device: ComputeDevice = "auto",
    force: Force = False,
) -> str:
    """Train MetaRuleGPT, certify it on every window, and evaluate it on the test sets.

    Args:
        variant: MetaRuleGPT, or a control: with some windows held out, or trained on whole sums.
    """
    synthesize_rules()
    with run_context(force=force, device=device):
        model_id = fit_and_certify(profile, seed, _CONTROLS.get(variant))
    evaluated_id = evaluate_arithmetic(model_id, profile, force=force)
    publish(arithmetic_summary(evaluated_id, model_id))
    return model_id


@named_flow("train metarulegpt ({profile})", name="train-metarule")
def train_metarule_stage(
    profile: Profile, seed: Seed = 0, device: ComputeDevice = "auto", force: Force = False
) -> str:
    """MetaRuleGPT's stage of `pipeline`. Started by itself, it is `train-metarule`."""
    if flow_run.parent_flow_run_id is None:
        return train_metarule.fn("metarulegpt", profile, seed, device, force)
    with run_context(force=force, device=device):
        return fit_and_certify(profile, seed, None)
