"""The words of a question that an executed reading does not account for."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.executing.outcome import Binding, Outcome
from finreason.ask.executing.spans import span_named
from finreason.ask.judging.contradictions import contradicted
from finreason.ask.reading.companies import accounting_words
from finreason.ask.reading.cues import cue_kinds
from finreason.ask.reading.definitions import runs_of
from finreason.ask.reading.intent import operations_of
from finreason.ask.reading.layout import SKIPPED, STRANGER
from finreason.ask.reading.parsing import (
    ALWAYS_BACKGROUND,
    CHANGE_ANY_FIGURE,
    COMMANDS,
    NAMED,
    QuestionParser,
    Unused,
)
from finreason.ask.reading.programs import BY_A_MODEL
from finreason.ask.reading.proposing import Reading, ReadQuestion
from finreason.ask.reading.terms import Terms, key_of, spelling_of
from finreason.ask.reading.times import Time
from finreason.ask.reading.words import COMPANY as OUR_NAME
from finreason.ask.reading.words import TIME, Word
from finreason.core.periods import Period, years_in
from finreason.core.report_facts import PERCENT, ReportFact
from finreason.rules.queries.functions import DAYS
from finreason.rules.queries.tree import Constant, Infix, Name, Text, nodes_of

COMPANY, PERIOD, NUMBER, CUE, TERM, WORD = "company", "period", "number", "cue", "term", "word"
PRINTED = "word of another row"
SELDOM_BACKGROUND = 0.3

_MAY_QUALIFY, _MAY_BE_A_VERB = 0.45, 0.6
_MAY_NAME = 0.1  # the tagger's chance, under which a word is no qualifier
_SAID = 0.6  # the finder's coverage, from which a word counts as printed beside a figure
_FIGURES_CONSULTED = 4
_OPERATE = CHANGE_ANY_FIGURE | frozenset(
    """opening average top bottom change rise fall sequential yearly times minus plus per share
    percent difference over more less supposing quarterly list""".split()  # noqa: SIM905
)
_NEVER_AN_IDIOM = CHANGE_ANY_FIGURE | {
    "supposing",
    "sequential",
    "quarterly",
    "opening",
    "difference",
}
_THE_FIGURE_ITSELF = ("amount", "value", "level", "size", "balance", "figure", "number", "cost")
_ALSO_IN_NAMES = ("before", "outside")
_NEVER_IDLE = re.compile(r"[/*+\u00d7\u00f7\u2212]|exclud|minus|divid")
_NEGATES = re.compile(r"(?i)\b(?:not|non|un\w+ed)\b")
_MOVES = frozenset({"change", "rise", "fall", "growth", "yearly", "difference"})


class Leftover(NamedTuple):
    text: str
    kind: str
    background: float
    place: str  # `name`, `beside` a name, `near` in a sentence that asks, or `far`
    rules_out: bool  # the reading, whatever the judge would say
    naming: float = 1.0  # the tagger's chance that it is part of a name


def leftovers(
    question: ReadQuestion,
    reading: Reading,
    outcome: Outcome,
    index: FactIndex,
    parser: QuestionParser,
) -> list[Leftover]:
    named = [own.words for own in nodes_of(reading.query) if isinstance(own, Text)]
    labels = [f"{own.fact.label} {own.fact.segment or ''}" for own in outcome.cited]
    said = key_of(" ".join((*named, *labels, outcome.reading, *outcome.definitions)))
    said |= _spelt_out(question, reading, outcome, parser.terms)
    is_headline = all(own.fact.concept or own.fact.statement for own in outcome.cited)
    is_headline |= all(own.way == "concept" for own in outcome.bindings)
    is_headline |= reading.way == BY_A_MODEL  # which answers whatever it is asked
    found = [
        _leftover(own, question, reading, parser.terms, is_headline)
        for own in reading.unused
        if own.background < ALWAYS_BACKGROUND
        and not _is_covered(own, question.words, said, outcome, index)
    ]
    found += [
        Leftover(own.text, COMPANY if own.text.istitle() else WORD, 0, "beside", True)
        for own in question.qualifiers
        if not _is_used(own, said, outcome)
    ]
    found += [
        Leftover(own, CUE, 0, "near", True)
        for own in contradicted(question, reading, outcome, index)
    ]
    return found + [
        own for each in outcome.bindings for own in _of_name(each, question, index, parser)
    ]


def _spelt_out(
    question: ReadQuestion, reading: Reading, outcome: Outcome, terms: Terms
) -> frozenset[str]:
    """The words that name a measure whose every input the reading calculates with."""
    if set(reading.operations) <= {"of"}:
        return frozenset()
    used = {own.fact.concept for own in outcome.cited}
    formulas = [own for own in nodes_of(reading.query) if isinstance(own, Infix)]

    def is_used(name: str) -> bool:
        if name in used or name == DAYS:
            return True
        if not (measure := terms.measures.get(name)) or not measure.names:
            return False
        formula = measure.formula
        formula = formula.left if isinstance(formula, Infix) and formula.symbol == "or" else formula
        inputs = (own.name for own in nodes_of(formula) if isinstance(own, Name))
        is_alike = not isinstance(formula, Infix) or formula.symbol in (
            own.symbol for own in formulas
        )
        return is_alike and all(map(is_used, inputs))

    names = (name for _, name in runs_of(question.text, question.words) if terms.is_ratio(name))
    keys = (key_of(own) for own in names if is_used(terms.known(own) or ""))
    return frozenset().union(*keys)


def _is_used(qualifier: Word, said: frozenset[str], outcome: Outcome) -> bool:
    if isinstance(qualifier.meaning, str):
        return Constant(qualifier.meaning) in nodes_of(outcome.query)
    return key_of(qualifier.text) <= said or any(
        key_of(qualifier.text) <= key_of(f"{own.fact.section} {own.fact.column}")
        for own in outcome.cited
        if not own.fact.statement
    )


def _is_covered(
    unused: Unused, words: Sequence[Word], said: frozenset[str], outcome: Outcome, index: FactIndex
) -> bool:
    """It repeats the query, or is printed beside a figure that the query gave."""
    word, facts = unused.word, [own.fact for own in outcome.cited]
    if isinstance(word.meaning, Time):
        dated = [own for own in word.meaning.periods if isinstance(own, Period) and own.year]
        if dated and all(_is_dated(own, facts, index) for own in dated):
            return True
        is_needed = unused.naming > NAMED or any(own.quarter or own.half for own in dated)
        if is_needed and not _is_printed_with(word, facts):
            return False
        years = {own.fiscal_year for own in facts} | {own.due_year for own in facts}
        years |= {own.period_end.year for own in facts if own.period_end}
        years |= {int(year) for own in facts for year in years_in(f"{own.column} | {own.label}")}
        if word.meaning.stretch != "horizon":
            looks_back = any(own.fiscal_year != index.latest.fiscal_year for own in facts)
            is_dated = any(own.kind == TIME and own != word._replace(kind=TIME) for own in words)
            return _is_among(word.meaning, years, looks_back and (is_dated or len(facts) > 1))
    elif word.kind == SKIPPED and Constant(str(word.meaning)) in nodes_of(outcome.query):
        return True
    elif word.kind == SKIPPED and word.text.isalpha() and word.meaning != "1":
        is_a_set = outcome.kind in ("label", "list") and unused.naming < NAMED
        years_used = len({own.fiscal_year for own in facts})
        return is_a_set or word.meaning == str(
            years_used
        )  # `which of the three`, `average the two`
    if _is_a_balance(word.text, facts):
        return True
    if (key := key_of(word.text)) and key <= said:
        return True
    if operative := word.cues & _OPERATE:
        return any(operative & _printed_cues(own) for own in facts[:_FIGURES_CONSULTED])
    if word.kind == STRANGER:
        return not index.latest.company and key <= key_of(
            " ".join((index.latest.opening, *index.files))
        )
    return (
        bool(key)
        and unused.is_near
        and any(
            index.finder.coverage([word.text], own)[0] >= _SAID
            for own in facts[:_FIGURES_CONSULTED]
        )
    )


def _is_dated(period: Period, facts: Sequence[ReportFact], index: FactIndex) -> bool:
    """Whether it is only another name for a figure's period."""
    span = span_named(period, index.latest)
    return any(span._replace(months=span.months or own.months).holds(own) for own in facts)


