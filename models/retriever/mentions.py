"""What each number on a page is about, before any question is asked: its words, year and unit."""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

from finreason.core.model_spellings import SCALE_POWERS
from finreason.core.page import QUESTION_KEY, Fact, Page, Quantity
from finreason.models.retriever.words import placed_years, years

_SCALE = re.compile("|".join(SCALE_POWERS))
_LABEL_TRAITS = {
    "total": r"total",
    "net": r"\bnet\b",
    "opening": r"beginning|january 1\b|opening",
    "closing": r"\bend(?:ing)?\b|closing|december 31",
    "later": r"thereafter|after|more than|beyond",
    "change": r"change|increase|decrease|\bvs\b|growth",
    "ratio": r"percent|%|\brate\b|ratio|margin",
    "price": r"per share|price|average",
    "count": r"shares|number|units",
    "less": r"^less\b|\bother\b",
}
_BEFORE_TRAITS = {
    "after_to": r"\bto",
    "after_from": r"\b(?:from|compared (?:to|with)|versus)",
    "after_of": r"\bof",
    "after_by": r"\b(?:by|increased?|decreased?|declined?|up|down)(?: of)?",
    "after_verb": r"\b(?:was|were|is|are|totaled|totaling|had)",
    "after_and": r"(?:\band|,)",
    "after_or": r"\bor",
}
_AFTER_TRAITS = {
    "duration": r"[ -]?(?:years?|months?|days?)\b",
    "per_unit": r" ?(?:per|a share)\b",
    "footnote": r" ?\)",
}
_DASHES = (2013, 2014)  # FinQA's text has these code points in place of dashes
_LIST_GAP = re.compile(
    r"(?:[\s,$]|\b(?:[mb]illion|thousand|and|in|for|fiscal|year|compared|to|with|from|\d{4})\b)*",
    re.IGNORECASE,
)
_EARLIER = re.compile(r"\b(?:from|compared|versus)\b")
_LABEL_PATTERNS = [re.compile(pattern) for pattern in _LABEL_TRAITS.values()]
_BEFORE_PATTERNS = [
    re.compile(pattern + r" (?:approximately |about )?(?:\$ ?)?$")
    for pattern in _BEFORE_TRAITS.values()
]
_AFTER_PATTERNS = [re.compile(pattern) for pattern in _AFTER_TRAITS.values()]

TRAITS = (
    *("in_cell", "in_label", "in_question", "percent", "negative", "currency", "fractional"),
    *("magnitude", "digits", "scale", "first", "last", "place", "neighbours", "respectively"),
    *("first_row", "last_row", "row_place", "sums_rows", "sums_columns", "column_max"),
    *("column_min", "dash"),
    *(f"label_{name}" for name in _LABEL_TRAITS),
    *(f"header_{name}" for name in _LABEL_TRAITS),
    *_BEFORE_TRAITS,
    *_AFTER_TRAITS,
)


@dataclass(frozen=True, slots=True)
class Mention:
    """A number that could be an operand."""

    quantity: Quantity
    label: str  # its row's label; in prose, the words before it
    header: str  # its column's header; in prose, the words after it
    year: int  # 0 if unknown
    scale: int  # the power of ten of its unit: 6 for millions
    summed_from: int  # for a total, the first of the rows above that add up to it
    traits: tuple[float, ...]  # named by TRAITS
    readings: tuple[str, ...]  # as a program may write it: as printed, then without sign and %


def scale_of(text: str) -> int:
    match = _SCALE.search(text.lower())
    return SCALE_POWERS[match[0]] if match else 0


def find_mentions(page: Page, facts: tuple[Fact, ...]) -> list[Mention]:
    """The numbers of these facts, but for dates."""
    table = _TableSense(page, facts)
    mentions = []
    for fact in facts:
        amounts = [quantity for quantity in fact.quantities if not quantity.is_date]
        mentions += [_mention(fact, amounts, index, table) for index in range(len(amounts))]
    return mentions


class _TableSense:
    """The table's unit and year, and which cells are totals."""

    def __init__(self, page: Page, facts: tuple[Fact, ...]) -> None:
        self.page = page
        caption = page.before[-1] if page.before else ""
        top = " ".join(cell for row in page.table[:2] for cell in row)
        self.scale = scale_of(top) or scale_of(caption)
        corner = page.table[0][0] if page.has_header and page.table[0] else ""
        named = set(years(corner) or years(caption))
        self.year = named.pop() if len(named) == 1 else 0
        self.rows: dict[int | None, list[float]] = {}
        self.columns: dict[int | None, dict[int, float]] = {}
        for fact in facts:
            for cell in reversed([q for q in fact.quantities if q.is_cell and not q.is_date]):
                value = 0 if cell.number.value in _DASHES else cell.number.value
                self.rows.setdefault(cell.row, []).append(value)
                self.columns.setdefault(cell.column, {})[cell.row or 0] = value
        self._orders = {key: sorted(column) for key, column in self.columns.items()}
        self._sizes = {
            key: sorted(map(abs, column.values())) for key, column in self.columns.items()
        }

    def first_summed_row(self, cell: Quantity) -> int:
        """Where the run of rows that add up to this cell begins; its own row if none do."""
        row, order, total = cell.row or 0, self._orders[cell.column], 0.0
        place = bisect_left(order, row)
        for count, other in enumerate(reversed(order[max(0, place - 40) : place]), 1):
            total += self.columns[cell.column][other]
            if count > 1 and _close(total, cell.number.value):
                return other
        return row

    def traits(self, cell: Quantity, summed_from: int) -> tuple[float, ...]:
        row, value = cell.row or 0, cell.number.value
        order, sizes, beside = self._orders[cell.column], self._sizes[cell.column], self.rows[row]
        return (
            row == order[0],
            row == order[-1],
            row / len(self.page.table),
            summed_from < row,
            len(beside) > 2 and _close(sum(beside) - value, value),
            abs(value) >= sizes[-1],
            abs(value) <= sizes[0],
            value in _DASHES,
        )


