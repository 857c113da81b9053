"""Words that are often idle, but that a certain kind of outcome goes against."""

import re
from collections.abc import Iterator

from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.executing.outcome import Outcome
from finreason.ask.executing.timing import has_calendar_years
from finreason.ask.reading.intent import operations_of
from finreason.ask.reading.layout import cues_of, display_of
from finreason.ask.reading.proposing import Reading, ReadQuestion

_COMPARE = frozenset({"more", "less", "at_least", "at_most", "rise", "fall", "against", "minus"})
_A_SIGN = re.compile(
    r"(?i)\b(?:positive|negative|zero|nil|any|profit\w*|loss\w*|los[et]|black|red|net \w+|surplus"
    r"|deficit|burn\w*|generat\w+|pa(?:y|id)|ha(?:ve|d|s)|hold|carry|ma[kd]e|earn|owe|b\w+ back)\b"
)
_SUBTOTALS = ("revenue", "gross_profit", "operating_income", "pretax_income", "net_income")

_Ruling = tuple[str, bool]  # words, and whether the outcome goes against them


def contradicted(
    question: ReadQuestion, reading: Reading, outcome: Outcome, index: FactIndex
) -> Iterator[str]:
    if outcome.kind in ("ratio", "percent") and not _asks_for_a_ratio(question):
        yield from (own.text for own in question.words if display_of([own]).scale)
    rulings = list(_of_any(reading, outcome, index))
    if outcome.kind == "yes or no":
        rulings += _of_a_comparison(question, reading)
    elif not question.is_long:
        rulings += _of_statements(question, reading, outcome)
    printed = " ".join(f"{own.fact.label} {own.fact.column}" for own in outcome.cited).lower()
    for words, holds in rulings:
        said = re.findall(rf"\b(?:{words})\b", question.text.lower(), re.I) if holds else []
        yield from [own for own in said if own not in printed.split()][:1]


def _of_any(reading: Reading, outcome: Outcome, index: FactIndex) -> Iterator[_Ruling]:
    is_over_all = isinstance(outcome.value, float) and outcome.value > 1
    yield (
        r"(?<=hat )(?:share|portion|proportion|fraction)(?= of\b)",
        is_over_all and "two periods /" in reading.operations,
    )
    yield r"calendar(?=(?: year)? \d)", not has_calendar_years(index.latest)
    is_of_an_end = any(own.startswith("which period") for own in reading.operations)
    yield r"(?:second|third|2nd|3rd|next)(?=[- ]\w+(?:est|st)\b)", is_of_an_end
    years = [own.fact.fiscal_year or 0 for own in outcome.cited]
    yield (
        r"annual(?:ly)?(?! report)|yearly|per (?:year|annum)|a year(?! ago| earlier)",
        "growth" in reading.operations and len(years) == 2 and abs(years[0] - years[1]) > 1,
    )


def _of_a_comparison(question: ReadQuestion, reading: Reading) -> Iterator[_Ruling]:
    """Any two figures give a yes or a no, so the question must say just this comparison."""
    cues, operations = cues_of(question.words), operations_of(reading.query)
    is_of_zero = any(own.endswith("zero") for own in reading.operations)
    is_of_a_level = is_of_zero and operations.isdisjoint({"change", "growth", "cagr", "-"})
    is_unsaid = not (is_of_zero or cues & _COMPARE) or (
        is_of_a_level and (not _A_SIGN.search(question.text) or "+" in operations)
    )
    unused = [re.escape(own.word.text) for own in reading.unused if own.background < 1]
    yield "|".join(unused) or r"\w+", is_unsaid
    yield r"enough|too \w+", is_of_a_level
    if not question.is_long:
        yield r"^(?:by )?(?:how (?:much|many)|what)", True
        yield r"equals?|exactly|same|(?:about|around|roughly)(?= \W?\d)", True
        yield r"every|each|both|ever|always|consistently|either|neither", "series" not in operations


def _of_statements(question: ReadQuestion, reading: Reading, outcome: Outcome) -> Iterator[_Ruling]:
    facts, operations = [own.fact for own in outcome.cited], set(reading.operations) - {"of"}
    if not all(own.statement for own in facts):
        return
    if not operations:
        yield r"(?<=^what )(?:will|should)|but|oldest|earliest|first year", True
        yield r"incremental|like[- ]for[- ]like", True
        yield r"statutory(?= (?:\w+ ){0,2}rate)", len(facts) > 1  # and not the basis
        yield r"(?:since|through|until)(?= (?:FY ?)?\d+\W*$)", bool(facts[0].months)
        flows = "generate|buy|burn|collect|spend|raise|repay|consume|last"
        yield rf"(?:{flows})(?=\?| in )", facts[0].months == 0
    yield "if|assuming|supposing", operations.isdisjoint({"add", "subtract", "add back", "divide"})
    is_unasked = operations == {"add"} and cues_of(question.words).isdisjoint({"plus", "sum"})
    yield "and", is_unasked and any(own.concept in _SUBTOTALS and not own.segment for own in facts)


def _asks_for_a_ratio(question: ReadQuestion) -> bool:
    """Otherwise `in millions` shows that an amount is wanted."""
    cues = cues_of(question.words) & {"percent", "share", "over", "growth", "compound"}
    return bool(cues) or not question.is_long or display_of(question.words).kind == "percent"
