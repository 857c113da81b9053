"""The certificate: how one set of weights did on every window that it can be asked."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from finreason.rules.arithmetic.verigate import RULE_SET

CERTIFICATE = "certificate.json"
SCRIPTED = 1  # the rule set of release 1, in rules/arithmetic/scripted

# Rounding moves a logit by far less than this, whatever the device or the batch.
LEAST_MARGIN = 1.0


class FamilyCheck(BaseModel):
    family: str
    held_out: bool
    windows: int
    correct: int
    min_margin: float


class Certificate(BaseModel):
    rule_set: int
    weights_hash: str
    checks: list[FamilyCheck]

    def objection(self, weights_hash: str) -> str | None:
        """Why weights with this hash are not certified; None if they are."""
        windows = sum(check.windows for check in self.checks)
        wrong = windows - sum(check.correct for check in self.checks)
        if weights_hash != self.weights_hash:
            return "its certificate is for other weights"
        if self.rule_set not in (SCRIPTED, RULE_SET) or not windows:
            return "its certificate is for another release's rules"
        if wrong:
            return f"it gets {wrong:,} of the {windows:,} windows wrong"
        if any(check.held_out for check in self.checks):
            return "it is a control"
        if (margin := min(check.min_margin for check in self.checks)) < LEAST_MARGIN:
            return f"its smallest logit margin is {margin:.2f}, under {LEAST_MARGIN}"
        return None


def is_scripted(folder: Path) -> bool:
    """Whether the checkpoint names rule set 1."""
    try:
        certificate = Certificate.model_validate_json((folder / CERTIFICATE).read_bytes())
    except (OSError, ValidationError):
        return False  # loading it says what is wrong
    return certificate.rule_set == SCRIPTED
