"""Tasks for MetaRuleGPT and the systems that it is compared with."""

from finreason.models.metarule.config import Control
from finreason.models.profiles import ProfileName
from finreason.stages.data.synthesis import synthesize_rules
from finreason.stages.evaluation import arithmetic as _arithmetic
from finreason.tasks.remote import remote_trainer
from finreason.tasks.stage import recorded, recorded_model, stage, this_run_id


@stage
def write_and_validate_rules() -> None:
    with recorded("Synthesizing and validating the arithmetic rules") as run:
        synthesize_rules(run)


@stage
def fit_and_certify(profile: ProfileName, seed: int, control: Control | None) -> str:
    """The id of the model."""
    with (
        recorded(f"Training {control or 'MetaRuleGPT'} ({profile})") as run,
        remote_trainer() as remote,
    ):
        return _arithmetic.train_metarule(run, profile, seed, control, remote)


@stage
def solve_test_sets(model_id: str, profile: ProfileName) -> str:
    """The id of the model that was evaluated: the champion stands in for an uncertified one."""
    with recorded("Evaluating arithmetic") as run:
        _arithmetic.evaluate_arithmetic(run, model_id, profile)
    return recorded_model(this_run_id())