def _is_printed_with(time: Word, facts: Sequence[ReportFact]) -> bool:
    """As a date that is part of a figure's name is, or the day of an event."""
    return any(
        key_of(time.text) <= key_of(f"{own.label} {own.column} {own.sentence}") for own in facts
    )


def _is_a_balance(word: str, facts: Sequence[ReportFact]) -> bool:
    """Any liability on a balance sheet is outstanding."""
    are_balances = all(own.statement == "balance" and own.unit.isupper() for own in facts)
    is_of_shares = any(key_of(own.label) & key_of("shares stock") for own in facts)
    return word == "outstanding" and are_balances and not is_of_shares


def _printed_cues(fact: ReportFact) -> frozenset[str]:
    """`Increase` beside a figure accounts for `rise`, and for `growth`."""
    kinds = cue_kinds(" | ".join((fact.label, fact.column, fact.section, fact.segment or "")))
    kinds |= {"percent", "share"} if fact.unit == PERCENT else set()
    kinds |= {"opening"} if fact.roll_forward == "opening" else set()
    return (
        kinds | _MOVES
        if kinds & _MOVES or (fact.sentence and cue_kinds(fact.sentence) & _MOVES)
        else kinds
    )


def _is_among(time: Time, years: set[int | None], looks_back: bool) -> bool:
    def holds(period: str | Period) -> bool:
        if isinstance(period, Period):
            return not period.year or period.year in years
        return period.startswith(("la", "year end")) or looks_back

    return all(map(holds, time.periods)) and (bool(time.periods) or looks_back)


