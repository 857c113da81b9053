"""Answers questions about a user's own reports."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

from finreason.ask.answer import Answer
from finreason.ask.asker import Asker
from finreason.ask.executing.answering import answer_query
from finreason.ask.executing.executor import Executor
from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.open_reports import Paths, open_reports
from finreason.core.errors import InputError
from finreason.core.files import user_path
from finreason.core.numbers import DecimalMark
from finreason.core.settings import formulas_file
from finreason.documents.labels import clean
from finreason.models.checkpoint import open_checkpoint
from finreason.models.judge.judge import Judge
from finreason.models.prompted.settings import is_language_model
from finreason.registry.loading import load_checkpoint
from finreason.registry.models import find_model
from finreason.registry.solvers import SolverName, open_engine
from finreason.rules.programs.solver import Engine
from finreason.rules.queries.checker import check
from finreason.rules.queries.measures import Measure, measures_with, standard_measures
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.tree import Query

if TYPE_CHECKING:
    from finreason.models.families import QuestionModel

MAX_QUESTION_CHARACTERS = 4_000
TURNS_REMEMBERED = 10


class Reasoner:
    """Ready for questions: `Reasoner.load().ask("report.pdf", "What was ...?")`."""

    def __init__(
        self,
        model: str | None,
        engine: Engine[Any],
        measures: Mapping[str, Measure],
        filings_model: str | None = None,
        threshold: float | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"The threshold is a confidence from 0 to 1, not {threshold}.")
        self._threshold = threshold
        self._engine, self._measures = engine, measures
        self._filings_folder = find_model(filings_model, "filings")
        self._filings_model_id = open_checkpoint(self._filings_folder).model_id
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
        filings_model: str | os.PathLike[str] | None = None,
        threshold: float | None = None,
    ) -> "Reasoner":
        """Load a model by id, system name or folder; by default, the champion.

        `formulas` is a file of your own measures; by default, formulas.toml in the home folder.
        `filings_model` is the finder, reader and judge; by default, their champion.
        `threshold` is the least confidence at which to answer; by default, that model's own.
        """
        if solver not in get_args(SolverName):
            raise InputError(f"The solver is one of {get_args(SolverName)}, not {solver!r}.")
        names = [None if own is None else str(own) for own in (model, filings_model)]
        return cls(names[0], open_engine(solver), load_measures(formulas), names[1], threshold)

    @property
    def model_id(self) -> str:
        return self._model_id

    @property
    def filings_model_id(self) -> str:
        return self._filings_model_id

    @property
    def threshold(self) -> float:
        return self._judge.threshold if self._threshold is None else self._threshold

    @cached_property
    def _model(self) -> "QuestionModel":
        """Most questions need none, and torch takes seconds to import."""
        return load_checkpoint(self._folder)

    @cached_property
    def _asker(self) -> Asker:
        return Asker(self._filings_folder, self._measures, lambda: self._model)

    @cached_property
    def _judge(self) -> Judge:
        return Judge.load(self._filings_folder)

    def preload(self) -> None:
        """Load the models now, so that no question waits for one."""
        _ = self._prompted or (self._asker, self._judge, self._model)

    def ask(
        self,
        path: Paths,
        question: str,
        *,
        earlier: Sequence[Answer | str] = (),
        decimal: DecimalMark | None = None,
        encoding: str | None = None,
    ) -> Answer:
        """Answer from a report, a folder or a list, or decline. Bad input raises InputError.

        `earlier` are the answers so far, or their queries, oldest first. The question may then be a
        follow-up, such as "and the year before?".
        """
        question, turns = checked_question(question, bool(earlier)), self._turns(earlier)
        index = self._index(path, decimal, encoding)
        if self._prompted:
            return self._prompted.ask(Executor(index, self._measures), question, self._engine)
        return self._asker.answer(index, question, turns, self._judge, self._engine, self.threshold)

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
        executor = Executor(self._index(path, decimal, encoding), self._measures)
        return answer_query(executor, tree, self._engine)

    def _index(self, path: Paths, decimal: DecimalMark | None, encoding: str | None) -> FactIndex:
        return open_reports(path, decimal, encoding).index_for(self._filings_folder)

    def _turns(self, earlier: Sequence[Answer | str]) -> list[Query]:
        """A question that was declined still says what the conversation is about."""
        if isinstance(earlier, str | Answer):
            raise InputError("`earlier` is a list of answers: write earlier=[answer].")
        texts = [own if isinstance(own, str) else own.query for own in earlier[-TURNS_REMEMBERED:]]
        turns = [parse_query(own) for own in texts if own]
        for turn in turns:
            check(turn, self._measures)
        return turns


def load_measures(formulas: str | os.PathLike[str] | None) -> Mapping[str, Measure]:
    path = user_path(formulas) if formulas else formulas_file()
    return measures_with(path) if formulas or path.exists() else standard_measures()


def checked_question(question: str, may_follow: bool = False) -> str:
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"A question may have at most {MAX_QUESTION_CHARACTERS:,} characters.")
    if not any(map(str.isalnum if may_follow else str.isalpha, question)):
        raise InputError("The question is empty. Ask it in words, inside quotation marks.")
    return clean(question)
