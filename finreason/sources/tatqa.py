"""TAT-QA (Zhu et al., 2021; CC BY 4.0): tables as they were printed, with the text beside them.

Its arithmetic questions are a dataset of pages. The finder learns from its tables as short reports.
"""

import hashlib
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from typing import Any

from finreason.core.errors import InputError, UnavailableError
from finreason.core.example import Example, Gold, Question, Split
from finreason.core.files import content_hash, user_path, write_text
from finreason.core.page import Page
from finreason.core.report import Report, ReportTable, Sentence
from finreason.core.report_example import PrintedCell, ReportExample, ReportQuestion
from finreason.core.settings import home, source_setting
from finreason.core.text import read_unpacked
from finreason.core.units import SCALE_FACTORS
from finreason.rules.programs.formula import parse_formula
from finreason.rules.programs.grounding import question_quantities, respell
from finreason.rules.programs.language import Program, ProgramError, Step, program_text
from finreason.rules.programs.scorer import is_near
from finreason.rules.programs.solver import ProgramSolver
from finreason.sources.answers import read_answer
from finreason.sources.download import MAX_BYTES, fetch_files
from finreason.sources.finqa import Entry
from finreason.sources.questions import agrees
from finreason.sources.records import read_json

_COMMIT = "870accc41953dcde885aabeb963d94aabdc0fbc3"
PINNED_URL = f"https://raw.githubusercontent.com/NExTplusplus/TAT-QA/{_COMMIT}/dataset_raw"
GIT_BLOBS: dict[Split, str] = {
    "train": "ec6a61be61ea7bb92c3278877e46e8488cc5203c",
    "dev": "48075c812af3fe6698b1d5cb50d9dbf358d52784",
}


def fetch_tatqa(source: str | None) -> dict[Split, Path]:
    return {split: _fetch(split, source) for split in GIT_BLOBS}


def is_official(files: Mapping[Split, Path]) -> bool:
    return all(_git_blob(path) == GIT_BLOBS[split] for split, path in files.items())


def _fetch(split: Split, source: str | None) -> Path:
    name = f"tatqa_dataset_{split}.json"
    if source:
        folder = user_path(source)
        is_short = any(folder.glob(f"{split}.json*")) and not any(folder.glob(f"{name}*"))
        name = f"{split}.json" if is_short else name
        return fetch_files("tatqa", PINNED_URL, {name: ""}, source)[name]
    from finreason.sources.transfer import fetch_pinned

    url, path = f"{PINNED_URL}/{name}", home() / "downloads" / "tatqa" / name
    if not (path.exists() and is_official({split: path})):
        path.unlink(missing_ok=True)
        if not is_official({split: fetch_pinned(url, path, None)}):
            path.unlink()
            raise UnavailableError(f"{url} does not have the pinned checksum.")
    return path


def _git_blob(path: Path) -> str:
    content = read_unpacked(path, MAX_BYTES)
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


@contextmanager
def _in_layout(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"{path} is not in TAT-QA's layout. Correct FINREASON_TATQA.") from error


def read_entries(path: Path, read_markdown: Callable[[str], Report]) -> list[Entry]:
    """Every arithmetic question, however faulty, on its page as `ask` would read it."""
    entries = []
    with _in_layout(path):
        for context in read_json(path):
            if asked := [q for q in context["questions"] if q["answer_type"] == "arithmetic"]:
                try:
                    page = _page(read_markdown(_markdown(context)))
                except InputError:
                    page = None
                entries += [_entry(own, str(context["table"]["uid"]), page) for own in asked]
    return entries


def _page(report: Report) -> Page:
    """All of it, even a table that is read as several: choosing a part would take the labels."""
    sentences = [own.text for own in report.passages if isinstance(own, Sentence)]
    tables = [own.with_periods_across() for own in report.passages if isinstance(own, ReportTable)]
    rows = (row for table in tables for row in (table.header, *table.rows) if row)
    return Page(tuple(sentences), tuple(tuple(cell.text for cell in row) for row in rows), ())


