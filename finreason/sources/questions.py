"""A user's own labelled questions: each with a report or a page, and a program or a formula."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from finreason.core.context import show_progress
from finreason.core.errors import InputError
from finreason.core.example import Answer, Example, Gold, Question, Split
from finreason.core.files import content_hash
from finreason.core.page import Page
from finreason.core.report import Report
from finreason.rules.programs.formula import parse_formula
from finreason.rules.programs.grounding import PageContents, read_operands, respell
from finreason.rules.programs.language import (
    OPERATORS,
    Program,
    ProgramError,
    parse_program,
    program_text,
)
from finreason.rules.programs.scorer import is_near
from finreason.rules.programs.solver import ProgramSolver, official_rows
from finreason.sources.answers import has_decimal_commas, read_answer
from finreason.sources.finqa import read_entry
from finreason.sources.page_marks import earlier_ids, page_marks
from finreason.sources.records import (
    Record,
    first_field,
    read_records,
    report_name,
    report_path,
)

MAX_QUESTIONS = 200_000

_PROGRAM_FIELDS = ("program", "formula", "derivation")
_ANSWER_FIELDS = ("exe_ans", "answer")
_SPLIT_NAMES: dict[str, Split] = {
    "train": "train",
    "dev": "dev",
    "val": "dev",
    "validation": "dev",
    "test": "test",
}
_PROGRAM_START = re.compile(rf"\s*(?:{'|'.join(OPERATORS)})\(", re.IGNORECASE)


@dataclass
class OwnQuestions:
    examples: list[Example] = field(default_factory=list)
    chosen_splits: dict[str, Split] = field(default_factory=dict)  # by id, where the file says
    left_out: list[tuple[str, str]] = field(default_factory=list)  # which question, and why
    unread: list[tuple[str, str]] = field(default_factory=list)  # as its report cannot be read
    unread_reports: set[str] = field(default_factory=set)
    marks: dict[str, list[str]] = field(default_factory=dict)  # of each page, by its id
    unreachable: list[str] = field(default_factory=list)  # kept, but with a number off the page


class QuestionError(Exception):
    """One question cannot be used; the others may be."""


class _ReportError(Exception):
    pass


@dataclass
class _Sighting:
    """A page as this file has it."""

    page_id: str
    report: str
    place: int | None
    asked: list[str] = field(default_factory=list)


class _Draft(NamedTuple):
    given_id: str | None
    question: Question
    gold: Gold
    split: Split | None


def read_own_questions(
    path: Path, read_report: Callable[[Path], Report], known: Mapping[str, str] | None = None
) -> OwnQuestions:
    """Report paths are relative to the file. `known` gives an earlier page's id for its marks."""
    records = [_flattened(record) for record in read_records(path, ["question"])]
    if not 1 <= len(records) <= MAX_QUESTIONS:
        raise InputError(f"{path} needs 1 to {MAX_QUESTIONS:,} questions, not {len(records):,}.")
    answers = [first_field(record, _ANSWER_FIELDS) for record in records]
    reader = _Reader(path.parent, read_report, has_decimal_commas(path, answers))
    for number, record in enumerate(records, 1):
        name = str(record.get("id") or f"question {number}")
        try:
            reader.add(name, record)
        except _ReportError as error:
            reader.questions.unread.append((name, str(error)))
        except (QuestionError, ProgramError) as error:
            reader.questions.left_out.append((name, str(error)))
        show_progress("Reading questions", number, len(records))
    return reader.finish(known or {})


def _flattened(record: Any) -> Record:
    """FinQA's layout keeps the question and its labels under `qa`."""
    if not isinstance(record, dict):
        return {}
    return record | record["qa"] if isinstance(record.get("qa"), dict) else record


def _contents(read_report: Callable[[Path], Report], path: Path) -> list[PageContents] | str:
    """Or why the report cannot be read."""
    try:
        return list(map(PageContents, read_report(path).pages))
    except InputError as error:
        return str(error)


