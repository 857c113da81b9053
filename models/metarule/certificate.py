"""The certificate: how one set of weights did on every window that it can be asked."""

from pydantic import BaseModel

from finreason.rules.arithmetic.verigate import RULE_SET

CERTIFICATE = "certificate.json"
WEIGHTS = "weights.safetensors"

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
        if self.rule_set != RULE_SET:
            return "its certificate is for another release's rules"
        return self.fault(weights_hash)

    def fault(self, weights_hash: str) -> str | None:
        """Why they fall short of the rule set that they learned, whichever that is."""
        windows = sum(check.windows for check in self.checks)
        wrong = windows - sum(check.correct for check in self.checks)
        if weights_hash != self.weights_hash:
            return "its certificate is for other weights"
        if not windows:
            return "its certificate is empty"
        if wrong:
            return f"it gets {wrong:,} of the {windows:,} windows wrong"
        if any(check.held_out for check in self.checks):
            return "it is a control"
        if (margin := min(check.min_margin for check in self.checks)) < LEAST_MARGIN:
            return f"its smallest logit margin is {margin:.2f}, under {LEAST_MARGIN}"
        return None
