"""MetaRuleGPT's stages: train, recheck the certificate, evaluate.

A stage whose inputs are unchanged is reused, without importing torch or Great Expectations.
"""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from finreason.core.context import is_forced, show_progress
from finreason.core.errors import CheckpointError
from finreason.core.files import content_hash, versioned
from finreason.core.settings import models_folder, training_folder
from finreason.models.added_settings import recipe_identity
from finreason.models.checkpoint import Manifest, open_checkpoint
from finreason.models.metarule.config import (
    CERTIFIED,
    HELD_OUT,
    UNCERTIFIED,
    WHOLE_SUM,
    Control,
    metarule_recipe,
)
from finreason.models.profiles import ProfileName
from finreason.registry.models import find_arithmetic_model
from finreason.rules.arithmetic.calculator import Calculator
from finreason.rules.arithmetic.problems import (
    WHOLE_SUM_SETS,
    ArithmeticCase,
    first_of_each,
    generate_cases,
)
from finreason.rules.arithmetic.records import Record
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.worked_steps import WORKED
from finreason.sources.gsm8k import load_gsm8k
from finreason.stages.data.synthesis import DATASET, synthesized
from finreason.stages.evaluation.harness import System, evaluate
from finreason.stages.scoring.arithmetic import Problems
from finreason.stages.training.questions import record_model
from finreason.stages.training.remote_jobs import RemoteTrainer
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

if TYPE_CHECKING:
    from finreason.models.metarule.storage import StoredModel

logger = logging.getLogger(__name__)

_VERSION = 2
_SYSTEMS: dict[Control | None, str] = {
    None: UNCERTIFIED,  # until its certificate says otherwise
    "heldout": HELD_OUT,
    "whole_sum": WHOLE_SUM,
}
_SMOKE_CASES, _SMOKE_DIGITS = 2, 10


def train_metarule(
    run: Run,
    profile: ProfileName,
    seed: int = 0,
    control: Control | None = None,
    remote: RemoteTrainer | None = None,
) -> str:
    """Train MetaRuleGPT to a certificate, or train a control. Returns the model's id."""
    config = metarule_recipe(profile, control).model_dump(mode="json")
    rules = [record for record in synthesized().records if not record.family.startswith(WORKED)]
    identity = versioned(_VERSION, recipe_identity(config), seed, content_hash(rules))
    manifest = Manifest(
        model_id=f"{_SYSTEMS[control] if control else 'metarule'}-{identity[:10]}",
        system=_SYSTEMS[control],
        profile=profile,
        dataset="whole_sums" if control == "whole_sum" else DATASET,
        data_hash=content_hash(rules),
        seed=seed,
        config=config,
    )
    folder = models_folder() / manifest.model_id
    run.describe(config=config, seed=seed, model_id=manifest.model_id)
    training_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(training_folder() / f"{manifest.model_id}.lock"):
        if folder.exists() and not is_forced():
            logger.info("Reusing %s.", manifest.model_id)
            manifest = open_checkpoint(folder)
            record_model(run, manifest)
            _record_missing_certificate(run, folder, manifest)
        else:
            manifest = _train(run, manifest, rules, remote)
    run.describe(
        dataset=manifest.dataset, data_hash=manifest.data_hash, model_hash=manifest.model_hash
    )
    return manifest.model_id


def recheck_certificate(run: Run, model_id: str | None = None) -> None:
    """Check the weights on every window again. Raises CheckpointError if they fail."""
    from finreason.models.metarule.storage import load_model
    from finreason.models.metarule.training import certify

    model = load_model(find_arithmetic_model(model_id))
    run.describe(model_id=model.manifest.model_id, model_hash=model.manifest.model_hash)
    model.require_certified()
    rechecked = model._replace(certificate=certify(model.network))
    _record_certificate(run, rechecked, even_on_failure=True)
    rechecked.require_certified()


