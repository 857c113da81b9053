"""What each number on a page is about, before any question is asked: its words, year and unit."""

import math
import re
from dataclasses import dataclass

from finreason.core.page import QUESTION_KEY, Fact, Page, Quantity
from finreason.models.retriever.words import years

_SCALES = {"thousand": 3, "000s": 3, "million": 6, "billion": 9, "trillion": 12}
_SCALE = re.compile("|".join(_SCALES))
_LABEL_TRAITS = {
    "total": r"total|^$",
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
    traits: tuple[float, ...]  # named by TRAITS

    @property
    def readings(self) -> tuple[str, ...]:
        """How a program may write it: as printed, then without its sign and percent mark."""
        number = self.quantity.number
        return tuple(dict.fromkeys((number.literal, number.bare)))


def scale_of(text: str) -> int:
    match = _SCALE.search(text.lower())
    return _SCALES[match[0]] if match else 0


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
        self.scale = scale_of(" ".join(page.table[0]) if page.table else "") or scale_of(caption)
        corner = page.table[0][0] if page.has_header and page.table[0] else ""
        named = {year for year, _ in years(corner) or years(caption)}
        self.year = named.pop() if len(named) == 1 else 0
        self.rows: dict[int | None, list[float]] = {}
        self.columns: dict[int | None, dict[int, float]] = {}
        for fact in facts:
            for cell in reversed([q for q in fact.quantities if q.is_cell and not q.is_date]):
                self.rows.setdefault(cell.row, []).append(cell.number.value)
                self.columns.setdefault(cell.column, {})[cell.row or 0] = cell.number.value

    def traits(self, cell: Quantity) -> tuple[float, ...]:
        row, value, column = cell.row or 0, cell.number.value, self.columns[cell.column]
        above = [column[other] for other in sorted(column, reverse=True) if other < row][:40]
        sums_rows = any(_close(sum(above[:n]), value) for n in range(2, len(above) + 1))
        beside = self.rows[row]
        return (
            row == min(column),
            row == max(column),
            row / len(self.page.table),
            sums_rows,
            len(beside) > 2 and _close(sum(beside) - value, value),
            abs(value) >= max(map(abs, column.values())),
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
        year = dated[0][0] if dated else table.year
        scale = own_scale or scale_of(header) or scale_of(label) or table.scale
    else:
        label, header = _prose_context(text, amounts, index)
        year, scale = _prose_year(text, amounts, index), own_scale
    traits = (
        *(quantity.is_cell, quantity.column == 0, fact.key == QUESTION_KEY),
        *(number.is_percent, number.literal[0] == "-", "$" in before[-3:], "." in number.literal),
        math.log10(min(float(number.bare), 1e15) + 0.01) / 4,
        min(len(number.bare.replace(".", "").strip("0")), 8) / 4,
        scale / 6,
        *(index == 0, index == len(amounts) - 1, min(index, 8) / 4, min(len(amounts), 8) / 4),
        "respectively" in text,
        *(table.traits(quantity) if quantity.is_cell else (0,) * 6),
        *(bool(pattern.search(label)) for pattern in _LABEL_PATTERNS),
        *(bool(header and pattern.search(header)) for pattern in _LABEL_PATTERNS),
        *(bool(pattern.search(before)) for pattern in _BEFORE_PATTERNS),
        *(bool(pattern.match(after)) for pattern in _AFTER_PATTERNS),
    )
    return Mention(quantity, label, header, year, scale, traits)


def _prose_context(text: str, amounts: list[Quantity], index: int) -> tuple[str, str]:
    """The words before and after a number. The numbers of a list share the list's words."""
    first = last = index
    while first and amounts[first].number.start - amounts[first - 1].number.end < 28:
        first -= 1
    while (
        last + 1 < len(amounts) and amounts[last + 1].number.start - amounts[last].number.end < 20
    ):
        last += 1
    start = amounts[first - 1].number.end if first else 0
    end = amounts[last + 1].number.start if last + 1 < len(amounts) else len(text)
    before = text[start : amounts[first].number.start]
    after = text[amounts[last].number.end : end]
    return " ".join(before.lower().split()[-16:]), " ".join(after.lower().split()[:9])


def _prose_year(text: str, amounts: list[Quantity], index: int) -> int:
    dated, number = years(text), amounts[index].number
    if not dated:
        return 0
    named = list(dict.fromkeys(year for year, _ in dated))
    alike = [q for q in amounts if q.number.is_percent == number.is_percent]
    if "respectively" in text and len(named) > 1:
        # "were $5, $4 and $3 in 2014, 2013 and 2012, respectively"
        listed = alike if len(alike) % len(named) == 0 else _run_around(alike, amounts[index])
        return named[listed.index(amounts[index]) % len(named)]
    next_start = amounts[index + 1].number.start if index + 1 < len(amounts) else len(text)
    following = [year for year, at in dated if number.end <= at < min(next_start, number.end + 60)]
    preceding = [year for year, at in dated if at < number.start]
    return (following or preceding[-1:] or named)[0]


def _run_around(amounts: list[Quantity], member: Quantity) -> list[Quantity]:
    """The numbers listed together with `member`, up to and including it."""
    end = start = amounts.index(member)
    while start and amounts[start].number.start - amounts[start - 1].number.end < 20:
        start -= 1
    return amounts[start : end + 1]
