"""The nightly checks. A fault is a FinreasonError that names its cause and the questions.

A champion is held to its last evaluation that a person asked for, not to last night's, so a fault
is reported every night until it is mended or accepted.
"""

from datetime import date
from typing import Any

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError
from finreason.models.checkpoint import open_checkpoint
from finreason.models.profiles import ProfileName
from finreason.registry.datasets import prepared_names
from finreason.registry.models import champion_id, find_model, is_shipped
from finreason.sources.records import name_some
from finreason.stages.arithmetic import evaluate_arithmetic, recheck_certificate
from finreason.stages.datasets import prepare_dataset
from finreason.stages.evaluation import evaluate_model
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

_RESULTS = """
    select run_id, model_id, dataset, exe_acc, runs.data_hash, evaluation_id,
        flow like 'nightly%' or flow = 'promote' as is_automatic
    from leaderboard join (select run_id, flow, data_hash from runs) as runs using (run_id)
    where split = 'dev' and facts = 'retrieved' and solver = 'float'
"""


def has_champions_data() -> bool:
    """The shipped model is champion from the start, but FinQA is there only after a first run."""
    return not is_shipped(champion_id("finqa")) or "finqa" in prepared_names()


def reevaluate_champion(run: Run) -> None:
    """Validate the champion's data again from its source, and score the champion on dev afresh."""
    champion = open_checkpoint(find_model(None, "finqa"))
    with run_context(force=True):
        evaluate_model(run, champion.model_id, prepare_dataset(run, champion.dataset))


def judge_champion(run_id: str, tolerance: float) -> None:
    """Compare the stored run of `reevaluate_champion` with the champion's accepted result."""
    [tonight] = fetch(f"{_RESULTS} and run_id = ?", [run_id])
    accepted = _accepted_result(tonight)
    causes = []
    if tonight["data_hash"] != accepted["data_hash"]:
        causes.append(
            f"The {tonight['dataset']} data has changed: its hash was "
            f"{accepted['data_hash'][:12]} and is {tonight['data_hash'][:12]}."
        )
    if tonight["exe_acc"] < accepted["exe_acc"] - tolerance:
        causes.append(
            f"{tonight['model_id']} has regressed on dev, "
            f"from {accepted['exe_acc']:.2%} to {tonight['exe_acc']:.2%}."
        )
    if causes:
        flips = _describe_flips(accepted["run_id"], tonight)
        remedy = "If this is as it should be, accept it with `finreason evaluate --force`."
        raise FinreasonError(" ".join([*causes, *flips, remedy]))


def _accepted_result(tonight: dict[str, Any]) -> dict[str, Any]:
    """The newest result that a person asked for; for a model that has none, its first."""
    return fetch(
        f"{_RESULTS} and model_id = ? and dataset = ?"
        " order by is_automatic, if(is_automatic, evaluation_id, -evaluation_id) limit 1",
        [tonight["model_id"], tonight["dataset"]],
    )[0]


def _describe_flips(accepted_run_id: str, tonight: dict[str, Any]) -> list[str]:
    flips = fetch(
        """
        select example_id, after.exe_correct
        from finqa_predictions as before
        join finqa_predictions as after using (model_id, dataset, split, facts, example_id)
        where before.run_id = ? and after.run_id = ? and before.exe_correct != after.exe_correct
        order by example_id
        """,
        [accepted_run_id, tonight["run_id"]],
    )
    return [
        f"Now {verdict}: {name_some(ids)}."
        for verdict, is_correct in (("wrong", False), ("right", True))
        if (ids := [flip["example_id"] for flip in flips if flip["exe_correct"] == is_correct])
    ]


def retry_arithmetic(run: Run, profile: ProfileName) -> None:
    """Recheck the arithmetic champion's certificate, and give it problems that are new today."""
    recheck_certificate(run, None)
    seed = date.today().toordinal()
    with run_context(force=True):
        evaluate_arithmetic(run, None, profile, seed=seed)


def judge_arithmetic(run_id: str) -> None:
    """A certified model gets every problem right, so a single mistake is a regression."""
    sql = "select model_id, problem from arithmetic_predictions where run_id = ? and not correct"
    if mistakes := fetch(sql, [run_id]):
        problems = name_some([mistake["problem"] for mistake in mistakes])
        raise FinreasonError(f"{mistakes[0]['model_id']} got fresh problems wrong: {problems}.")
