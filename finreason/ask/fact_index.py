"""The facts of one or several filings, indexed for lookups."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from finreason.ask.timing import Span, order, span_of
from finreason.core.report_facts import PERCENT, Filing, ReportFact
from finreason.rules.finance.concepts import concepts, concepts_by_name
from finreason.rules.finance.measures import Term
from finreason.rules.finance.wording import Words, company_key, words_of

_OPTIONAL = frozenset(
    {
        "net",
        "expense",
        "amount",
        "balance",
        "number",
        "value",
        "segment",
        "company",
        "account",
        "open",
    }
)
_NOT_THE_FIGURE = re.compile(r"pro ?forma|adjust|non-?gaap|change|increase|decrease|\bvs\b|%", re.I)
_MATURITY = frozenset({"current", "noncurrent", "long", "short", "term", "portion", "net"})
_DEBT = re.compile(
    r"\bdebt\b|borrowing|(?:notes?|loans?|mortgages?) payable|commercial paper|term loan"
    r"|(?:senior|convertible|subordinated) notes|(?:lines? of credit|credit facilit)",
    re.IGNORECASE,
)
_NO_DEBT = re.compile(r"^total|securit|receivable|reserve|invest|^(?:deferred|unamort)", re.I)
_ADJUSTED = re.compile(r"pro ?forma|adjusted|non-?gaap", re.IGNORECASE)
_MOST_EXTRA_WORDS = 2

_Filed = tuple[ReportFact, str]  # with its file's name


class MissingError(Exception):
    """The filing cannot answer. The text says what it lacks, and the nearest thing that it has."""


class Cited(NamedTuple):
    fact: ReportFact
    file: str
    path: str  # how it was found, by which its reliability is measured


@dataclass(eq=False)
class _Line:
    """The figures that one row has under one heading, or that one sentence gives one thing."""

    label: Words
    context: Words
    facts: list[_Filed] = field(default_factory=list)


class FactIndex:
    def __init__(self, filings: Sequence[tuple[str, Filing]]) -> None:
        """The latest filing's figure wins, where two have one."""
        ordered = sorted(
            filings, key=lambda own: (own[1].fiscal_year or 0, str(own[1].period_end)), reverse=True
        )
        self.latest, self.is_one = ordered[0][1], len(filings) == 1
        self.company = _names(self.latest)
        self.is_whole_filing = len({own.statement for own in self.latest.facts} - {None}) > 1
        self._concepts: dict[str, list[_Filed]] = defaultdict(list)
        lines: dict[object, _Line] = {}
        for name, filing in ordered:
            for fact in filing.facts:
                if fact.concept:
                    self._concepts[fact.concept].append((fact, name))
                key = (name, fact.passage, fact.row, fact.label, fact.column, fact.segment)
                if key not in lines:
                    lines[key] = self._line(fact)
                lines[key].facts.append((fact, name))
        self._balances = [
            own for line in lines.values() for own in line.facts if own[0].statement == "balance"
        ]
        segments = {fact.segment for own in self._concepts.values() for fact, _ in own}
        sold = (
            line.facts[0][0].label
            for line in lines.values()
            if "revenue" in line.context - line.label and not line.facts[0][0].sentence
        )
        self._sold = set(map(self._words, sold))
        self._labels = {line.label for line in lines.values()}
        self._segments = {self._words(name) - {"segment"} for name in segments if name}
        self._labels |= self._segments
        self._with_word: dict[str, list[_Line]] = defaultdict(list)
        for line in lines.values():
            for word in line.label:
                self._with_word[word].append(line)

    def _words(self, text: str) -> Words:
        return words_of(text) - self.company

    def _line(self, fact: ReportFact) -> _Line:
        section = self._words(fact.section.rpartition(" > ")[2])
        name, _, rest = fact.label.partition(", including ")
        label = self._words(name) or section or self._words(fact.column or fact.title)
        around = (rest, fact.section, fact.column, fact.title, fact.heading, fact.segment or "")
        named = words_of(concepts()[fact.concept].title) if fact.concept else frozenset()
        return _Line(label, named.union(*map(words_of, around)))

    def is_label(self, words: Words) -> bool:
        return words in self._labels

    def is_segment(self, words: Words) -> bool:
        return words - {"segment"} in self._segments

    def is_sold(self, words: Words) -> bool:
        """A segment, or any row of a table of revenue."""
        return self.is_segment(words) or words in self._sold

    def concept(self, name: str, span: Span, segment: Words = frozenset()) -> Cited | None:
        facts = [own for own in self._concepts.get(name, ()) if span.holds(own[0])]
        if segment:
            return self._segment(facts, segment - _OPTIONAL)
        home = concepts()[name].statement
        whole = _best(
            ((fact.statement != home or not home, _rank(fact)), (fact, file))
            for fact, file in facts
            if not fact.segment and (fact.statement or not _ADJUSTED.search(fact.label))
        )
        if not whole and concepts()[name].unit == "per share":  # of the first class of shares
            whole = [own for own in facts if own[0].statement == home][:1]
        if whole and not (whole[0][0].statement or whole[0][0].tag):
            is_vague = self.is_whole_filing  # where a loose row may be about something else
            whole = _majority(whole) if is_vague else self._agreed(whole, concepts()[name].title)
        return Cited(*whole[0], _path(whole[0][0], "note")) if whole else None

    def _segment(self, facts: list[_Filed], wanted: Words) -> Cited | None:
        ranked = []
        for fact, file in facts:
            named = (
                self._words(fact.segment or "") - _OPTIONAL - {"operating", "reportable", "revenue"}
            )
            is_row = wanted == self._words(fact.label) - _OPTIONAL
            extra = (fact.segment or "").count(",") if is_row else len(named - wanted)
            if fact.segment and (is_row or wanted <= named) and extra <= 1:
                ranked.append(((extra, _rank(fact)), (fact, file)))
        chosen = _majority(_best(ranked))
        return Cited(*chosen[0], "segment") if chosen else None

    def line(
        self, term: Term, span: Span, statements: Sequence[str] = (), percent: bool | None = None
    ) -> Cited | None:
        """The row or the sentence that has the term's words, and few others."""
        ranked = [
            (
                (
                    extra,
                    bool(statements) and fact.statement not in statements,
                    fact.unit == PERCENT,
                    *_rank(fact),
                    fact.statement == "cash flow",  # its line may be the movement of a balance
                ),
                (fact, file),
            )
            for line, extra in self._matching(term).items()
            for fact, file in line.facts
            if span.holds(fact) and percent in (None, fact.unit == PERCENT) and _fits(fact, term)
        ]
        if not (chosen := _best(ranked)):
            return None
        agreed = self._agreed(chosen, term.text)
        is_near = min(rank for rank, _ in ranked)[0] >= 1
        return Cited(*agreed[0], "near row" if is_near else _path(agreed[0][0], "row"))

    def _agreed(self, chosen: list[_Filed], text: str) -> list[_Filed]:
        if agreed := _majority(chosen, self.is_whole_filing):
            return agreed
        differing = sorted(
            {fact.value: fact for fact, _ in reversed(chosen)}.values(),
            key=lambda fact: fact.passage,
        )
        named = "; ".join(f"{fact.printed} ({fact.source})" for fact in differing[:4])
        raise MissingError(f"Several figures fit {text!r} and they differ: {named}.")

    def printed_as(self, names: Iterable[str], span: Span) -> list[Cited]:
        """The figures of the whole company whose label is just one of these names."""
        return [
            Cited(fact, file, _path(fact, "row"))
            for words in dict.fromkeys(map(words_of, names))
            for line in self._with_word.get(min(words, default=""), ())
            if line.label == words
            for fact, file in line.facts
            if span.holds(fact)
            and (fact.statement or not fact.segment)
            and not _NOT_THE_FIGURE.search(fact.column)
        ]

    def both_maturities(self, words: Words, span: Span) -> list[Cited]:
        """The balance sheet's two lines of one name, if it has a current and a non-current."""
        words -= _MATURITY
        parts = [
            Cited(fact, file, "statement")
            for line in self._with_word.get(min(words, default=""), ())
            if line.label - _MATURITY == words
            for fact, file in line.facts
            if fact.statement == "balance" and span.holds(fact)
        ]
        parts = [own for own in parts if own.file == parts[0].file]
        return parts if len(parts) == 2 else []

    def debt_lines(self, span: Span) -> list[Cited]:
        lines = [
            Cited(fact, file, "statement")
            for fact, file in self._balances
            if span.holds(fact) and _DEBT.search(fact.label) and not _NO_DEBT.search(fact.label)
        ]
        return [own for own in lines if own.file == lines[0].file]

    def _matching(self, term: Term) -> dict[_Line, float]:
        """Each line that has all the words, with how many more its label has."""
        wordings = [term.words]
        if term.name and term.name in concepts() and term.qualifiers:
            wordings += [words_of(name) | term.qualifiers for name in concepts()[term.name].names]
        found: dict[_Line, float] = {}
        for words in dict.fromkeys(wordings):
            needed = (words - _OPTIONAL) or words
            needed |= words & {"expense"} if "revenue" in words else set()  # cost of sales
            for line in (own for word in sorted(needed) for own in self._with_word.get(word, ())):
                if not needed - line.label <= line.context:
                    continue
                extra: float = len(line.label - words - _OPTIONAL)
                if extra <= min(_MOST_EXTRA_WORDS, len(needed & line.label) - 1):
                    extra += 0.1 * len(needed - line.label)
                    extra += 0.01 * len((line.label ^ words) & {"net"})
                    found[line] = min(extra, found.get(line, math.inf))
        return found

    def spans(self, term: Term) -> list[Span]:
        """The periods for which the filings have the term, the latest last."""
        if term.name and term.name in concepts() and not term.qualifiers:
            facts = [fact for fact, _ in self._concepts.get(term.name, ()) if not fact.segment]
        else:
            facts = [fact for line in self._matching(term) for fact, _ in line.facts]
        return sorted(set(map(span_of, facts)), key=order)

    def nearest(self, term: Term) -> str:
        """For a refusal: the line that shares most of the term's words."""
        words = term.words or words_of(term.text)

        def likeness(line: _Line) -> tuple[float, bool]:
            return len(line.label & words) / len(line.label | words), bool(
                line.facts[0][0].statement
            )

        lines = [line for word in sorted(words) for line in self._with_word.get(word, ())]
        fact = max(lines, key=likeness).facts[0][0] if lines else None
        return f' The nearest is "{fact.label}" ({fact.source}).' if fact else ""


