"""What the page and the MCP server can do with some files. Any thread may call it."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from finreason.ask.answer import Answer
from finreason.ask.asker import FOLLOW_UP
from finreason.ask.executing.executor import Executor
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.failures import Nearby
from finreason.ask.executing.finding import find
from finreason.ask.executing.pins import nearby, pin_of
from finreason.ask.open_reports import open_reports
from finreason.ask.picking import with_missing_figure, with_other_figure
from finreason.ask.reasoner import Reasoner, checked_question
from finreason.ask.tables.companies import by_company, one_company, read_filings
from finreason.ask.tables.peers import PeerTable, peer_table
from finreason.ask.tables.statements import CompanyStatement, company_statements
from finreason.core.errors import FinreasonError, InputError
from finreason.core.numbers import DecimalMark
from finreason.core.periods import years_in
from finreason.core.report_example import PrintedCell
from finreason.models.finder.wanted import Wanted
from finreason.registry.filings import file_names
from finreason.registry.models import find_model
from finreason.rules.programs.solver import FloatEngine
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.printer import query_text


class ReadingOptions(NamedTuple):
    decimal: DecimalMark | None = None
    encoding: str | None = None


class FactAddress(NamedTuple):
    path: Path
    fact: int  # its index in the file's facts


class Workbench:
    def __init__(self, measures: Mapping[str, Measure], options: ReadingOptions) -> None:
        self.measures, self.options = measures, options
        self._reasoners: dict[Path, Reasoner] = {}
        self._named_options: dict[str, Any] = options._asdict()
        self._locks: dict[frozenset[Path], threading.RLock] = defaultdict(threading.RLock)

    @property
    def _reasoner(self) -> Reasoner:
        """With today's champion, so that what was learned from corrections is used at once."""
        if (model := find_model(None, "filings")) not in self._reasoners:
            self._reasoners[model] = Reasoner(None, FloatEngine(), self.measures, str(model))
        return self._reasoners[model]

    def ask(self, paths: Sequence[Path], question: str, earlier: Sequence[str] = ()) -> Answer:
        """`earlier` are the queries of the conversation's answers, the oldest first."""
        with self._indexed(paths):
            return self._reasoner.ask(paths, question, earlier=earlier, **self._named_options)

    def query(self, paths: Sequence[Path], query: str) -> Answer:
        with self._indexed(paths):
            return self._reasoner.query(paths, query, **self._named_options)

    def figures(self, paths: Sequence[Path], words: str) -> list[Nearby]:
        """Those that the words may name, the likeliest first."""
        with self._indexed(paths) as index:
            found = find(index, Wanted(checked_question(words))).figures
            return [nearby(index.cite(own.fact, own.file), index) for own in found]

    def load_models(self) -> None:
        with suppress(FinreasonError):  # the first question will say what is wrong
            self._reasoner.preload()

    def warm_up(self, paths: Sequence[Path]) -> None:
        """Index the files, while the user is still typing."""
        with suppress(FinreasonError):
            self.ask(paths, "What were the legal fees?")

    def pick(
        self,
        paths: Sequence[Path],
        figure: FactAddress,
        query: str | None = None,
        replaces: FactAddress | None = None,
    ) -> Answer:
        """With no query, the figure is the answer. With nothing to replace, it was missing."""
        with self._indexed(paths) as index:
            executor, picked = Executor(index, self.measures), _cited(index, paths, figure)
            if not query:
                return self.query(paths, query_text(pin_of(picked, index)))
            if replaces:
                wrong = _cited(index, paths, replaces)
                changed = with_other_figure(executor, parse_query(query), wrong, picked)
            else:
                changed = with_missing_figure(executor, parse_query(query), picked)
            return self.query(paths, query_text(changed))

    def correct(
        self, paths: Sequence[Path], question: str, query: str | None, earlier: Sequence[str] = ()
    ) -> int:
        """Save the query's answer as the right one, or with none a decline. Returns the count."""
        from finreason.stages.data.corrections import add_correction

        if earlier and self._needs_earlier(paths, question, earlier):
            raise InputError("A follow-up means nothing by itself. Start afresh, and ask in full.")
        answer = self.query(paths, query) if query else Answer()
        if answer.reason:
            raise InputError(f"That query has no answer. {answer.reason}")
        with self._indexed(paths) as index:
            used = {own.file for own in answer.operands} or {index.files[0]}
            if len(used) > 1:
                raise InputError("A correction is about one file, and this answer needs several.")
            if used != {index.files[0]} and not years_in(question):
                raise InputError("The figure is from an earlier file. Name its year to correct it.")
            [path] = (path for path, name in file_names(paths).items() if name in used)
            addresses = (FactAddress(path, own.fact or 0) for own in answer.operands)
            facts = [_cited(index, paths, own).fact for own in addresses]
        cell = PrintedCell(facts[0].label, facts[0].printed) if len(facts) == 1 else None
        return add_correction(
            path, question, answer.value, query=answer.query, cell=cell, **self._named_options
        )

    def statements(
        self, paths: Sequence[Path], as_reported: bool = False, quarterly: bool = False
    ) -> tuple[str, list[CompanyStatement]]:
        """After the company's name."""
        company = one_company(read_filings(paths, *self.options))
        return company.name, company_statements(company.filings, as_reported, quarterly)

    def peers(self, paths: Sequence[Path], listed: str | None, period: str | None) -> PeerTable:
        companies = by_company(read_filings(paths, *self.options))
        return peer_table(companies, listed, self.measures, period, self.ask)

    def _needs_earlier(self, paths: Sequence[Path], question: str, earlier: Sequence[str]) -> bool:
        """A whole question that took only its period from them, to no effect, does not."""
        followed = self.ask(paths, question, earlier)
        if not (followed.path or "").startswith(FOLLOW_UP):
            return False
        alone = self.ask(paths, question)
        is_alike = (alone.value, alone.nearest[:1]) == (followed.value, followed.nearest[:1])
        return not (alone.query and is_alike)

    @contextmanager
    def _indexed(self, paths: Sequence[Path]) -> Iterator[FactIndex]:
        """An index fills its caches as it is asked, so one thread at a time has it."""
        with self._locks[frozenset(paths)]:
            yield open_reports(paths, *self.options).index


def _cited(index: FactIndex, paths: Sequence[Path], address: FactAddress) -> Cited:
    name = file_names(paths).get(address.path)
    for own in index.cited:
        if own.file == name and own.position == address.fact:
            return own
    raise InputError(f"These files have no figure {address.fact} in {address.path.name}.")
