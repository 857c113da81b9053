"""The nightly checks. Each gives a sentence or two, or raises a FinreasonError that does.

A champion is held to the last result that someone accepted, not to last night's, so a fault is
reported every night until it is mended or accepted.
"""

import json
from datetime import date
from statistics import fmean
from typing import Any

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError, InputError
from finreason.core.example import Dataset
from finreason.core.report_example import OUR_QUESTIONS
from finreason.models.checkpoint import open_checkpoint
from finreason.models.families import Kind, kind_of_system
from finreason.models.profiles import ProfileName
from finreason.registry.datasets import dataset_names, load_any_dataset
from finreason.registry.models import ROLLBACK, champion_id, find_model, is_shipped, kind_scored_on
from finreason.registry.versions import watched_names
from finreason.sources.records import name_some
from finreason.stages.data.datasets import prepare_dataset
from finreason.stages.data.filing_questions import prepare_report_questions
from finreason.stages.evaluation.arithmetic import evaluate_arithmetic, recheck_certificate
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.promotion.champions import BEAT
from finreason.stages.promotion.policy import Policy
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

Result = dict[str, Any]

_VERSIONS_HELD_TO = 10
_SIDES = (("wrong", -1), ("right", 1))

_RESULTS = """
    select run_id, model_id, system, models, dataset, exe_acc, n, evaluation_id, commit_number,
        versions, model_hash, data_hash, stage_version, trained_on,
        flow like 'nightly%' as is_nightly,
        flow like 'nightly%' or flow = 'promote' as is_automatic
    from leaderboard join evaluation_inputs using (evaluation_id)
    join (select run_id, flow, versions, commit_number from runs) as runs using (run_id)
    where split = 'dev' and facts = 'retrieved' and solver = 'float' and not is_part
"""
_ANSWERS = """
    select example_id, a.evaluation_id is null as is_added, b.evaluation_id is null as is_deleted,
        a.gold_answer is distinct from b.gold_answer as is_relabelled,
        a.question is distinct from b.question as is_reworded,
        b.exe_correct as is_right, b.exe_correct::int - a.exe_correct::int as gain
    from (from finqa_predictions where evaluation_id = ?) as a
    full join (from finqa_predictions where evaluation_id = ?) as b using (example_id)
    order by example_id
"""
_PROMOTIONS = """
    select model_id, reason, commit_number from promotions
    join (select run_id, commit_number from runs) using (run_id)
    where kind = ? order by commit_number, promoted_at
"""


def nightly_datasets() -> list[str]:
    """Those that are watched and at hand. A trial champion is checked on its own data too."""
    champion = champion_id("finqa")
    rows = fetch("select dataset from models where model_id = ? and dataset = 'sample'", [champion])
    names = [*watched_names(), *(row["dataset"] for row in rows if not is_shipped(champion))]
    return [name for name in names if name in dataset_names() and _has_dev(name)]


def _has_dev(name: str) -> bool:
    try:
        return bool(load_any_dataset(name).splits["dev"])
    except InputError:
        return True  # its own check reports the damage, and the other checks still run


def reevaluate_champion(run: Run, name: str = "finqa") -> None:
    """Validate the data again from its source, and score the champion on dev afresh."""
    champion = open_checkpoint(find_model(None, kind_scored_on(name)))
    checked = load_any_dataset(name)
    with run_context(force=True):
        if isinstance(checked, Dataset):
            checked = prepare_dataset(run, name)
        elif name == OUR_QUESTIONS:
            checked = prepare_report_questions(run, name)
        evaluate_model(run, champion.model_id, checked)


