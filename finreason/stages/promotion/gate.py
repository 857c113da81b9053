"""The promotion gate: a challenger beside the champion, on each watched dataset's dev split."""

import logging
from collections import Counter
from dataclasses import dataclass
from math import ceil, sqrt

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError, InputError
from finreason.core.example import Dataset, Split, names_in
from finreason.core.report_example import OUR_QUESTIONS, ReportDataset
from finreason.models.checkpoint import Manifest
from finreason.registry.datasets import dataset_names, is_of_whole_reports, load_any_dataset
from finreason.registry.models import kind_of
from finreason.registry.trained_pages import learned_from, trained_on
from finreason.registry.versions import is_watched, watched_names
from finreason.sources.records import name_some
from finreason.stages.data.datasets import prepare_dataset
from finreason.stages.evaluation.compare import SIGNIFICANT, Comparison, compare
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.promotion.policy import Policy
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run, record_run

logger = logging.getLogger(__name__)

_Z = 1.959964  # at which p is SIGNIFICANT
_FEWEST_PAGES = 6  # on which a gain can be significant at all


@dataclass(frozen=True)
class GateFinding:
    dataset: str
    passes: bool
    verdict: str
    comparison: Comparison | None = None
    note: str = ""
    split: Split = "dev"

    def __str__(self) -> str:
        if not (found := self.comparison):
            return f"no result on {self.dataset} ({self.note})"
        return (
            f"{found.accuracy_b:.2%} against {found.accuracy_a:.2%} on {found.n:,} questions of "
            f"{self.dataset} {self.split} ({self.verdict}, p = {found.p_value:.2g}"
            f"{'; ' * bool(self.note)}{self.note})"
        )


def examine(
    run: Run, challenger: Manifest, champion: Manifest, policy: Policy, may_fetch: bool = True
) -> list[GateFinding]:
    own_names = names_in(challenger.dataset)

    def finding(name: str, must_gain: bool = False) -> GateFinding:
        return _finding(run, challenger, champion, name, policy, must_gain)

    if kind_of(challenger) == "filings":
        watched = filter(is_of_whole_reports, watched_names())
        names = dict.fromkeys([challenger.dataset, OUR_QUESTIONS, *watched])
        return [finding(name, must_gain=name in own_names) for name in names]
    watched_too = [name for name in watched_names() if name not in own_names]
    if may_fetch and "finqa" in (*own_names, *watched_too) and "finqa" not in dataset_names():
        _fetch(run, "finqa")
    findings = [finding(name, must_gain=True) for name in own_names]
    if any(own.passes for own in findings):  # a gain on one of its datasets is enough
        findings = [own if own.passes else finding(own.dataset) for own in findings]
    findings += [finding(name) for name in watched_too if name != OUR_QUESTIONS]
    # These take a download or minutes, so they are looked at only if they can decide.
    if all(own.passes for own in findings):
        if may_fetch and _would_lose_tatqa(challenger, champion) and _fetch(run, "tatqa"):
            findings.append(finding("tatqa"))
        if OUR_QUESTIONS in watched_too:
            findings.append(finding(OUR_QUESTIONS))
    return findings


def _would_lose_tatqa(challenger: Manifest, champion: Manifest) -> bool:
    """A model that starts from nothing forgets how the champion learned to read real tables."""
    is_unchecked = "tatqa" not in dataset_names() and is_watched("tatqa")
    return is_unchecked and "tatqa" in learned_from(champion) and not challenger.base_model


def _fetch(run: Run, name: str) -> bool:
    try:
        with record_run("prepare-data", parent_run_id=run.run_id) as own:
            prepare_dataset(own, name)
    except FinreasonError as error:
        logger.warning("The gate cannot check %s. %s", name, error)
        return False
    return True


