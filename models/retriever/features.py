"""Describes a page's numbers and facts in the light of one question."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from finreason.core.example import Question
from finreason.core.page import QUESTION_KEY, Fact, Page, text_fact
from finreason.models.boosting import Floats
from finreason.models.retriever.mentions import TRAITS, Mention, find_mentions
from finreason.models.retriever.overlap import Columns, TermIndex, as_matrix, share, with_standing
from finreason.models.retriever.query import CUES, LEADS, Query
from finreason.models.retriever.words import Lexicon, Rarity, years

_CUE_NAMES = tuple(f"asks_{name}" for name in CUES)
_PLACE = np.dtype(
    [
        *((name, "i4") for name in ("fact", "row", "column", "summed_from", "year", "scale")),
        ("value", "f8"),
    ]
)


@dataclass(frozen=True)
class PageReading:
    """A page as one question sees it. The question is the last of the facts."""

    question: Question
    query: Query
    facts: tuple[Fact, ...]
    mentions: tuple[Mention, ...]
    places: NDArray[Any]  # a record for each mention; row and column are -1 outside cells
    holds: Floats  # (mentions, terms): the question's terms in each mention's label or header
    feature_names: tuple[str, ...]
    number_features: Floats
    fact_features: Floats

    def feature(self, name: str) -> Floats:
        return self.number_features[:, self.feature_names.index(name)]


class PageIndex:
    """All that can be worked out before a question is asked."""

    def __init__(self, page: Page, lexicon: Lexicon) -> None:
        self.page, self.lexicon = page, lexicon
        self.mentions = find_mentions(page, page.facts)
        self.traits = _traits(self.mentions)
        rarity = lexicon.in_facts
        self.fact_terms = TermIndex([fact.text for fact in page.facts], rarity)
        self.label_terms = TermIndex([mention.label for mention in self.mentions], rarity)
        self.header_terms = TermIndex([mention.header for mention in self.mentions], rarity)
        self.fact_years = [set(years(fact.text)) for fact in page.facts]
        self.is_row = np.array([fact.row is not None for fact in page.facts], bool)

    def read(self, question: Question) -> PageReading:
        query = Query(question.text, self.lexicon)
        asked = text_fact(QUESTION_KEY, question.text)
        facts = (*self.page.facts, asked)
        own = find_mentions(self.page, (asked,))
        mentions = (*self.mentions, *own)
        places = _places(mentions, facts)
        fact_columns = self._fact_columns(query)
        of_facts = _extended(as_matrix(fact_columns, len(facts) - 1), 1)
        holds, overlaps = self._mention_overlaps(query)
        of_values = _year_columns(places, query) | _value_columns(places, len(own))
        cues = np.tile(query.cues, (len(facts), 1))
        fact_features = np.hstack([of_facts, cues])
        number_features = (
            np.concatenate([self.traits, _traits(own)]),
            _extended(as_matrix(overlaps, len(self.mentions)), len(own)),
            as_matrix(of_values, len(mentions)),
            fact_features[places["fact"]],
        )
        return PageReading(
            question,
            query,
            facts,
            mentions,
            places,
            _extended(holds, len(own)),
            (*TRAITS, *overlaps, *of_values, *fact_columns, *_CUE_NAMES),
            np.hstack(number_features),
            fact_features,
        )

    def _fact_columns(self, query: Query) -> Columns:
        holds, overlap = self.fact_terms.overlap(query)
        cover, is_row, asked = overlap["specific"], self.is_row, set(query.years)
        in_table = holds[is_row].max(0, initial=0)
        named = np.array([len(asked & own) for own in self.fact_years]) / max(len(asked), 1)
        order = np.arange(len(cover)) - len(self.page.before)
        caption = cover[max(len(self.page.before) - 2, 0) : len(self.page.before)]
        everywhere = np.ones_like(cover)
        columns: dict[str, Any] = {
            "is_row": is_row,
            "is_first_row": is_row & (order == 0),
            "from_table": np.clip(order, -20, 30) / 10,
            "years_named": named,
            "other_years": np.array([min(len(own - asked), 4) / 2 for own in self.fact_years]),
            "previous": _shifted(cover, 1),
            "next": _shifted(cover, -1),
            "beyond_table": share(holds * (1 - in_table), query.specificity),
            "table_cover": everywhere * share(in_table, query.specificity),
            "table_years": everywhere * named[is_row].max(initial=0),
            "table_rows": everywhere * min(is_row.sum(), 30) / 10,
            "caption_cover": everywhere * caption.max(initial=0),
            "best_row": everywhere * cover[is_row].max(initial=0),
            "best_sentence": everywhere * cover[~is_row].max(initial=0),
        }
        return with_standing("fact", overlap) | {f"fact_{k}": v for k, v in columns.items()}

    def _mention_overlaps(self, query: Query) -> tuple[Floats, Columns]:
        in_label, label = self.label_terms.overlap(query)
        in_header, header = self.header_terms.overlap(query)
        holds = np.maximum(in_label, in_header)
        columns = with_standing("label", label) | with_standing("header", header)
        columns |= with_standing("both", {"specific": share(holds, query.specificity)})
        is_cell = self.traits[:, TRAITS.index("in_cell")]
        for name, measures in (("label", label), ("header", header)):
            for measure in ("telling", "precision"):
                best_cell = (measures[measure] * is_cell).max(initial=0)
                columns[f"{name}_{measure}_table_gap"] = measures[measure] - best_cell
        # Where in the question its words come, and after which linking word, tells its role.
        weights = holds * query.specificity / np.maximum(holds.mean(0) if len(holds) else 0, 0.05)
        weights /= weights.sum(1, keepdims=True) + 1e-6
        columns["asked_at"] = weights @ np.linspace(0.1, 1, len(query.terms), dtype=np.float32)
        leads = (weights @ query.leads).T
        return holds, columns | {f"asked_after_{n}": v for n, v in zip(LEADS, leads, strict=True)}


def fact_features(reading: PageReading, number_scores: Floats, by_people: bool = True) -> Floats:
    """Each fact's own features, and how likely its numbers are to be operands."""
    count, owners = len(reading.facts), reading.places["fact"]
    best, total = np.zeros(count, np.float32), np.zeros(count, np.float32)
    np.maximum.at(best, owners, expit(number_scores))
    np.add.at(total, owners, expit(number_scores))
    # Facts also inherit the features of their best number.
    features = np.zeros((count, reading.number_features.shape[1]), np.float32)
    worst_first = np.argsort(number_scores, kind="stable")
    features[owners[worst_first]] = reading.number_features[worst_first]
    inherited = features[:, : -reading.fact_features.shape[1]]  # the rest is the fact's own
    columns = with_standing("number", {"best": best, "total": total})
    columns["previous"], columns["next"] = _shifted(best, 1), _shifted(best, -1)
    columns["table"] = best[[fact.row is not None for fact in reading.facts]].max(initial=0)
    columns["by_people"] = np.full(count, by_people, np.float32)
    columns["numbers"] = np.bincount(owners, minlength=count).astype(np.float32)
    return np.hstack([reading.fact_features, as_matrix(columns, count), inherited])