def judge_champion(run_id: str, policy: Policy) -> str:
    """Compare the stored run of `reevaluate_champion` with what was accepted, and last night."""
    [tonight] = fetch(f"{_RESULTS} and run_id = ?", [run_id])
    results = fetch(f"{_RESULTS} and dataset = ? order by evaluation_id", [tonight["dataset"]])
    standards = _standards(results, tonight)
    nights = [own for own in results if own["is_nightly"] and _is_before(own, tonight)]
    last = nights[-1] if nights else standards[0]
    score = f"{tonight['model_id']} is {_score(tonight)} on {tonight['dataset']} dev"
    if seen := tonight["trained_on"]:
        score += f" ({seen} of them on pages that it trained on)"
    if last["run_id"] != run_id:
        when = "the night before" if nights else "before"
        score += f", after {_score(last)} {when}: {_changes(last, tonight)}"
    found = (_regression(own, tonight, policy.nightly_tolerance, last) for own in standards)
    faults = [*filter(None, found)][:1]
    if abs(move := _move_from_data(last, tonight)) > policy.data_tolerance + 1e-9:
        faults.append(
            f"Changed labels or questions moved its score by {100 * move:+.1f} points. Check them "
            f"with `finreason dataset diff {tonight['dataset']}`: this is said only once."
        )
    if faults:
        raise FinreasonError(" ".join([f"{score}.", *faults]))
    return f"{score}."


def _score(result: Result) -> str:
    return f"{result['exe_acc']:.1%} right of {result['n']:,}"


def _regression(accepted: Result, tonight: Result, tolerance: float, last: Result) -> str | None:
    shared = _shared(accepted, tonight)
    if -sum(row["gain"] for row in shared) <= tolerance * len(shared) + 1e-9:
        return None
    now = fmean(row["is_right"] for row in shared)
    then = now - fmean(row["gain"] for row in shared)
    is_same = accepted["model_id"] == tonight["model_id"]
    fault = (
        "has regressed" if is_same else f"is worse than the earlier champion {accepted['model_id']}"
    )
    cause = "" if accepted == last else f" ({_changes(accepted, tonight)})"
    return (
        f"It {fault}: {now:.1%} against {then:.1%} on the same {len(shared):,} questions{cause}. "
        f"{_flips(shared)} If this is as it should be, accept it with "
        f"`finreason evaluate --force --dataset {tonight['dataset']}`."
    )


def _move_from_data(before: Result, after: Result) -> float:
    """The change in accuracy that flipped answers do not explain."""
    flips = sum(row["gain"] for row in _shared(before, after))
    return float(after["exe_acc"] - before["exe_acc"] - flips / after["n"])


def _is_before(one: Result, other: Result) -> bool:
    return bool(one["evaluation_id"] < other["evaluation_id"])


def _standards(results: list[Result], tonight: Result) -> list[Result]:
    """The accepted results; and, for questions added since, the first result on each version."""
    accepted = _accepted(results, tonight)
    firsts = {accepted[0]["data_hash"]: accepted[0]}
    for own in results:
        is_between = _is_before(accepted[0], own) and _is_before(own, tonight)
        if is_between and own["model_id"] == tonight["model_id"]:
            firsts.setdefault(own["data_hash"], own)
    return accepted + [*firsts.values()][1:][-_VERSIONS_HELD_TO:]


def _accepted(results: list[Result], tonight: Result) -> list[Result]:
    """A person accepts a champion by evaluating it, and the gate by promoting it.

    One that was chosen by hand is also held to those before it, back to an accepted one.
    """
    standards, until = [], float("inf")
    reigns = _reigns(kind := kind_scored_on(tonight["dataset"]))
    of_kind = (own["model_id"] for own in results if kind_of_system(own["system"]) == kind)
    shipped = list(filter(is_shipped, of_kind))
    first = {"model_id": shipped[-1] if reigns and shipped else tonight["model_id"]}
    if reigns and reigns[0]["model_id"] != tonight["model_id"]:
        reigns = []  # a release has replaced the shipped model
    for reign in [*reigns, first | {"reason": BEAT, "commit_number": 0}]:
        own = [
            r for r in results if r["model_id"] == reign["model_id"] and r["commit_number"] < until
        ]
        asked = [result for result in own if not result["is_automatic"]]
        standards += asked[-1:] or own[:1]
        if reign["model_id"] != tonight["model_id"]:  # its last result has the newest questions
            standards += own[-1:]
        is_confirmed = asked and asked[-1]["commit_number"] > reign["commit_number"]
        if is_confirmed or reign["reason"].startswith(BEAT):
            break
        until = reign["commit_number"]
    return standards


