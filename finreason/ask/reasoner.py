"""Answers questions about a user's own reports."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from finreason.ask import calculation
from finreason.ask.checks import NO_FIGURES, asked_years, mismatch, unanswerable
from finreason.ask.conventions import is_fraction, restate
from finreason.ask.lookup import look_up
from finreason.ask.search import PageIndex
from finreason.ask.words import asks_for_percent, reword
from finreason.core.errors import InputError
from finreason.core.example import Question
from finreason.core.files import user_path
from finreason.core.numbers import DecimalMark
from finreason.core.units import NO_UNIT, PERCENT
from finreason.documents import read_report
from finreason.documents.labels import clean
from finreason.registry.loading import load_predictor
from finreason.registry.solvers import SolverName, open_engine
from finreason.rules.programs.language import ProgramError, program_text
from finreason.rules.programs.solver import Engine, ProgramSolver

if TYPE_CHECKING:
    from finreason.models.predictor import Predictor

MAX_QUESTION_CHARACTERS = 1_000
REPORTS_KEPT = 4


@dataclass(frozen=True)
class Operand:
    value: float
    source: str


@dataclass(frozen=True)
class Answer:
    """What `ask --json` prints. Where the report cannot answer, only `reason` is filled in."""

    answer: float | str | None = None
    unit: str | None = None
    formula: str | None = None
    program: str | None = None
    operands: tuple[Operand, ...] = ()
    confidence: float | None = None
    reason: str | None = None


class Reasoner:
    """A model, ready for questions: `Reasoner.load().ask("report.pdf", "What was ...?")`."""

    def __init__(self, predictor: "Predictor", engine: Engine[Any]) -> None:
        self._predictor = predictor
        self._engine = engine

    @classmethod
    def load(
        cls, model: str | os.PathLike[str] | None = None, *, solver: SolverName = "float"
    ) -> "Reasoner":
        """Load a model by id, system name or folder; by default, the champion."""
        if solver not in get_args(SolverName):
            raise InputError(f"The solver is one of {get_args(SolverName)}, not {solver!r}.")
        return cls(load_predictor(None if model is None else str(model)), open_engine(solver))

    @property
    def model_id(self) -> str:
        return self._predictor.manifest.model_id

    def ask(
        self,
        path: str | os.PathLike[str],
        question: str,
        *,
        decimal: DecimalMark | None = None,
        encoding: str | None = None,
    ) -> Answer:
        """Answer from the report at `path`, or decline. Bad input raises InputError."""
        question = checked_question(question)
        index = open_report(Path(path), decimal, encoding)
        years = asked_years(question)
        question = reword(question, index.text)
        if reason := unanswerable(question, years, index):
            return Answer(reason=reason)
        found = look_up(question, index)
        if isinstance(found, str):
            return Answer(reason=found)
        if found:
            return self._execute(found, question, confidence=1.0)
        matches = index.search(question)
        predictions = self._predictor.predict(
            [Question(question, match.page) for match in matches], rows=calculation.page_rows
        )
        pairs = zip(matches, predictions, strict=True)
        reasons = []
        for match, prediction in sorted(pairs, key=lambda p: -p[0].score * p[1].confidence):
            if not prediction.program:
                continue
            tree = restate(calculation.build(prediction, match.page, question), question)
            figures = [figure for _, figure in calculation.cited(tree)]
            reason = mismatch(question, years, figures, index)
            if not reason:
                return self._execute(tree, question, prediction.confidence)
            reasons.append(reason)
        return Answer(reason=reasons[0] if reasons else NO_FIGURES)

    def _execute(self, tree: calculation.Node, question: str, confidence: float) -> Answer:
        program, rows = calculation.to_program(tree)
        formula, unit = calculation.formula(tree), calculation.unit_of(tree)
        try:
            answer = ProgramSolver(rows, self._engine).solve(program)
        except ProgramError as error:
            return Answer(reason=f"{formula} has no value. {error}")
        if unit == NO_UNIT and is_fraction(tree) and asks_for_percent(question):
            unit = PERCENT
        operands = (Operand(value, figure.source) for value, figure in calculation.cited(tree))
        return Answer(
            answer,
            str(unit),
            formula,
            program_text(program),
            tuple(dict.fromkeys(operands)),
            confidence,
        )


def checked_question(question: str) -> str:
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"A question may have at most {MAX_QUESTION_CHARACTERS:,} characters.")
    if not any(map(str.isalpha, question)):
        raise InputError("The question is empty. Ask it in words, inside quotation marks.")
    return clean(question)


def open_report(path: Path, decimal: DecimalMark | None, encoding: str | None) -> PageIndex:
    """A report's index, which is built again only when the file changes."""
    path = user_path(path)
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return _index(path, version, decimal, encoding)


@lru_cache(maxsize=REPORTS_KEPT)
def _index(
    path: Path, version: object, decimal: DecimalMark | None, encoding: str | None
) -> PageIndex:
    return PageIndex(read_report(path, decimal, encoding).pages)