def number_feature_count() -> int:
    nothing, page = Rarity.of([]), Page((), (), ())
    index = PageIndex(page, Lexicon(in_facts=nothing, in_questions=nothing))
    return len(index.read(Question("", page)).feature_names)


def _traits(mentions: list[Mention]) -> Floats:
    return np.array([m.traits for m in mentions], np.float32).reshape(-1, len(TRAITS))


def _shifted(value: Floats, by: int) -> Floats:
    """Each one's previous (1) or next (-1) neighbour's value."""
    return np.concatenate([[0], value, [0]], dtype=np.float32)[1 - by :][: len(value)]


def _extended(matrix: Floats, rows: int) -> Floats:
    """With rows of zeros for the question and its numbers."""
    return np.concatenate([matrix, np.zeros((rows, matrix.shape[1]), matrix.dtype)])


def _is_among(values: NDArray[Any], others: Any) -> NDArray[np.bool_]:
    """As `np.isin`, which is many times slower on arrays this small."""
    found: NDArray[np.bool_] = np.equal.outer(values, others).any(1)
    return found


def _places(mentions: tuple[Mention, ...], facts: tuple[Fact, ...]) -> NDArray[Any]:
    position = {fact.key: index for index, fact in enumerate(facts)}
    records = []
    for mention in mentions:
        quantity = mention.quantity
        cell = (quantity.row, quantity.column) if quantity.is_cell else (-1, -1)
        value = max(-1e30, min(quantity.number.value, 1e30))
        records.append(
            (
                position[quantity.fact],
                *cell,
                mention.summed_from,
                mention.year,
                mention.scale,
                value,
            )
        )
    return np.array(records, _PLACE)


def _year_columns(places: NDArray[Any], query: Query) -> Columns:
    year, asked = places["year"], query.years
    known, in_table = year > 0, places["row"] >= 0
    first, last = (min(asked), max(asked)) if asked else (-1, -1)
    table_years = year[known & in_table]
    is_asked = _is_among(year, asked)
    lead = np.array([query.year_leads.get(own, -1) for own in year.tolist()])
    columns: dict[str, Any] = {
        "year_known": known,
        "year_asked": is_asked,
        "year_unasked": known & ~is_asked & bool(asked),
        "year_first": year == first,
        "year_last": year == last,
        "year_named_first": year == (asked[0] if asked else -1),
        "year_after": year == last + 1,
        "year_between": (year > first) & (year < last),
        "year_before": year == first - 1,
        "year_offset": np.clip(year - last, -6, 6) / 3 * known * bool(asked),
        "year_newest": year == table_years.max(initial=-1),
        "year_oldest": year == table_years.min(initial=9999),
        "year_age": np.clip(table_years.max(initial=0) - year, -1, 6) / 3 * known,
        "years_in_table": min(len(set(table_years.tolist())), 6) / 3,
        "year_asked_in_table": (is_asked & in_table).any(),
    }
    return columns | {f"year_after_{name}": lead == index for index, name in enumerate(LEADS)}


def _value_columns(places: NDArray[Any], asked: int) -> Columns:
    size = np.abs(places["value"])
    _, which, counts = np.unique(size, return_inverse=True, return_counts=True)
    columns: dict[str, Any] = {
        "repeats": np.minimum(counts[which] - 1, 4) / 2,
        "value_in_question": _is_among(size, size[len(size) - asked :]),
        "value_in_table": np.isin(size, size[places["row"] >= 0]),
        "columns": min(places["column"].max(initial=0), 8) / 4,
    }
    return columns