class _Reader:
    def __init__(
        self, folder: Path, read_report: Callable[[Path], Report], decimal_comma: bool
    ) -> None:
        self.questions = OwnQuestions()
        self._folder = folder
        self._contents = cache(partial(_contents, read_report))
        self._decimal_comma = decimal_comma
        self._pages: dict[Page, Page] = {}
        self._sightings: dict[Page, _Sighting] = {}  # equal pages get one id, and so one split
        self._drafts: list[_Draft] = []

    def add(self, name: str, record: Record) -> None:
        text, split = record.get("question"), chosen_split(record)
        if not (isinstance(text, str) and text.strip()):
            raise QuestionError("It has no `question`.")
        text = " ".join(unicodedata.normalize("NFC", text).split())
        program = _program(record)
        sighting, page = self._page(record, text, program)
        question = Question(text, page)
        if "qa" not in record:  # FinQA's labels are in the page's spelling already
            program = respell(program, question)
        absent = PageContents(page).lacks(program, text)
        if absent and absent == read_operands(program) and "qa" not in record:
            raise QuestionError(f"Its report does not hold {' or '.join(sorted(absent))}.")
        gold = self._gold(record, program, page)
        given = first_field(record, ["id"])
        given_id = None if given is None else str(given).strip()
        sighting = self._sightings.setdefault(page, sighting)
        if given_id is None and text in sighting.asked:
            raise QuestionError("It repeats an earlier question about the same page.")
        sighting.asked.append(text)
        self._drafts.append(_Draft(given_id, question, gold, split))
        if absent:
            self.questions.unreachable.append(f"{name} ({', '.join(sorted(absent))})")

    def finish(self, known: Mapping[str, str]) -> OwnQuestions:
        """A made-up id depends on the content, so that it survives adding other questions."""
        seen, made_ids = self._sightings.items(), set()
        marks = {page: page_marks(page, own.asked, own.report, own.place) for page, own in seen}
        page_ids = {page: own.page_id for page, own in seen} | earlier_ids(marks, known)
        for page, page_id in page_ids.items():
            self.questions.marks.setdefault(page_id, []).extend(marks[page])
        for given_id, question, gold, split in self._drafts:
            page_id = page_ids[question.page]
            made = f"q-{content_hash(page_id, question.text)[:12]}"
            if made in made_ids:  # two pages that were both taken for one earlier page
                made = f"q-{content_hash(astuple(question))[:12]}"
            made_ids.add(made)
            self.questions.examples.append(Example(given_id or made, page_id, question, gold))
            if split:
                self.questions.chosen_splits[given_id or made] = split
        return self.questions

    def _page(self, record: Record, text: str, program: Program) -> tuple[_Sighting, Page]:
        if {"table", "pre_text", "post_text"} & record.keys():
            entry = read_entry({"table": []} | record, "", self._pages)
            if bad_fields := {"table", "pre_text", "post_text"}.intersection(entry.bad_fields):
                raise QuestionError(f"Malformed: {', '.join(sorted(bad_fields))}.")
            return _Sighting(entry.example.page_id, "", None), entry.example.question.page
        if not (report := report_name(record)):
            raise QuestionError("It has no `report` (a path), nor a `table` of its own.")
        if isinstance(contents := self._contents(report_path(self._folder, report)), str):
            self.questions.unread_reports.add(report)
            raise _ReportError(contents)
        place = max(range(len(contents)), key=lambda n: contents[n].fit(program, text))
        found = contents[place].page
        page = Page(found.before, found.table, found.after)
        page = self._pages.setdefault(page, page)
        return _Sighting(f"{report}#{content_hash(astuple(page))[:8]}", report, place), page

    def _gold(self, record: Record, program: Program, page: Page) -> Gold:
        result = ProgramSolver(official_rows(page.table)).solve(program)
        stated = first_field(record, _ANSWER_FIELDS)
        answer = read_answer(stated, self._decimal_comma)
        if answer is not None and not agrees(answer, result):
            raise QuestionError(f"Its program gives {result}, but its answer is {stated}.")
        keys = record.get("gold_inds")
        fact_keys = tuple(map(str, keys)) if isinstance(keys, dict | list) else ()
        return Gold(program_text(program), result, fact_keys)


def agrees(stated: Answer, result: Answer) -> bool:
    """People round their answers, often to two places, and write 12.5% as 12.5 or as 0.125."""
    rounded = result if isinstance(result, str) else round(result, 2)
    return stated == rounded or any(is_near(stated, result, scale) for scale in (1, 100, 0.01))


def _program(record: Record) -> Program:
    text = first_field(record, _PROGRAM_FIELDS)
    if not isinstance(text, str):
        raise QuestionError("It has no `program` or `formula`.")
    return parse_program(text) if _PROGRAM_START.match(text) else parse_formula(text)


def chosen_split(record: Record) -> Split | None:
    name = str(record.get("split") or "").strip().lower()
    if name and name not in _SPLIT_NAMES:
        raise QuestionError(f"Its split is {name[:30]!r}, not train, dev or test.")
    return _SPLIT_NAMES.get(name)
