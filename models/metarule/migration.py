"""What runs for a checkpoint of an earlier rule set. Its files are never changed."""

import logging
from pathlib import Path

from finreason.core.errors import CheckpointError
from finreason.models.checkpoint import open_checkpoint
from finreason.models.metarule.certificate import CERTIFICATE, WEIGHTS, Certificate
from finreason.rules.arithmetic.verigate import RULE_SET

logger = logging.getLogger(__name__)


def on_current_rules(folder: Path, certified: Path) -> Path:
    """`folder`, or else `certified`: every certified network is exact, so they answer alike."""
    manifest = open_checkpoint(folder)
    if CERTIFICATE not in manifest.files:
        return folder
    certificate = Certificate.model_validate_json((folder / CERTIFICATE).read_bytes())
    if certificate.rule_set >= RULE_SET:
        return folder
    learned = f"{manifest.model_id} learned rule set {certificate.rule_set}"
    if objection := certificate.fault(manifest.files[WEIGHTS]):
        raise CheckpointError(
            f"{learned} and is not certified ({objection}), so it cannot run on today's rules. "
            "Its stored results stand. Train it again."
        )
    logger.info("%s, so the shipped network, which gives the same answers, runs for it.", learned)
    return certified