def evaluate_arithmetic(
    run: Run, model_id: str | None, profile: ProfileName, *, seed: int = 0
) -> dict[str, float]:
    """The accuracy on each test set. Another seed gives other problems."""
    folder = find_arithmetic_model(model_id)
    if open_checkpoint(folder).system == UNCERTIFIED:
        if profile != "smoke":
            raise CheckpointError(f"{model_id} is not certified. Train it with another --seed.")
        logger.info("%s is not certified, so the champion is evaluated instead.", model_id)
        folder = find_arithmetic_model(None)
    manifest = open_checkpoint(folder)
    cases = _cases_for(manifest.system, profile, seed)
    input_hash = content_hash(manifest.model_id, manifest.model_hash, cases)
    run.describe(config={"profile": profile}, seed=seed, input_hash=input_hash)

    def answer(problems: Sequence[str]) -> list[str | None]:
        record_model(run, manifest)
        _record_missing_certificate(run, folder, manifest)
        return _answers(folder, problems)

    system = System(manifest.model_id, manifest.system, answer, model_hash=manifest.model_hash)
    return evaluate(run, system, Problems(cases, input_hash, manifest.system != WHOLE_SUM))


def _train(
    run: Run, manifest: Manifest, rules: Sequence[Record], remote: RemoteTrainer | None
) -> Manifest:
    from finreason.models.metarule.storage import load_model, save_model
    from finreason.models.metarule.training import train_network
    from finreason.models.training.devices import resolve_device

    folder, state_folder = (own / manifest.model_id for own in (models_folder(), training_folder()))
    if remote:
        manifest, model = remote.train_metarule(manifest, rules), load_model(folder)
        run.describe(device=remote.device_used)
    else:
        if is_forced():
            shutil.rmtree(state_folder, ignore_errors=True)
        run.describe(device=resolve_device())
        model = train_network(manifest, rules, state_folder)
        save_model(folder, model)
        shutil.rmtree(state_folder)
    record_model(run, manifest)
    _record_certificate(run, model)
    if manifest.system == UNCERTIFIED:
        logger.info(
            "%s did not earn a certificate, and is stored as uncertified.", manifest.model_id
        )
    return manifest


def _record_missing_certificate(run: Run, folder: Path, manifest: Manifest) -> None:
    """The shipped model, or one that was copied in, has no training run in this warehouse."""
    stored = "select 1 from certificates where model_id = ? and weights_hash in ?"
    key = [manifest.model_id, list(manifest.files.values())]
    if manifest.system != WHOLE_SUM and not fetch(stored, key):
        from finreason.models.metarule.storage import load_model

        _record_certificate(run, load_model(folder))


def _record_certificate(run: Run, model: "StoredModel", even_on_failure: bool = False) -> None:
    if certificate := model.certificate:
        keys = {"model_id": model.manifest.model_id, "system": model.manifest.system}
        keys["weights_hash"] = certificate.weights_hash
        rows = [keys | check.model_dump() for check in certificate.checks]
        run.add("certificates", rows, even_on_failure=even_on_failure)


def _cases_for(system: str, profile: ProfileName, seed: int) -> Sequence[ArithmeticCase]:
    cases: Sequence[ArithmeticCase]
    if system == WHOLE_SUM:
        cases = generate_cases(seed, WHOLE_SUM_SETS)
    else:
        synthetic = generate_cases(seed) if seed else synthesized().cases
        cases = [*synthetic, *load_gsm8k(may_download=profile != "smoke")]
    return first_of_each(cases, _SMOKE_CASES, _SMOKE_DIGITS) if profile == "smoke" else cases


def _answers(folder: Path, problems: Sequence[str]) -> list[str | None]:
    from finreason.models.metarule.storage import load_model
    from finreason.models.metarule.whole_sums import answer_whole_sums

    model = load_model(folder)
    if model.manifest.system == WHOLE_SUM:
        width = model.manifest.config["whole_sum_digits"]
        return list(answer_whole_sums(model.network, problems, width))
    if model.manifest.system == CERTIFIED:
        model.require_certified()
    calculator = Calculator(RefeedFormatter(model.rewrite))
    answers: list[str | None] = []
    for result in calculator.solve_all(problems):
        answers.append(result if isinstance(result, str) else None)
        show_progress("Working the arithmetic test sets", len(answers), len(problems))
    return answers
