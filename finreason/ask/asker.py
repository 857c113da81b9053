"""One question's whole way: readings are proposed, executed and judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from finreason.ask.answer import Answer
from finreason.ask.executing.answering import answer_of
from finreason.ask.executing.executor import Executor
from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.judging.candidates import Candidates
from finreason.ask.judging.choosing import choose, decline
from finreason.ask.reading.parsing import COMPOSED, ONE_NAME, WHOLE_QUESTION
from finreason.ask.reading.programs import program_readings, wants_a_calculation
from finreason.ask.reading.proposing import Reader, Setting
from finreason.models.judge.judge import Judge
from finreason.rules.programs.solver import Engine
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.tree import Query

if TYPE_CHECKING:
    from finreason.models.families import QuestionModel

FOLLOW_UP = "follow-up"  # with which such an answer's `path` begins

_SETTINGS: WeakKeyDictionary[FactIndex, Setting] = WeakKeyDictionary()


class Asker:
    def __init__(
        self,
        folder: Path,
        measures: Mapping[str, Measure],
        finqa: Callable[[], "QuestionModel"] | None,
    ) -> None:
        """`finqa` gives the FinQA model. Few questions need it, and it takes seconds to load."""
        self._reader, self._measures, self._finqa = Reader.load(folder, measures), measures, finqa

    def candidates(
        self, index: FactIndex, question: str, earlier: Sequence[Query] = ()
    ) -> Candidates:
        if index not in _SETTINGS:
            _SETTINGS[index] = Setting.of(index.filings)
        read = self._reader.read(question, _SETTINGS[index], earlier)
        candidates = Candidates(read, Executor(index, self._measures), self._reader.parser)
        candidates.execute(read.readings)
        return candidates

    def consult_finqa(self, candidates: Candidates) -> None:
        """Adds the FinQA model's programs: on a page, which it knows best, or if none is likely."""
        question, index = candidates.question, candidates.executor.index
        may_help = candidates.are_doubtful or not index.is_whole_filing
        if self._finqa and may_help and wants_a_calculation(question):
            candidates.execute(program_readings(question, index, candidates.parser, self._finqa()))

    def answer(
        self,
        index: FactIndex,
        question: str,
        earlier: Sequence[Query],
        judge: Judge,
        engine: Engine[Any],
        threshold: float,
    ) -> Answer:
        candidates = self.candidates(index, question, earlier)
        choice = choose(candidates, judge)
        follows = any(own.is_follow_up for own in candidates.question.readings[:1])
        if not (choice and choice.confidence >= judge.threshold) and not follows:
            self.consult_finqa(candidates)
            choice = choose(candidates, judge)
        if not choice or choice.confidence < threshold:
            return replace(decline(candidates, choice), path=FOLLOW_UP if follows else None)
        reading, outcome, *_ = choice.candidate
        way = "" if reading.way in (COMPOSED, ONE_NAME, WHOLE_QUESTION) else reading.way
        return answer_of(
            outcome, engine, choice.confidence, FOLLOW_UP if reading.is_follow_up else way
        )
