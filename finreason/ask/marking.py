"""Whether what `ask` said is a labelled question's answer."""

import math
from typing import TYPE_CHECKING

from finreason.core.periods import is_period, read_period
from finreason.core.report_example import ReportAnswer, ReportExample
from finreason.core.units import SCALE_FACTORS
from finreason.rules.finance.wording import words_of
from finreason.rules.programs.scorer import ROUNDING_TOLERANCE

if TYPE_CHECKING:
    from finreason.ask.answer import Answer


def in_full(answer: "Answer") -> ReportAnswer | None:
    """From `answer` and `unit`, not from `value`: these two are what a user reads."""
    given = answer.answer
    if given is None or isinstance(given, str):
        return given
    scale = math.prod(SCALE_FACTORS.get(word, 1) for word in (answer.unit or "").split())
    if isinstance(given, dict):
        return {label: float(f"{own * scale:.15g}") for label, own in given.items()}
    return float(f"{given * scale:.15g}")


def is_right(given: ReportAnswer | None, example: ReportExample, times: float = 1) -> bool:
    """A number is within half a percent of the label, or within its `rounding` if that is more.

    A list has the same numbers. A name has the label's words, or some of them, or is its period.
    """
    gold = example.answer
    if isinstance(given, float | int) and isinstance(gold, float | int):
        return _is_near(given * times, gold, example.rounding)
    if isinstance(given, dict) and isinstance(gold, dict) and len(given) == len(gold):
        pairs = zip(
            sorted(own * times for own in given.values()), sorted(gold.values()), strict=True
        )
        return all(_is_near(*pair, example.rounding) for pair in pairs)
    if isinstance(given, str) and isinstance(gold, str | float):
        return times == 1 and _is_same_name(given, gold if isinstance(gold, str) else f"{gold:g}")
    return times == 1 and given == gold


def _is_near(given: float, gold: float, rounding: float) -> bool:
    error, allowed = abs(given - gold), max(ROUNDING_TOLERANCE * abs(gold), rounding)
    return error <= allowed or math.isclose(error, allowed)


def _is_same_name(given: str, gold: str) -> bool:
    if given == gold or {given, gold} & {"yes", "no"}:
        return given == gold
    if is_period(gold.replace(",", " ")):
        return _year_and_quarter(given) == _year_and_quarter(gold)
    said, meant = read_period(given), read_period(gold)
    if said and meant and meant.quarter and not meant.year:  # a column headed `Fourth Quarter`
        return said.quarter == meant.quarter
    one, other = words_of(given), words_of(gold)
    return bool(one and other) and (one <= other or other <= one)


def _year_and_quarter(text: str) -> tuple[int | None, int] | None:
    if not (period := read_period(text)):
        return None
    return period.fiscal_year or period.year, period.quarter or math.ceil((period.month or 12) / 3)
