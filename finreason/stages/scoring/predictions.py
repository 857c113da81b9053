"""Scoring predictions, our own models' and anyone else's, and recording each one."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from finreason.core.errors import InputError
from finreason.core.example import Split
from finreason.core.files import file_hash
from finreason.rules.programs.diagnosis import error_type
from finreason.rules.programs.scorer import Attempt, judge
from finreason.sources.predictions import read_submission
from finreason.sources.records import name_some
from finreason.stages.scoring.copies import refuse_copied_gold
from finreason.stages.scoring.gold import GoldSplit, find_gold, read_gold
from finreason.stages.scoring.rows import prediction_row

if TYPE_CHECKING:
    from finreason.warehouse.writer import Run

_OWN_SYSTEMS = re.compile(
    r"(rmmanr|rmnr|manr|baseline|ranker|ensemble|champion|whole_sum_control)(-.*)?"
    r"|metarule.*|(llm|openai):.*|.*-shipped-.*"
)
_MAX_NAME = 100


@dataclass(frozen=True)
class Score:
    """Counts of questions. `n` is the number of gold questions, whatever was submitted."""

    dataset: str
    split: Split
    n: int
    exe_correct: int
    prog_correct: int
    missing: int
    exe_correct_rounded: int
    exe_correct_scaled: int
    right_by_wrong_program: int
    error_types: dict[str, int]


def score_file(
    run: "Run | None",
    predictions: Path,
    gold: Path | None = None,
    name: str | None = None,
    *,
    field: str | None = None,
    are_replies: bool = False,
) -> Score:
    """Score a file against `gold`, or else the split that holds its ids. A name also stores it."""
    if name is not None:
        check_name(name)
    submission = read_submission(predictions, field, are_replies)
    attempts = submission.attempts
    against = read_gold(gold) if gold else find_gold(attempts.keys())
    known = against.ids
    if unknown := [id_ for id_ in attempts if id_ not in known]:
        where = gold or f"{against.dataset}'s {against.split} split"
        raise InputError(f"{predictions} has ids that are not in {where}: {name_some(unknown)}.")
    if not field:
        refuse_copied_gold(predictions, submission, against.examples)
    if run and name:
        _record_outside(run, name, file_hash(predictions), attempts, against)
    return _count(attempts, against)


def check_name(name: str) -> None:
    if not (name.strip() and name.isprintable() and len(name) <= _MAX_NAME):
        raise InputError(f"--name needs 1 to {_MAX_NAME} printable characters.")
    if _OWN_SYSTEMS.fullmatch(name.strip().lower()):
        raise InputError(f"--name {name} would pass for one of finreason's own. Choose another.")


def _count(attempts: Mapping[str, Attempt], gold: GoldSplit) -> Score:
    judged = [(attempts.get(e.id), judge(attempts.get(e.id), e), e) for e in gold.examples]
    verdicts = [verdict for _, verdict, _ in judged]
    errors = Counter(filter(None, (error_type(*row) for row in judged)))
    return Score(
        dataset=gold.dataset,
        split=gold.split,
        n=len(verdicts),
        exe_correct=sum(verdict.exe_correct for verdict in verdicts),
        prog_correct=sum(verdict.prog_correct for verdict in verdicts),
        missing=errors["missing"],
        exe_correct_rounded=sum(verdict.exe_correct_rounded for verdict in verdicts),
        exe_correct_scaled=sum(verdict.exe_correct_scaled for verdict in verdicts),
        right_by_wrong_program=sum(verdict.right_by_wrong_program for verdict in verdicts),
        error_types=dict(errors.most_common()),
    )


def _record_outside(
    run: "Run", name: str, submission_hash: str, attempts: Mapping[str, Attempt], gold: GoldSplit
) -> None:
    keys = {"model_id": name, "system": name, "dataset": gold.dataset}
    keys |= {"split": gold.split, "facts": "external", "solver": "float"}
    keys |= {"model_hash": submission_hash, "data_hash": gold.data_hash}
    rows = (
        prediction_row(example, attempts.get(example.id), judge(attempts.get(example.id), example))
        for example in gold.examples
    )
    run.add("finqa_predictions", ({**keys, **row} for row in rows))
    run.describe(
        model_id=name,
        model_hash=submission_hash,
        dataset=gold.dataset,
        data_hash=gold.data_hash,
        data_is_official=gold.is_official,
    )
