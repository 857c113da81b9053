"""What `ask` gives back."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from finreason.ask.amounts import Amount
from finreason.ask.calculation import formula, to_program
from finreason.ask.executing.failures import Nearby
from finreason.ask.fact_index import Cited
from finreason.ask.parsing.presentation import Presentation
from finreason.ask.timing import span_of
from finreason.core.report_facts import PER_SHARE, PERCENT
from finreason.core.units import SCALE_FACTORS
from finreason.rules.programs.language import ProgramError, program_text
from finreason.rules.programs.solver import Engine, ProgramSolver

RELIABILITY = Path(__file__).with_name("reliability.json")

_LEAST_SOUND_FIRST = ["near row", "sentence", "row", "note", "segment", "statement"]


@dataclass(frozen=True)
class Operand:
    value: float
    source: str
    label: str | None = None
    period: str | None = None
    statement: str | None = None
    page: int | None = None
    file: str | None = None
    fact: int | None = None  # its index in the file's facts


@dataclass(frozen=True)
class Answer:
    """What `ask --json` prints. Where the report cannot answer, `reason` says why."""

    answer: float | str | dict[str, float] | None = None
    unit: str | None = None
    formula: str | None = None
    program: str | None = None
    operands: tuple[Operand, ...] = ()
    confidence: float | None = None
    reason: str | None = None
    value: float | str | dict[str, float] | None = None
    definition: str | None = None
    period: str | None = None
    path: str | None = None
    query: str | None = None
    reading: str | None = None  # the query in plain words
    notes: tuple[str, ...] = ()
    nearest: tuple[Nearby, ...] = ()


def execute(
    amount: Amount, shown: Presentation, engine: Engine[Any], way: str, names_files: bool = False
) -> Answer:
    """`way` is how the question was read. With the figures' own paths it gives the confidence."""
    if shown.scale and not amount.is_pure and PER_SHARE not in amount.unit:
        amount = amount.in_scale(SCALE_FACTORS[shown.scale])
    program, text = to_program(amount.node)[0], formula(amount.node)
    try:
        answer = ProgramSolver({}, engine).solve(program)
    except ProgramError as error:
        return Answer(reason=f"{text} has no value. {error}")
    value = answer if isinstance(answer, str) else float(f"{amount.value:.15g}")
    if shown.places is not None and not isinstance(value, str):
        places = shown.places + 2 * (amount.unit == PERCENT)
        answer = round(value / amount.scale * (1 + 1e-13), places)  # a half goes away from zero
    path = f"{way}, {min((own.path for own in amount.cited), key=_LEAST_SOUND_FIRST.index)}"
    return Answer(
        answer,
        "" if isinstance(answer, str) else str(amount.shown_unit),
        text,
        program_text(program),
        tuple(_operand(own, names_files) for own in amount.cited),
        confidence_of(path),
        value=value,
        path=path,
    )


def _operand(cited: Cited, names_file: bool) -> Operand:
    fact, span = cited.fact, span_of(cited.fact)
    period = str(span) if span.year else None
    if fact.period_end and not fact.months:
        period = fact.period_end.isoformat()
    label = fact.label if fact.segment in (None, fact.label) else f"{fact.label} ({fact.segment})"
    where = f"{cited.file}, {fact.source}" if names_file else fact.source
    named = f'"{fact.sentence or label}"' + (
        f" for {period}" if period and not fact.sentence else ""
    )
    page = re.fullmatch(r"page (\d+)", fact.place)
    value = float(f"{fact.value / fact.scale:.15g}")
    number = int(page[1]) if page else None
    return Operand(value, f"{where}: {named}", label, period, fact.statement, number)


@cache
def _counts() -> dict[str, list[int]]:
    return dict(json.loads(RELIABILITY.read_bytes()))


def confidence_of(path: str) -> float:
    """The share of such answers that were right when measured, by the rule of succession."""
    right, answered = _counts().get(path, (0, 0))
    return round((right + 1) / (answered + 2), 3)