def _leftover(
    unused: Unused, question: ReadQuestion, reading: Reading, terms: Terms, is_headline: bool
) -> Leftover:
    word = unused.word
    place = "far" if not unused.is_near else "beside" if unused.is_beside else "near"
    if word.kind == STRANGER:
        kind, rules_out = COMPANY, unused.is_near
    elif word.kind == SKIPPED:
        kind = PERIOD if isinstance(word.meaning, Time) else NUMBER
        rules_out = _is_needed(unused, question, reading)
    elif word.cues:
        kind, rules_out = CUE, _operates(unused, question, reading)
    else:
        is_printed = spelling_of(word.text) in question.labels
        kind = TERM if terms.known(word.text) else PRINTED if is_printed else WORD
        # One sentence has no room for padding, so only a word that is known to be idle is.
        is_telling = not question.is_long and (
            unused.background < SELDOM_BACKGROUND or (is_headline and _heads(unused, question))
        )
        rules_out = is_telling or (is_headline and _narrows(unused, question))
    return Leftover(word.text, kind, unused.background, place, rules_out, unused.naming)


def _is_aside(unused: Unused, question: ReadQuestion, reading: Reading) -> bool:
    """In a long request, the tagger hears neither this word nor another operation."""
    return question.is_long and not reading.misfit and unused.naming < _MAY_NAME


def _is_needed(unused: Unused, question: ReadQuestion, reading: Reading) -> bool:
    """Of a period or a number."""
    word = unused.word
    is_operand = question.text[: word.start].rstrip().endswith(("/", "*", "+", " by", " x"))
    if unused.naming > NAMED or not question.is_long or (is_operand and unused.is_near):
        return True
    is_a_year = isinstance(word.meaning, Time) and bool(years_in(word.text))
    may_be_a_base = not {"change", "growth", "cagr"}.isdisjoint(reading.operations)
    is_beside = unused.is_near and unused.is_beside and not word.text[-1].isdigit()
    is_telling = is_beside or (is_a_year and (unused.is_near or may_be_a_base))
    return is_telling and not _is_aside(unused, question, reading)


