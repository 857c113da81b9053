"""How a model becomes champion: through the gate, by choice, or by a rollback."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from filelock import FileLock

from finreason.core.errors import CheckpointError, FinreasonError, InputError
from finreason.core.example import names_in
from finreason.core.report_example import SAMPLE_FILINGS
from finreason.core.settings import models_folder
from finreason.models.checkpoint import Manifest, open_checkpoint
from finreason.registry.models import (
    ROLLBACK,
    Kind,
    find_answering_model,
    find_any_model,
    find_model,
    is_shipped,
    kind_of,
    succession,
)
from finreason.stages.evaluation.arithmetic import recheck_certificate
from finreason.stages.promotion.gate import examine, record_findings
from finreason.stages.promotion.policy import Policy, stored_policy
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)


BEAT = "beat"  # begins the reason of a promotion by the gate


def promotion_lock() -> FileLock:
    """Hold it around the whole run, since a promotion shows only once its run is stored."""
    models_folder().mkdir(parents=True, exist_ok=True)
    return FileLock(models_folder() / ".promotion.lock")


def is_real(manifest: Manifest) -> bool:
    is_synthetic = bool({"sample", SAMPLE_FILINGS}.intersection(names_in(manifest.dataset)))
    return not is_synthetic and manifest.profile != "smoke"


def best_on_dev(model_ids: Sequence[str], dataset: str) -> str:
    """Of evaluated models, by their mean over the datasets; a tie goes to the earlier."""
    sql = """
        select model_id, avg(exe_acc) as exe_acc from latest_leaderboard
        where dataset in ? and split = 'dev' and facts = 'retrieved' group by model_id
    """
    accuracies = {row["model_id"]: row["exe_acc"] for row in fetch(sql, [names_in(dataset)])}
    return max(model_ids, key=lambda own: accuracies.get(own, 0))  # corrections have no dev


def offer_model(run: Run, model_id: str, policy: Policy | None = None) -> None:
    """Promote a new model for questions, or a new finder, if it passes the gate."""
    challenger = open_checkpoint(find_answering_model(model_id))
    run.describe(model_id=model_id, model_hash=challenger.model_hash)
    if fetch("select 1 from promotions where model_id = ?", [model_id]):
        return  # it has had its turn: running the pipeline again must not undo a rollback
    try:
        champion = open_checkpoint(find_model(None, kind_of(challenger)))
    except CheckpointError as error:
        logger.warning("%s To replace it: `finreason models promote %s`.", error, model_id)
        return
    if is_real(champion) and not is_real(challenger):
        logger.info(
            "%s stays champion: a sample or smoke model is only a trial.", champion.model_id
        )
        return
    _hold_contest(run, challenger, champion, policy or stored_policy())


def _hold_contest(run: Run, challenger: Manifest, champion: Manifest, policy: Policy) -> None:
    findings = examine(run, challenger, champion, policy)
    passes = all(finding.passes for finding in findings)
    record_findings(run, challenger, champion, findings, "promoted" if passes else "refused")
    figures = "; ".join(map(str, findings))
    if passes:
        record_promotion(run, challenger, f"{BEAT} {champion.model_id}: {figures}")
    else:
        failed = " and ".join(finding.dataset for finding in findings if not finding.passes)
        logger.info(
            "%s stays champion, because of %s. %s has %s.",
            *(champion.model_id, failed, challenger.model_id, figures),
        )


def _warn_if_worse(run: Run, manifest: Manifest) -> None:
    """A champion that is damaged must still be replaceable."""
    with suppress(FinreasonError):
        champion = open_checkpoint(find_model(None, kind_of(manifest)))
        if champion.model_id == manifest.model_id:
            return
        findings = examine(run, manifest, champion, stored_policy(), may_fetch=False)
        record_findings(run, manifest, champion, findings, "promoted by hand")
        if worse := [own for own in findings if own.comparison and own.comparison.difference < 0]:
            logger.warning(
                "Warning: %s is worse than %s: %s. The nightly run fails until you accept that "
                "with %s, or run `finreason models rollback`.",
                *(manifest.model_id, champion.model_id, "; ".join(map(str, worse))),
                " and ".join(f"`finreason evaluate --force --dataset {f.dataset}`" for f in worse),
            )


def promote_model(run: Run, name: str) -> None:
    """Make a stored model its kind's champion, whatever its score."""
    folder = find_any_model(name)
    manifest = open_checkpoint(folder)
    if folder.parent != models_folder() and not is_shipped(manifest.model_id):
        raise InputError(
            f"A champion must be in the home folder. Copy {folder} to "
            f"{models_folder() / manifest.model_id}, and promote {manifest.model_id}."
        )
    if kind_of(manifest) == "arithmetic":
        recheck_certificate(run, manifest.model_id)
    if kind_of(manifest) in ("finqa", "filings"):
        _warn_if_worse(run, manifest)
    record_promotion(run, manifest, "chosen by hand")


def roll_back(run: Run, kind: Kind) -> None:
    """Return to the champion before this one. Doing it again goes further back."""
    earlier = [
        model_id
        for model_id in succession(kind)[:-1]
        if is_shipped(model_id) or (models_folder() / model_id).exists()  # not one since pruned
    ]
    if not earlier:
        raise InputError(
            "There is no earlier champion. Choose a model with `finreason models promote MODEL`."
        )
    record_promotion(run, open_checkpoint(find_model(earlier[-1], kind)), ROLLBACK)


def record_promotion(run: Run, manifest: Manifest, reason: str) -> None:
    promotion = {"kind": kind_of(manifest), "model_id": manifest.model_id, "reason": reason}
    run.add("promotions", [promotion | {"promoted_at": datetime.now(UTC)}])
    run.describe(model_id=manifest.model_id, model_hash=manifest.model_hash)
    logger.info("%s is the champion (%s).", manifest.model_id, reason)