def _close(total: float, value: float) -> bool:
    return value != 0 and math.isclose(total, value, rel_tol=2e-3)


def _mention(fact: Fact, amounts: list[Quantity], index: int, table: _TableSense) -> Mention:
    quantity = amounts[index]
    number, text = quantity.number, fact.text
    before = text[max(0, number.start - 40) : number.start].lower()
    after = text[number.end : number.end + 60].lower()
    own_scale = scale_of(after[:10])
    if quantity.row is not None:
        label = table.page.table[quantity.row][0].lower()
        header = table.page.header(quantity.column).lower() if quantity.column else ""
        dated = years(header) or years(label)
        year = dated[0] if dated else table.year
        scale = own_scale or scale_of(header) or scale_of(label) or table.scale
    else:
        label, header = _prose_context(text, amounts, index)
        year, scale = _prose_year(fact, amounts, index), own_scale
    summed_from = table.first_summed_row(quantity) if quantity.is_cell else -1
    traits = (
        *(quantity.is_cell, quantity.column == 0, fact.key == QUESTION_KEY),
        *(number.is_percent, number.literal[0] == "-", "$" in before[-3:], "." in number.literal),
        math.log10(min(float(number.bare), 1e15) + 0.01) / 4,
        min(len(number.bare.replace(".", "").strip("0")), 8) / 4,
        scale / 6,
        *(index == 0, index == len(amounts) - 1, min(index, 8) / 4, min(len(amounts), 8) / 4),
        "respectively" in text,
        *(table.traits(quantity, summed_from) if quantity.is_cell else (0,) * 8),
        *_label_traits(label or "total"),
        *_label_traits(header),
        *(bool(pattern.search(before)) for pattern in _BEFORE_PATTERNS),
        *(bool(pattern.match(after)) for pattern in _AFTER_PATTERNS),
    )
    readings = tuple(dict.fromkeys((number.literal, number.bare)))
    return Mention(quantity, label, header, year, scale, summed_from, traits, readings)


@lru_cache(maxsize=1000)
def _label_traits(label: str) -> tuple[bool, ...]:
    return tuple(bool(pattern.search(label)) for pattern in _LABEL_PATTERNS)


def _list_around(text: str, amounts: list[Quantity], index: int) -> range:
    """The numbers that are listed together with this one: "$5 million, $4 million and $3"."""

    def joins_next(at: int) -> bool:
        return bool(_LIST_GAP.fullmatch(text, amounts[at].number.end, amounts[at + 1].number.start))

    first = last = index
    while first and joins_next(first - 1):
        first -= 1
    while last + 1 < len(amounts) and joins_next(last):
        last += 1
    return range(first, last + 1)


def _prose_context(text: str, amounts: list[Quantity], index: int) -> tuple[str, str]:
    """The words before and after a number. The numbers of a list share the list's words."""
    listed = _list_around(text, amounts, index)
    start = amounts[listed[0] - 1].number.end if listed[0] else 0
    end = amounts[listed.stop].number.start if listed.stop < len(amounts) else len(text)
    before = text[start : amounts[listed[0]].number.start]
    after = text[amounts[listed[-1]].number.end : end]
    if listed[0]:  # up to the last comma, the words belong to the number before
        before = before.rpartition(" , ")[2] or before
    return " ".join(before.lower().split()[-16:]), " ".join(after.lower().split()[:10])


def _prose_year(fact: Fact, amounts: list[Quantity], index: int) -> int:
    text, dated, number = fact.text, placed_years(fact), amounts[index].number
    if not dated:
        return 0
    named = list(dict.fromkeys(year for year, _ in dated))
    next_start = amounts[index + 1].number.start if index + 1 < len(amounts) else len(text)
    following = [year for year, at in dated if number.end <= at < min(next_start, number.end + 60)]
    preceding = [year for year, at in dated if at < number.start]
    listed = _list_around(text, amounts, index)
    dated_inside = any(
        amounts[listed[0]].number.end <= at < amounts[listed[-1]].number.start for _, at in dated
    )
    if (
        len(named) > 1
        and not dated_inside
        and ("respectively" in text or len(listed) == len(named))
    ):
        # "were $5, $4 and $3 in 2014, 2013 and 2012, respectively"
        alike = [q for q in amounts if q.number.is_percent == number.is_percent]
        place = listed.index(index) if len(listed) > 1 else alike.index(amounts[index])
        return named[place % len(named)]
    if not (following or preceding) and _EARLIER.search(text, number.end, next_start):
        return named[0] + 1  # "were $670, down from $691 in 2005"
    return (following or preceding[-1:] or named)[0]