def _names(filing: Filing) -> Words:
    """The words by which a question may name the company, but for accounting's own."""
    name = company_key(filing.company or "")
    words = name.split()
    initials = [word[0] for word in words]
    joined = {"".join(words), "".join(words[:2]), "_".join(initials[:2])}
    joined |= {"".join(initials)} if len(words) > 2 else set()
    own = (words_of(f"{name} {filing.ticker or ''}") | joined) - {""}
    return own.difference(*concepts_by_name()) - {"international", "global", "american", "us"}


def _fits(fact: ReportFact, term: Term) -> bool:
    """Not a change column, nor one segment's figure, unless the question names it."""
    if term.qualifiers and term.name and fact.segment and fact.concept not in (None, term.name):
        return False
    if "expense" in term.words and fact.concept == "revenue":
        return False
    column = words_of(fact.column) - _OPTIONAL
    concept = concepts().get(term.name or "") if term.qualifiers else None
    if concept and column & term.words and column - term.words:
        return column in (words_of(name) - _OPTIONAL for name in concept.names)
    if _NOT_THE_FIGURE.search(fact.column) and not (column and column <= term.words):
        return fact.unit == PERCENT and "percent" in term.words
    if fact.segment and fact.tag and not fact.statement:
        is_its_own_name = words_of(fact.label) == term.words and fact.concept == "revenue"
        return bool(words_of(fact.segment) & term.words) or (is_its_own_name and not term.name)
    return fact.statement != "equity" or not column or bool(column & term.words)


def _rank(fact: ReportFact) -> tuple[bool, bool, bool]:
    return fact.statement in (None, "equity"), bool(fact.sentence) and not fact.tag, not fact.tag


def _best(ranked: Iterable[tuple[tuple[object, ...], _Filed]]) -> list[_Filed]:
    candidates = list(ranked)
    least = min((rank for rank, _ in candidates), default=None)
    return [own for rank, own in candidates if rank == least]


def _path(fact: ReportFact, otherwise: str) -> str:
    if fact.statement:
        return "statement"
    return "sentence" if fact.sentence and not fact.tag else otherwise


def _majority(chosen: list[_Filed], may_vote: bool = True) -> list[_Filed]:
    """Of the latest filing's figures: all if they agree, else those that most say, else none."""
    chosen = [own for own in chosen if own[1] == chosen[0][1]]
    sizes = [abs(fact.value) for fact, _ in chosen]
    if all(math.isclose(size, sizes[0], rel_tol=0.02) for size in sizes):
        return sorted(chosen, key=lambda own: own[0].scale)
    (value, most), (_, next_most) = Counter(sizes).most_common(2)
    return [own for own in chosen if abs(own[0].value) == value and most > next_most and may_vote]