def _operates(unused: Unused, question: ReadQuestion, reading: Reading) -> bool:
    """Of a cue. It may be an idiom, as `built up` is, if the reading is as the tagger heard."""
    word, is_as_heard = unused.word, not reading.misfit
    if "words" in word.cues:
        return (unused.is_near or not question.is_long) and not (
            is_as_heard and word.text.lower() == "when"
        )
    if "without" in word.cues:
        is_done = is_as_heard and not {"add", "subtract"}.isdisjoint(reading.operations)
        if is_done or _is_aside(unused, question, reading):
            return False
    if word.text in COMMANDS and not is_as_heard:
        return True
    is_stressed = _NEVER_IDLE.match(word.text) or (
        "without" in word.cues and word.text[0].isupper()
    )
    is_idiom = is_as_heard and unused.naming < _MAY_NAME and word.cues.isdisjoint(_NEVER_AN_IDIOM)
    is_idiom &= question.is_long or not (
        unused.is_beside or "compare" in operations_of(reading.query)
    )
    is_operative = not (word.cues.isdisjoint(_OPERATE) or word.text.lower() == "after" or is_idiom)
    is_telling = unused.background < SELDOM_BACKGROUND and (
        unused.is_beside or not question.is_long
    )
    return unused.is_near and bool(is_stressed or (is_operative and is_telling))


def _heads(unused: Unused, question: ReadQuestion) -> bool:
    """As `log` does in `the log of revenue`, and `gap` in `the revenue gap`."""
    if unused.is_beside:
        return unused.background < _MAY_BE_A_VERB
    word = unused.word
    is_the_figure = word.cues or word.text.lower() in _THE_FIGURE_ITSELF
    return question.text.startswith(" of ", word.end) and not is_the_figure


def _narrows(unused: Unused, question: ReadQuestion) -> bool:
    """A stray word beside a headline figure most likely narrows it to one that is not printed."""
    start = unused.word.start
    if unused.naming > NAMED or any(
        own.kind == OUR_NAME and own.end == start - 1 and unused.word.text.istitle()
        for own in question.words
    ):
        return True
    if (
        unused.naming < _MAY_NAME
        or not unused.is_near
        or question.text[:start].endswith((". ", "? "))
    ):
        return False
    return unused.is_beside and unused.background < _MAY_QUALIFY


def _unprinted(binding: Binding, index: FactIndex) -> list[str]:
    """Words that no figure may lack: an operation's, and a proper name before a breakdown's."""
    fact, words = binding.fact, binding.name.split()
    if binding.way == "breakdown":
        names = [own for own in words if not own.islower() and not own.isupper()]
        names = [own for own in names if not key_of(own) <= accounting_words()]
        names = [own for own in names if not key_of(own) <= key_of(" ".join(index.latest.names))]
        covered = index.finder.coverage(names, fact)
        return [name for name, share in zip(names, covered, strict=True) if share < _SAID]
    unsaid = CHANGE_ANY_FIGURE - _printed_cues(fact) - cue_kinds(fact.sentence)
    unsaid -= {"negation"} if _NEGATES.search(f"{fact.label} {fact.sentence}") else set()
    words = words if binding.way == "finder" else []
    return [own for own in words if cue_kinds(own) & unsaid and own not in _ALSO_IN_NAMES]


def _of_name(
    binding: Binding, question: ReadQuestion, index: FactIndex, parser: QuestionParser
) -> Iterator[Leftover]:
    """`Online sales` is never taken for sales."""
    fact = binding.fact
    rest = " ".join(own for own in binding.name.split() if own not in binding.unaccounted)
    is_rest = not binding.unasked or parser.terms.known(rest) == (fact.concept or "")
    is_dropped = is_rest and bool(fact.concept or fact.statement) and not fact.segment
    lacking = _unprinted(binding, index)
    for printed in dict.fromkeys((*binding.unaccounted, *lacking)):
        word = printed.strip("(),:;\"'")
        cues = cue_kinds(word)
        is_proper = word[:1].isupper() and re.search(rf"[^.?!] {re.escape(word)}", question.text)
        background = 0 if is_proper else parser.background_of(word, cues)
        if background >= ALWAYS_BACKGROUND or not word or _is_a_balance(word, [fact]):
            continue
        kind = CUE if cues else NUMBER if word[0].isdigit() else COMPANY if is_proper else WORD
        rules_out = printed in lacking or (bool(cues & CHANGE_ANY_FIGURE) and word != "before")
        rules_out |= is_dropped and (background < SELDOM_BACKGROUND or not cues)
        yield Leftover(word, kind, background, "name", rules_out)
