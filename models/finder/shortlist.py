"""The few dozen lines that a name may mean, and what can be said of each by itself."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from finreason.core.basis import DEFAULT_BASIS, read_basis
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES, ReportFact
from finreason.models.finder.equivalents import concept_term
from finreason.models.finder.lines import Field, FigureLine
from finreason.models.finder.matching import ANYWHERE, SAME, Match, Vocabulary, opposites_of
from finreason.models.finder.sentences import nearness, role_of
from finreason.models.finder.terms import Terms, terms_of
from finreason.models.finder.vectors import Floats, unit_rows
from finreason.models.finder.wanted import Wanted, WantedPeriod, is_of_type

SIZE, LONGEST_NAME = 40, 40
ANOTHER_YEAR, UNDATED, SAME_YEAR, IN_PERIOD = range(4)

_LOOKED_AT, _LEAST_ROUGH = 240, 0.2
_PERIOD_BONUS = (0.0, 0.2, 0.15, 0.3)
_QUARTERS = {"Q1": 1, "Q2": 2, "6M": 2, "Q3": 3, "9M": 3}
_COMPARED = {
    field: (f"unasked_{field.name}", f"asked_share_{field.name}")
    for field in (*list(Field)[: Field.CONCEPT], Field.TAG, Field.CLAUSE, Field.TITLE)
}
SAY_NOTHING = frozenset(
    terms_of(
        "total net amount balance year ended consolidated million thousand billion following table "
        "january february march april may june july august september october november december"
    )
)
# Words that make another figure of the same name, if the question did not ask for them.
_QUALIFIERS = {
    "change": "change increase decrease increased decreased growth variance movement up down",
    "opening": "opening beginning start",
    "closing": "closing end ending",
    "other": "other",
    "average": "average",
    "term": "current noncurrent short long",
    "deferred": "deferred accumulated accrued prepaid unrecognized expected future",
    "flow": "proceeds payment paid purchase repayment addition acquired acquisition",
    "gross": "gross cost",
    "tax": "tax",
    "excluding": "excluding less before adjustment attributable",
    "fair value": "fair unrealized level amortized notional",
    "limit": "maximum minimum required authorized capacity target threshold limit",
    "effect": "effect impact hypothetical sensitivity would assumption assumed",
    "aside": "elimination corporate unallocated intersegment discontinued related parent",
}
_QUALIFIER_TERMS = {kind: frozenset(terms_of(words)) for kind, words in _QUALIFIERS.items()}


class ShortlistedLine(NamedTuple):
    line: FigureLine
    fact: ReportFact  # the line's figure in the period that is wanted, or else its latest
    unasked: tuple[str, ...]  # terms of its label, segment and column


@dataclass(frozen=True)
class Shortlist:
    wanted: Wanted
    terms: Terms
    rarities: Floats  # of each term in these filings
    is_proper: NDArray[np.bool_]  # a place's or a product's name, for which a similar one won't do
    candidates: list[ShortlistedLine]
    said: Floats  # by term, candidate and field
    traits: Mapping[str, Floats]  # for each candidate

    def only(self, kept: NDArray[np.bool_]) -> "Shortlist":
        return replace(
            self,
            candidates=[own for own, keep in zip(self.candidates, kept, strict=True) if keep],
            said=self.said[:, kept],
            traits={name: own[kept] for name, own in self.traits.items()},
        )


def name_terms(wanted: Wanted) -> Terms:
    return terms_of(f"{wanted.segment} {wanted.name}")[:LONGEST_NAME]


def shortlist_for(wanted: Wanted, vocabulary: Vocabulary) -> Shortlist | None:
    """None if no line has anything to do with the name."""
    terms, lines = name_terms(wanted), vocabulary.lines
    if not (terms and lines.all):
        return None
    match = Match(terms, vocabulary)
    rough = match.rough_scores(match.rarities * vocabulary.vectors.weights(terms) + 0.05)
    ranked = []
    for number in np.argsort(-rough, kind="stable")[: _LOOKED_AT * len(lines.files)].tolist():
        fact, fit = _dated(lines.all[number], wanted.period)
        if rough[number] > _LEAST_ROUGH and is_of_type(fact, wanted.type):
            ranked.append((rough[number] + _PERIOD_BONUS[fit], number, fact, fit))
    ranked = _once_each(sorted(ranked, key=lambda own: -own[0]), vocabulary)[:SIZE]
    if not ranked:
        return None
    said, reworded = match.table([number for _, number, *_ in ranked])
    basis = read_basis(wanted.name) | dict(wanted.basis)
    asked_with = cache(lambda others: match.likeness | dict.fromkeys(others, 1.0))
    candidates, rows = [], []
    for place, (score, number, fact, fit) in enumerate(ranked):
        line = lines.all[number]
        asked = asked_with(frozenset(reworded[place]))
        own_terms = dict.fromkeys(term for text in line.texts[: Field.SECTION] for term in text)
        unasked = [own for own in own_terms if asked.get(own, 0) < 0.6 and own.isalpha()]
        candidates.append(
            ShortlistedLine(line, fact, tuple(t for t in unasked if t not in SAY_NOTHING))
        )
        rows.append(
            {"rough": score, "period": fit, "position": number / len(lines.all)}
            | {"names_concept": concept_term(fact.concept or "") in reworded[place]}
            | _wording(line, match, asked, said[:, place, ANYWHERE])
            | _basis(fact, basis)
            | _figure(line, fact, vocabulary)
            | nearness(fact, asked, vocabulary.weights)
            | role_of(fact)
        )
    columns = np.array([list(row.values()) for row in rows], np.float32).T
    traits = dict(zip(rows[0], columns, strict=True)) | _cosines(terms, candidates, vocabulary)
    return Shortlist(
        wanted, terms, match.rarities, _are_proper(terms, wanted), candidates, said, traits
    )


def _are_proper(terms: Terms, wanted: Wanted) -> NDArray[np.bool_]:
    """A capital says nothing at the start, or where every word has one."""
    words = f"{wanted.name} {wanted.segment}".split()[1:]
    capitalised = [own for own in words if own[0].isupper() and own[1:2].islower()]
    is_title = len(capitalised) == len(words) > 2
    proper = () if is_title else terms_of(" ".join(capitalised))
    return np.array([term in proper for term in terms])


def _once_each(
    ranked: list[tuple[float, int, ReportFact, int]], vocabulary: Vocabulary
) -> list[tuple[float, int, ReportFact, int]]:
    """Of a line that several filings print, the first filing's stands for the others'."""
    first: dict[object, str] = {}
    kept = []
    for entry in ranked:
        line = vocabulary.lines.all[entry[1]]
        key = line.texts[: Field.KIND], entry[2].statement, entry[2].unit
        if first.setdefault(key, line.file) == line.file:
            kept.append(entry)
    return kept


def _dated(line: FigureLine, period: WantedPeriod | None) -> tuple[ReportFact, int]:
    if period:
        for fact in line.facts:
            if period.holds(fact) or fact.due_year == period.year:
                return fact, IN_PERIOD
    latest = max(line.facts, key=_recency) if len(line.facts) > 1 else line.facts[0]
    if not (period and latest.fiscal_year):
        return latest, IN_PERIOD if latest.fiscal_year else UNDATED
    in_year = [fact for fact in line.facts if fact.fiscal_year == period.year]
    return (in_year[0], SAME_YEAR) if in_year else (latest, ANOTHER_YEAR)


def _recency(fact: ReportFact) -> tuple[int, int]:
    return fact.fiscal_year or 0, _QUARTERS.get(fact.fiscal_period or "", 4)


def _wording(
    line: FigureLine, match: Match, asked: dict[str, float], said: Floats
) -> dict[str, float]:
    """What the line says that the name does not."""
    weights, texts, row = match.vocabulary.weights, line.texts, {}
    for field, (weight_name, share_name) in _COMPARED.items():
        whole = left = 0.0
        for term in texts[field]:
            if term not in SAY_NOTHING:
                whole += (weight := weights[term])
                left += weight * (1 - asked.get(term, 0))
        row[weight_name] = left
        row[share_name] = 1 - left / whole if whole else -1
    own = tuple(term for text in texts[: Field.CONCEPT] for term in text)
    unasked = {term for term in own + texts[Field.KIND] if asked.get(term, 0) < SAME}
    for kind, words in _QUALIFIER_TERMS.items():
        row[f"unasked_{kind}"] = not unasked.isdisjoint(words)
    unsaid = [term for term, likeness in zip(match.terms, said, strict=True) if likeness < SAME]
    row["contradicts"] = sum(not unasked.isdisjoint(opposites_of(term)) for term in unsaid)
    row["has_opposite"] = sum(not unasked.isdisjoint(opposites_of(term)) for term in match.terms)
    pairs = set(pairwise(match.terms))
    row["pairs_own"] = len(pairs.intersection(pairwise(own)))
    row["pairs"] = len(
        pairs.intersection(pairwise(own + texts[Field.TITLE] + texts[Field.SENTENCE]))
    )
    row["label_begins_asked"] = asked.get(texts[0][0], 0) if texts[0] else -1
    row["label_ends_asked"] = asked.get(texts[0][-1], 0) if texts[0] else -1
    row["is_total"], row["is_net"] = "total" in own, "net" in own
    return row


def _cosines(
    terms: Terms, candidates: list[ShortlistedLine], vocabulary: Vocabulary
) -> dict[str, Floats]:
    """How alike the name and each line are as phrases."""
    each = {
        field: np.array([vocabulary.phrase(own.line.texts[field]) for own in candidates])
        for field in _COMPARED
    }
    phrases = {field.name: each[field] for field in (Field.LABEL, Field.TAG, Field.TITLE)}
    phrases["own"] = np.sum([each[field] for field in each if field < Field.CONCEPT], axis=0)
    phrases["all"] = phrases["own"] + each[Field.CLAUSE] + each[Field.TITLE]
    name = vocabulary.vectors.of_phrases([terms])[0]
    return {f"cosine_{key}": unit_rows(own) @ name for key, own in phrases.items()}


def _basis(fact: ReportFact, asked: Mapping[str, str]) -> dict[str, float]:
    printed = fact.full_basis._asdict()
    unusual = {name for name, own in printed.items() if own != getattr(DEFAULT_BASIS, name)}
    agrees = sum(printed.get(name) == value for name, value in asked.items())
    return {
        "basis_agrees": agrees,
        "basis_differs": len(asked) - agrees,
        "basis_unasked": len(unusual - asked.keys()),
    }


def _figure(line: FigureLine, fact: ReportFact, vocabulary: Vocabulary) -> dict[str, float]:
    lines = vocabulary.lines
    return {
        "in_sentence": bool(fact.sentence),
        "sentence_length": len(line.texts[Field.SENTENCE]),
        "table_length": len(line.texts[Field.OTHER_ROWS]),
        "in_statement": bool(fact.statement),
        "in_cash_flows": fact.statement == "cash flow",
        "in_equity_statement": fact.statement == "equity",
        "has_concept": bool(fact.concept),
        "has_segment": bool(fact.segment),
        "falls_due": bool(fact.due_year),
        "is_balance": fact.months == 0,
        "is_percent": fact.unit == PERCENT,
        "is_per_share": PER_SHARE in fact.unit,
        "is_count": fact.unit in ("", SHARES),
        "is_negative": fact.value < 0,
        "size": math.log10(abs(fact.value) + 1e-4),
        "digits": len(re.sub(r"\D", "", fact.printed).strip("0")),
        "periods": len(line.facts),
        "years_ago": lines.latest_year - fact.fiscal_year if fact.fiscal_year else 0,
        "printings": math.log(lines.printings[abs(fact.value)]),
        "is_zero": not fact.value,
        "is_dated": bool(fact.fiscal_year),
        "is_movement": fact.roll_forward == "movement",
        "is_closing": fact.roll_forward == "closing",
        "has_column": bool(line.texts[Field.COLUMN]),
        "in_total_column": "total" in line.texts[Field.COLUMN],
    }