def _reigns(kind: Kind) -> list[Result]:
    """The promotions that no rollback has undone, the latest first."""
    reigns: list[Result] = []
    for promotion in fetch(_PROMOTIONS, [kind]):
        if promotion["reason"] != ROLLBACK:
            reigns.append(promotion)
            continue
        del reigns[-1:]
        while reigns and reigns[-1]["model_id"] != promotion["model_id"]:
            reigns.pop()
    return reigns[::-1]


def _answers(before: Result, after: Result) -> list[Result]:
    return fetch(_ANSWERS, [before["evaluation_id"], after["evaluation_id"]])


def _shared(before: Result, after: Result) -> list[Result]:
    """The questions that both have, in the same words and with the same label."""
    rows = [row for row in _answers(before, after) if row["gain"] is not None]
    return [row for row in rows if not (row["is_relabelled"] or row["is_reworded"])]


def _changes(before: Result, after: Result) -> str:
    """Which of the model, the questions, their labels and the code changed, and to what effect."""
    rows, said = _answers(before, after), []
    if before["model_id"] != after["model_id"]:
        said.append(f"the model changed from {before['model_id']}")
    elif before["model_hash"] and before["model_hash"] != after["model_hash"]:
        said.append("the model's weights changed")
    if before["models"] and after["models"]:
        new = set(after["models"].split(", ")) - {after["model_id"], *before["models"].split(", ")}
        said += [f"{own} became a champion" for own in sorted(new)]
    counts = {
        "added": sum(row["is_added"] for row in rows),
        "deleted": sum(row["is_deleted"] for row in rows),
        "reworded": sum(row["is_reworded"] and row["gain"] is not None for row in rows),
        "relabelled": sum(row["is_relabelled"] and row["gain"] is not None for row in rows),
    }
    said += [f"{n} question{'s' * (n > 1)} {change}" for change, n in counts.items() if n]
    old, new = (json.loads(own["versions"] or "{}") for own in (before, after))
    upgraded = [f"{name} {version}" for name, version in new.items() if old.get(name) != version]
    if upgraded or before["stage_version"] != after["stage_version"]:
        said.append(f"the code changed ({', '.join(upgraded) or 'finreason'})")
    gains = [row["gain"] for row in _shared(before, after)]
    flipped = [f"{gains.count(gain)} flipped to {side}" for side, gain in _SIDES if gain in gains]
    if before["data_hash"] != after["data_hash"] and not any(counts.values()):
        said.append("the dataset has a new version with the same dev questions")
    if flipped and not said:
        said.append("the model and the data are the same, so the code changed")
    return ", ".join([*said, *(flipped or ["none flipped"])])


def _flips(shared: list[Result]) -> str:
    return " ".join(
        f"Now {verdict}: {name_some(ids)}."
        for verdict, gain in _SIDES
        if (ids := [row["example_id"] for row in shared if row["gain"] == gain])
    )


def retry_arithmetic(run: Run, profile: ProfileName) -> None:
    """Recheck the arithmetic champion's certificate, and give it problems that are new today."""
    recheck_certificate(run, None)
    seed = date.today().toordinal()
    with run_context(force=True):
        evaluate_arithmetic(run, None, profile, seed=seed)


def judge_arithmetic(run_id: str) -> str:
    """A certified model gets every problem right, so a single mistake is a regression."""
    rows = fetch(
        "select model_id, problem, correct from arithmetic_predictions where run_id = ?", [run_id]
    )
    if wrong := [row["problem"] for row in rows if not row["correct"]]:
        raise FinreasonError(f"{rows[0]['model_id']} got fresh problems wrong: {name_some(wrong)}.")
    return f"{rows[0]['model_id']} keeps its certificate, and got all {len(rows):,} problems right."
