"""A split of a dataset as a set of items: questions on FinQA's pages, or on whole reports.

Both are stored in `finqa_predictions`, so they share the leaderboard, its intervals and `compare`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar

from finreason.core.errors import InputError
from finreason.core.example import Dataset, Example, Question, Split
from finreason.core.report_example import (
    OUR_REPORT_DATASETS,
    ReportDataset,
    ReportExample,
    ReportQuestion,
)
from finreason.core.settings import formulas_file
from finreason.documents import reading
from finreason.registry.solvers import SolverName, open_engine
from finreason.rules.programs.prediction import Prediction
from finreason.rules.programs.scorer import Attempt, judge
from finreason.stages.evaluation.harness import Row, System
from finreason.stages.scoring.rows import prediction_row
from finreason.stages.scoring.whole_reports import report_row
from finreason.warehouse.reader import fetch

if TYPE_CHECKING:
    from finreason.ask.answer import Answer

VERSION = 1
"""Raise it when the same model would get other rows for the same questions."""

PageAnswer = Prediction | Attempt | None

_STORED = """
    select exe_acc from leaderboard join evaluation_inputs using (evaluation_id)
    where model_id = $model_id and model_hash = $model_hash and dataset = $dataset
        and data_hash = $data_hash and split = $split and facts = $facts and solver = $solver
        and stage_version = $stage_version and is_part = $is_part and n = $n
        and models is not distinct from $models::varchar
        and (is_latest or is_part or solver != 'float')
    order by evaluation_id desc limit 1
"""


@dataclass(frozen=True)
class _Questions:
    table: ClassVar[str] = "finqa_predictions"

    dataset: Dataset | ReportDataset
    split: Split
    facts: str = "retrieved"
    solver: SolverName = "float"
    limit: int | None = None  # only the first so many
    trained_on: int | None = None  # how many of them are on a page that the model trained on
    models: str | None = None  # all that `ask` depends on

    def __post_init__(self) -> None:
        if not self.dataset.splits.get(self.split):
            raise InputError(
                f"{self.dataset.name} has no {self.split} questions. Choose another --split."
            )

    def result(self, rows: Sequence[Row]) -> float:
        return fmean(row["exe_correct"] for row in rows)

    def stored_result(self, system: System[Any, Any]) -> float | None:
        n = len(self.dataset.splits[self.split][: self.limit])
        rows = fetch(_STORED, self._inputs(system) | {"model_id": system.model_id, "n": n})
        return rows[0]["exe_acc"] if rows else None

    def _inputs(self, system: System[Any, Any]) -> Row:
        return {
            "model_hash": system.model_hash,
            "dataset": self.dataset.name,
            "data_hash": self.dataset.content_hash,
            "split": self.split,
            "facts": self.facts,
            "solver": self.solver,
            "stage_version": VERSION,
            "models": self.models,
            "is_part": bool(self.limit and self.limit < len(self.dataset.splits[self.split])),
        }

    def _labelled(self, system: System[Any, Any], rows: Sequence[Row]) -> list[Row]:
        keys = self._inputs(system) | {"profile": system.profile, "trained_on": self.trained_on}
        return [keys | row for row in rows]


@dataclass(frozen=True)
class PageQuestions(_Questions):
    """Answered with programs or bare answers, and scored by FinQA's official rules."""

    dataset: Dataset

    @property
    def examples(self) -> Sequence[Example]:
        return self.dataset.splits[self.split][: self.limit]

    def questions(self) -> list[Question]:
        return [example.question for example in self.examples]

    def score(
        self, system: System[Question, PageAnswer], answers: Sequence[PageAnswer]
    ) -> list[Row]:
        engine, rows = open_engine(self.solver), []
        for example, answer in zip(self.examples, answers, strict=True):
            trace = answer if isinstance(answer, Prediction) else None
            attempt = Attempt(answer.program) if isinstance(answer, Prediction) else answer
            rows.append(prediction_row(example, attempt, judge(attempt, example, engine), trace))
        return self._labelled(system, rows)


@dataclass(frozen=True)
class ReportQuestions(_Questions):
    """Answered as `ask` answers, where declining can be right. An error is kept as the answer."""

    dataset: ReportDataset

    @property
    def examples(self) -> Sequence[ReportExample]:
        return self.dataset.splits[self.split][: self.limit]

    def questions(self) -> list[ReportQuestion]:
        return [example.question for example in self.examples]

    def stored_result(self, system: System[Any, Any]) -> float | None:
        """A user's own are asked afresh: rules and formulas shape what `ask` says, unrecorded."""
        is_ours = self.dataset.name in OUR_REPORT_DATASETS
        return super().stored_result(system) if is_ours and not formulas_file().exists() else None

    def _inputs(self, system: System[Any, Any]) -> Row:
        return super()._inputs(system) | {"stage_version": 1000 * reading.VERSION + VERSION}

    def score(
        self,
        system: System[ReportQuestion, "Answer | InputError"],
        answers: Sequence["Answer | InputError"],
    ) -> list[Row]:
        pairs = zip(self.examples, answers, strict=True)
        return self._labelled(system, [report_row(*pair) for pair in pairs])
