"""Tasks for MetaRuleGPT and the systems that it is compared with."""

from finreason.models.metarule.config import Control
from finreason.models.profiles import ProfileName
from finreason.models.training.config import Device
from finreason.stages import arithmetic as _arithmetic
from finreason.tasks.progress import progress
from finreason.tasks.stage import recorded, recorded_model, stage, this_run_id


@stage
def write_and_validate_rules(force: bool) -> None:
    with recorded("Synthesizing and validating the arithmetic rules") as run:
        _arithmetic.synthesize_rules(run, force=force, progress=progress())


@stage
def fit_and_certify(
    profile: ProfileName, seed: int, device: Device, control: Control | None, force: bool
) -> str:
    """The id of the model."""
    with recorded(f"Training {control or 'MetaRuleGPT'} ({profile})") as run:
        return _arithmetic.train_metarule(
            run, profile, seed, device, control, force=force, progress=progress()
        )


@stage
def solve_test_sets(model_id: str, profile: ProfileName, fast: bool, force: bool) -> str:
    """The id of the model that was evaluated: the champion stands in for an uncertified one."""
    with recorded("Evaluating arithmetic") as run:
        _arithmetic.evaluate_arithmetic(
            run,
            model_id,
            profile,
            alignment="formatter" if fast else "network",
            force=force,
            progress=progress(),
        )
    return recorded_model(this_run_id())


@stage
def question_language_model(name: str, per_set: int, device: Device, force: bool) -> str:
    """The id that its answers are stored under."""
    with recorded(f"Putting the arithmetic problems to {name}") as run:
        _arithmetic.evaluate_language_model(
            run, name, per_set, device, force=force, progress=progress()
        )
    return recorded_model(this_run_id())
