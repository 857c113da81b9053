"""Answers questions about a user's own reports."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

from finreason.ask.answer import Answer, execute
from finreason.ask.executing.answering import answer_query
from finreason.ask.executing.executor import Executor
from finreason.ask.fact_index import MissingError
from finreason.ask.open_reports import Paths, Reports, open_reports
from finreason.ask.parsing.items import Vocabulary
from finreason.ask.parsing.request import Request, read_request
from finreason.ask.planner import Planner
from finreason.core.errors import InputError
from finreason.core.files import user_path
from finreason.core.numbers import DecimalMark
from finreason.core.settings import home
from finreason.documents.labels import clean
from finreason.models.checkpoint import open_checkpoint
from finreason.models.prompted.settings import is_language_model
from finreason.registry.loading import load_checkpoint
from finreason.registry.models import find_model
from finreason.registry.solvers import SolverName, open_engine
from finreason.rules.finance.measures import Term, for_planner
from finreason.rules.programs.solver import Engine
from finreason.rules.queries.measures import Measure, measures_with, standard_measures
from finreason.rules.queries.parser import parse_query

if TYPE_CHECKING:
    from finreason.models.families import QuestionModel

MAX_QUESTION_CHARACTERS = 4_000

_A_PAGE_OR_TWO = 400  # facts
_LONGEST_FOR_THE_MODEL = 400  # characters
_CALCULATES = {"average", "total", "sum", "ratio", "percentage", "percent", "#"}


class Reasoner:
    """Ready for questions: `Reasoner.load().ask("report.pdf", "What was ...?")`."""

    def __init__(
        self, model: str | None, engine: Engine[Any], measures: Mapping[str, Measure]
    ) -> None:
        self._engine, self._measures = engine, measures
        self._planned = for_planner(measures)
        self._prompted = None
        if model and is_language_model(model):
            from finreason.ask.prompted import PromptedAsker

            self._prompted = PromptedAsker(model)
            self._model_id = self._prompted.model_id
        else:
            self._folder = find_model(model, "finqa")
            self._model_id = open_checkpoint(self._folder).model_id

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        solver: SolverName = "float",
        formulas: str | os.PathLike[str] | None = None,
    ) -> "Reasoner":
        """Load a model by id, system name or folder; by default, the champion.

        `formulas` is a file of your own measures; by default, formulas.toml in the home folder.
        """
        if solver not in get_args(SolverName):
            raise InputError(f"The solver is one of {get_args(SolverName)}, not {solver!r}.")
        return cls(
            None if model is None else str(model), open_engine(solver), load_measures(formulas)
        )

    @property
    def model_id(self) -> str:
        return self._model_id

    @cached_property
    def _model(self) -> "QuestionModel":
        """Most questions need none, and torch takes seconds to import."""
        return load_checkpoint(self._folder)

    def ask(
        self,
        path: Paths,
        question: str,
        *,
        decimal: DecimalMark | None = None,
        encoding: str | None = None,
    ) -> Answer:
        """Answer from a report, a folder or a list, or decline. Bad input raises InputError."""
        question = checked_question(question)
        reports = open_reports(path, decimal, encoding)
        if self._prompted:
            return self._prompted.ask(
                Executor(reports.index, self._measures), question, self._engine
            )
        book = reports.book
        request = read_request(question, Vocabulary(self._planned, book))
        answer = self._from_facts(reports, request, question)
        if not _suits_the_model(reports, request, question, answer):
            return answer
        from finreason.ask.pages.model import calculate

        calculated = calculate(question, reports.pages, self._model, self._engine)
        return answer if calculated.answer is None else calculated

    def query(
        self,
        path: Paths,
        query: str,
        *,
        decimal: DecimalMark | None = None,
        encoding: str | None = None,
    ) -> Answer:
        """Execute a query, such as an answer's own. One that makes no sense raises InputError."""
        tree = parse_query(query)
        executor = Executor(open_reports(path, decimal, encoding).index, self._measures)
        return answer_query(executor, tree, self._engine)

    def _from_facts(self, reports: Reports, request: Request, question: str) -> Answer:
        try:
            amount, definition, period = Planner(
                reports.book, self._planned, request, question
            ).plan()
        except MissingError as lack:
            return Answer(reason=str(lack))
        if not amount.cited:
            return Answer(reason="The question names nothing that the report measures.")
        way = "calculation" if len(amount.cited) > 1 else "figure"
        way = "own formula" if request.definitions else way
        answer = execute(amount, request.presentation, self._engine, way, not reports.book.is_one)
        return answer if answer.reason else replace(answer, definition=definition, period=period)


def _suits_the_model(reports: Reports, request: Request, question: str, answer: Answer) -> bool:
    """It always calculates, and it learned from single pages."""
    is_short = reports.size <= _A_PAGE_OR_TWO and not reports.book.is_whole_filing
    if not answer.reason or not is_short or len(question) > _LONGEST_FOR_THE_MODEL:
        return False
    is_one_thing = len(request.subjects) == 1 and isinstance(request.subjects[0], Term)
    is_lookup = request.operation.kind == "value" and is_one_thing and len(request.periods) < 2
    return not is_lookup or bool(request.definitions or _CALCULATES & set(request.text.split()))


def load_measures(formulas: str | os.PathLike[str] | None) -> Mapping[str, Measure]:
    path = user_path(formulas) if formulas else home() / "formulas.toml"
    return measures_with(path) if formulas or path.exists() else standard_measures()


def checked_question(question: str) -> str:
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"A question may have at most {MAX_QUESTION_CHARACTERS:,} characters.")
    if not any(map(str.isalpha, question)):
        raise InputError("The question is empty. Ask it in words, inside quotation marks.")
    return clean(question)