def _entry(asked: dict[str, Any], page_id: str, page: Page | None) -> Entry:
    """The answer is the derivation's exact result, where TAT-QA's rounded one agrees with it."""
    question = Question(
        " ".join(str(asked.get("question") or "").split()), page or Page((), (), ())
    )
    answer = read_answer(asked.get("answer"))
    try:
        program = parse_formula(str(asked.get("derivation")))
        if asked.get("scale") == "percent" and isinstance(answer, float):
            program = _with_percent_signs(program, question, answer)
        program = respell(program, question)
        result = ProgramSolver({}).solve(program)
        answer = result if answer is not None and agrees(answer, result) else answer
    except ProgramError:
        program = ()
    fields = {"table": page, "question": question.text, "derivation": program}
    bad_fields = [name for name, value in fields.items() if not value] + ["answer"] * (
        answer is None
    )
    gold = Gold(program_text(program), "" if answer is None else answer)
    return Entry(Example(str(asked["uid"]), page_id, question, gold), tuple(bad_fields))


def _with_percent_signs(program: Program, question: Question, points: float) -> Program:
    """Some derivations drop the page's `%`, so that one answer is 2.1 here and 0.021 there."""
    numbers = [own.number for own in question_quantities(question)]
    percents = {float(number.bare) for number in numbers if number.is_percent}

    def signed(operand: str) -> str:
        is_bare = re.fullmatch(r"-?[\d.]+", operand)
        return f"{operand}%" if is_bare and abs(float(operand)) in percents else operand

    restored = tuple(
        Step(step.operator, signed(step.left), signed(step.right))
        if step.operator in ("add", "subtract")
        else step
        for step in program
    )
    with suppress(ProgramError):
        before, after = map(ProgramSolver({}).result, (program, restored))
        if is_near(points, before) and math.isclose(before, 100 * after):
            return restored
    return program


def tatqa_examples(tables: int) -> list[ReportExample]:
    """Those with a number for an answer. Raises UnavailableError if TAT-QA cannot be had."""
    path = _fetch("train", source_setting("tatqa"))
    contexts = read_json(path)
    chosen = Random(0).sample(contexts, min(tables, len(contexts)))
    with _in_layout(path):
        return [example for context in chosen for example in _examples(context)]


def _markdown(context: dict[str, Any]) -> str:
    return as_markdown([own["text"] for own in context["paragraphs"]], context["table"]["table"])


def _examples(context: dict[str, Any]) -> Iterator[ReportExample]:
    text = _markdown(context)
    report = home() / "cache" / "tatqa" / f"{content_hash(text)[:12]}.md"
    if not report.exists():
        write_text(report, text)
    for number, asked in enumerate(context["questions"]):
        is_span = asked["answer_type"] == "span"
        printed = str(asked["answer"][0] if is_span else asked["answer"])
        value = read_answer(printed.removesuffix("%"))
        is_year = is_span and re.fullmatch(r"(?:19|20)\d\d", printed)
        if isinstance(value, float) and not is_year and asked["answer_type"] != "count":
            is_percent = asked["scale"] == "percent" or printed.endswith("%")
            scale = 0.01 if is_percent else SCALE_FACTORS.get(asked["scale"], 1)
            yield ReportExample(
                f"tatqa-{report.stem}-{number}",
                report.name,
                ReportQuestion(" ".join(asked["question"].split()), report),
                value * scale,
                rounding=0.005 * scale,
                kind=asked["answer_type"],
                cell=PrintedCell("", printed) if is_span else None,
            )


def as_markdown(paragraphs: list[str], table: list[list[str]]) -> str:
    """TAT-QA does not say where the table stood, so its text goes first."""

    def escape(text: str) -> str:
        return re.sub(r"[\\|*_`<\[]", r"\\\g<0>", " ".join(text.split()))

    rows = [f"| {' | '.join(map(escape, row))} |" for row in table]
    rows.insert(1, "|---" * len(table[0]) + "|")
    return "\n\n".join([*map(escape, paragraphs), "\n".join(rows)])
