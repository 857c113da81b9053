"""The promotion gate: a challenger beside the champion, on each watched dataset's dev split."""

from dataclasses import dataclass
from typing import NamedTuple

from finreason.core.context import run_context
from finreason.core.errors import InputError
from finreason.core.report_example import ReportDataset
from finreason.models.checkpoint import Manifest
from finreason.registry.datasets import dataset_names, load_any_dataset
from finreason.registry.versions import watched_names
from finreason.stages.evaluation.compare import SIGNIFICANT, Comparison, compare
from finreason.stages.evaluation.models import evaluate_model
from finreason.warehouse.writer import Run, record_run


class GateRules(NamedTuple):
    tolerance: float = 0.01
    require_significance: bool = False


@dataclass(frozen=True)
class Finding:
    dataset: str
    is_own: bool  # the challenger's own dataset, on which it must be ahead
    passes: bool
    verdict: str
    comparison: Comparison | None = None

    def __str__(self) -> str:
        if not (found := self.comparison):
            return f"{self.dataset} skipped, as it is not at hand"
        return (
            f"{found.accuracy_b:.2%} against {found.accuracy_a:.2%} on {self.dataset} dev "
            f"({self.verdict}, p = {found.p_value:.2g})"
        )


def examine(run: Run, challenger: Manifest, champion: Manifest, rules: GateRules) -> list[Finding]:
    names = dict.fromkeys([challenger.dataset, *watched_names()])
    return [_finding(run, challenger, champion, name, rules) for name in names]


def _finding(
    run: Run, challenger: Manifest, champion: Manifest, name: str, rules: GateRules
) -> Finding:
    is_own = name == challenger.dataset
    dataset = load_any_dataset(name) if name in dataset_names() else None
    if dataset is None or not dataset.splits["dev"]:
        return Finding(name, is_own, not is_own, "skipped")
    for model in (champion, challenger):
        # Runs of their own, since only what is stored can be compared.
        with record_run("promote", parent_run_id=run.run_id) as own, run_context(force=False):
            evaluate_model(own, model.model_id, dataset)
    try:
        found = compare(champion.model_id, challenger.model_id, "dev", name)
    except InputError:
        return Finding(name, is_own, not is_own, "skipped")
    is_clear = found.p_value < SIGNIFICANT
    side = "ahead" if found.difference > 0 else "behind" if found.difference < 0 else "level"
    verdict = side if is_clear or side == "level" else f"{side}, within noise"
    if is_own:
        passes = found.difference > 0 and (is_clear or not rules.require_significance)
    else:  # `ask` on a user's own reports may not get worse at all
        allowed = 0 if isinstance(dataset, ReportDataset) else rules.tolerance
        passes = found.difference >= -allowed - 1e-12
    return Finding(name, is_own, passes, verdict, found)


def record_findings(
    run: Run, challenger: Manifest, champion: Manifest, findings: list[Finding], decision: str
) -> None:
    shared = {
        "model_id": challenger.model_id,
        "champion_id": champion.model_id,
        "decision": decision,
    }
    for own in findings:
        row = shared | {"dataset": own.dataset, "passes": own.passes, "verdict": own.verdict}
        if found := own.comparison:
            row |= {"n": found.n, "exe_acc": found.accuracy_b, "champion_acc": found.accuracy_a}
            row |= {"low": found.low, "high": found.high, "p_value": found.p_value}
        run.add("gate_decisions", [row])