def _finding(
    run: Run, challenger: Manifest, champion: Manifest, name: str, policy: Policy, must_gain: bool
) -> GateFinding:
    """A check that cannot be made does not pass, unless there is nothing to check."""
    if name not in dataset_names():
        fix = f"; fetch it, or run `finreason dataset watch {name} --off`" * (not must_gain)
        fix = "; set FINREASON_FILINGS, or promote it by hand" if name == OUR_QUESTIONS else fix
        return GateFinding(name, False, "skipped", note=f"it is not at hand{fix}")
    dataset = load_any_dataset(name)
    is_finder = kind_of(challenger) == "filings"
    # Corrections hold nothing out. A finder must learn its own, and keep those of other datasets.
    split: Split = "train" if is_finder and not dataset.splits["dev"] else "dev"
    if not dataset.splits[split]:
        return GateFinding(name, not must_gain, "skipped", note="it has no dev questions")
    for model in (champion, challenger):
        # Runs of their own, since only what is stored can be compared.
        with record_run("promote", parent_run_id=run.run_id) as own, run_context(force=False):
            evaluate_model(own, model.model_id, dataset, [split])
    seen = _on_trained_pages(dataset, champion, challenger)
    notes = [f"left out, as their pages were trained on: {name_some(seen)}"] * bool(seen)
    try:
        found = compare(champion.model_id, challenger.model_id, split, name, left_out=seen)
    except InputError as error:
        return GateFinding(name, False, "skipped", note="; ".join(notes) or str(error))
    is_clear = found.p_value < SIGNIFICANT
    side = "ahead" if found.difference > 0 else "behind" if found.difference < 0 else "level"
    verdict = side if is_clear or side == "level" else f"{side}, within noise"
    if must_gain and isinstance(dataset, ReportDataset) and split == dataset.taught_split:
        passes = found.difference > 0
        notes.append("it was trained on them")
    elif must_gain:
        passes = found.difference > 0 and (is_clear or not policy.require_significance)
        if found.difference > 0 and not passes:
            notes.insert(0, f"about {questions_to_settle(found):,} dev questions would settle it")
    else:  # `ask` on a user's own reports may not get worse at all
        is_strict = isinstance(dataset, ReportDataset) and not (is_finder and name == OUR_QUESTIONS)
        allowed = 0 if is_strict else policy.gate_tolerance
        passes = found.difference >= -allowed - 1e-12
    if isinstance(dataset, ReportDataset) and (more := _more_wrong_answers(found)) > 0:
        passes &= more <= policy.gate_tolerance * found.n + 1e-9
        notes.append(f"{more} more of its answers are wrong")
    return GateFinding(name, passes, verdict, found, "; ".join(notes), split)


def _more_wrong_answers(found: Comparison) -> int:
    """A bolder model can get more right and still be worse, as declining beats a wrong figure."""
    sql = """
        select count(*) as n from finqa_predictions
        where evaluation_id = ? and not exe_correct and predicted_answer is not null
    """
    before, after = (fetch(sql, [own["evaluation_id"]])[0]["n"] for own in (found.a, found.b))
    return int(after - before)


def _on_trained_pages(dataset: Dataset | ReportDataset, *models: Manifest) -> list[str]:
    if not isinstance(dataset, Dataset):
        return []
    seen = (trained_on(model, dataset.name, dataset.splits["dev"]) for model in models)
    return sorted({example.id for examples in seen for example in examples})


def questions_to_settle(found: Comparison) -> int:
    """How many would make the gain significant, if wins and losses went on at these rates."""
    by_page: Counter[str] = Counter()
    for flip in found.flips:
        by_page[flip["page_id"]] += 1 if flip["change"] == "fixed" else -1
    gain, squares = by_page.total(), sum(own**2 for own in by_page.values())
    # The paired test's (k * gain - 1) / sqrt(k * squares) = z, solved for k.
    times = ((_Z * sqrt(squares) + sqrt(_Z**2 * squares + 4 * gain)) / (2 * gain)) ** 2
    needed = max(ceil(found.n * max(times, _FEWEST_PAGES / len(by_page))), found.n + 1)
    step = 10 ** max(len(str(needed)) - 2, 1)
    return int(ceil(needed / step) * step)


def record_findings(
    run: Run, challenger: Manifest, champion: Manifest, findings: list[GateFinding], decision: str
) -> None:
    shared = {
        "model_id": challenger.model_id,
        "champion_id": champion.model_id,
        "decision": decision,
    }
    for own in findings:
        row = shared | {"dataset": own.dataset, "passes": own.passes, "verdict": own.verdict}
        row["note"] = own.note or None
        if found := own.comparison:
            row |= {"n": found.n, "exe_acc": found.accuracy_b, "champion_acc": found.accuracy_a}
            row |= {"low": found.low, "high": found.high, "p_value": found.p_value}
        run.add("gate_decisions", [row])
