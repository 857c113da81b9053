"""A PDF's page as an image, with the place on it of each figure that was read there."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from finreason.core.errors import InputError
from finreason.core.report_facts import ReportFact
from finreason.documents.readers.pdf import PDFIUM_LOCK
from finreason.documents.reading import read_content

_PIXELS = 1_800  # of the longer side
_GRID = 100_000  # PDFium converts positions to whole numbers
_CONTEXT = 80  # characters, on each side of a figure in a sentence
_DIGITS = re.compile(r"\d(?:.*\d)?")
_DASH = r"(?<![\w-])[-\u2010-\u2015\u2212]+(?![\w-])"
_BREAK = r"(?:\r\n)?"
_WORD = re.compile(r"[^\W\d_]{2,}")


class PageBox(NamedTuple):
    """In shares of the image's width and height, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    def lines_from(self, other: "PageBox") -> float:
        height = max(other.bottom - other.top, 1e-6)
        return abs(self.top + self.bottom - other.top - other.bottom) / 2 / height

    def is_beyond(self, other: "PageBox", side: int) -> bool:
        """To its right for 1, and to its left for -1."""
        return self.left >= other.right if side > 0 else self.right <= other.left


class PageImage(NamedTuple):
    png: bytes
    size: tuple[int, int]
    pages: int  # of the document
    boxes: dict[int, PageBox]  # by the fact's index; one that is not found has none


class _Match(NamedTuple):
    box: PageBox
    start: int
    end: int


def draw_page(path: Path, number: int, facts: Mapping[int, ReportFact]) -> PageImage:
    """`number` counts from 1. A page that is printed sideways is turned upright."""
    data = read_content(path)
    try:
        with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
            if not 1 <= number <= (pages := len(document)):
                raise InputError(f"{path.name} has pages 1 to {pages:,}.")
            with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
                printed = _PageText(page, text)
                boxes = dict(printed.places_of(facts))
                scale = _PIXELS / max(page.get_size())
                with closing(page.render(scale, 90 * printed.turns)) as bitmap:
                    image = bitmap.to_pil().copy()
    except pdfium.PdfiumError as error:
        raise InputError(f"Page {number} of {path.name} cannot be drawn.") from error
    image.save(file := io.BytesIO(), "png", compress_level=1)
    return PageImage(file.getvalue(), image.size, pages, boxes)


class _PageText:
    def __init__(self, page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> None:
        codes = (pdfium_raw.FPDFText_GetUnicode(text.raw, at) for at in range(text.count_chars()))
        self._text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
        self._page, self._characters = page, text
        self.turns = max(range(4), key=self._digits_upright)
        self._words = [
            (own[0].lower(), self._box(*own.span())) for own in _WORD.finditer(self._text)
        ]
        self._found: dict[str, list[_Match]] = {}

    def places_of(self, facts: Mapping[int, ReportFact]) -> Iterator[tuple[int, PageBox]]:
        """A table's figure is known by the rest of its row, and a sentence's by its words."""
        rows: dict[tuple[int, int], dict[int, ReportFact]] = defaultdict(dict)
        for index, fact in sorted(facts.items(), key=lambda own: (own[1].passage, own[1].cell)):
            if not fact.sentence:
                rows[fact.passage, fact.row][index] = fact
            elif matches := self._matches(fact):
                yield index, max(matches, key=lambda own: self._shared_context(fact, own)).box
        taken: set[PageBox] = set()
        for _, row in sorted(rows.items()):
            # One cell may give two facts, as `basic and diluted` does.
            cells = {(own.cell, own.printed): index for index, own in row.items()}
            found = self._row({index: row[index] for index in cells.values()}, taken)
            taken.update(found.values())
            for index, own in row.items():
                if box := found.get(cells[own.cell, own.printed]):
                    yield index, box

    def _row(self, row: dict[int, ReportFact], taken: set[PageBox]) -> dict[int, PageBox]:
        order = list(row)
        lead = min(order, key=lambda own: len(self._matches(row[own])) or math.inf)
        label, at = set(_WORD.findall(row[lead].label.lower())), order.index(lead)

        def beside(start: PageBox) -> dict[int, PageBox]:
            found = {lead: start}
            for side, others in ((1, order[at + 1 :]), (-1, order[:at][::-1])):
                last = start
                for index in others:
                    boxes = (own.box for own in self._matches(row[index]))
                    level = (own for own in boxes if own.lines_from(start) < 0.5)
                    if ahead := [own for own in level if own.is_beyond(last, side)]:
                        last = found[index] = min(ahead, key=lambda own: side * own.left)
            return found

        def fit(found: dict[int, PageBox]) -> tuple[float, ...]:
            box, first = found[lead], min(found.values())
            return len(found), box not in taken, self._shared_label(label, first), -box.top

        return max((beside(own.box) for own in self._matches(row[lead])), key=fit, default={})

    def _matches(self, fact: ReportFact) -> list[_Match]:
        if fact.printed not in self._found:
            if digits := _DIGITS.search(fact.printed):
                core = re.sub(r"\D+", _between_digits, digits[0])
                # A footnote's raised digit may follow with no space.
                patterns = [rf"(?<!\d)(?<!\d[.,]){core}(?={end}(?![.,]?\d))" for end in ("", r"\d")]
                # On a turned page PDFium may put each character on a line of its own.
                patterns.append(_BREAK.join(map(re.escape, digits[0])))
            else:
                word = _WORD.search(fact.printed)
                patterns = [rf"\b{word[0]}\b" if word else _DASH]
            spans = ([own.span() for own in re.finditer(p, self._text)] for p in patterns)
            found = next(filter(None, spans), [])
            self._found[fact.printed] = [_Match(self._box(*own), *own) for own in found]
        return self._found[fact.printed]

    def _shared_label(self, label: set[str], box: PageBox) -> float:
        """A label may wrap, so the lines above and below count a little."""
        left = [(word, own.lines_from(box)) for word, own in self._words if own.left < box.left]
        level, near = ({word for word, lines in left if lines < most} for most in (0.5, 1.6))
        return len(label & level) + len(label & near) / 2 - min(len(level - label), 4) / 4

    def _shared_context(self, fact: ReportFact, match: _Match) -> int:
        def sides(text: str, start: int, end: int) -> list[str]:
            around = text[max(start - _CONTEXT, 0) : start][::-1], text[end : end + _CONTEXT]
            return ["".join(filter(str.isalnum, own)) for own in around]

        digits = _DIGITS.search(fact.printed)
        start, end = digits.span() if digits else (0, len(fact.printed))
        said = sides(fact.sentence, fact.cell + start, fact.cell + end)
        printed = sides(self._text, match.start, match.end)
        alike = (map(str.__eq__, *pair) for pair in zip(said, printed, strict=True))
        return sum(sum(takewhile(bool, own)) for own in alike)

    def _digits_upright(self, turns: int) -> int:
        """How many pairs of digits run from left to right, were the page turned so."""
        spans = [own.span() for own in re.finditer(rf"\d{_BREAK}\d", self._text)][:200]
        pairs = ([self._box(at, at + 1, turns) for at in (start, end - 1)] for start, end in spans)
        return sum(two.left - one.left > abs(two.top - one.top) for one, two in pairs)

    def _box(self, start: int, end: int, turns: int | None = None) -> PageBox:
        turns = self.turns if turns is None else turns
        image = pdfium.PdfPosConv(self._page, (0, 0, _GRID, _GRID, turns))
        boxes = [self._characters.get_charbox(at, loose=True) for at in (start, end - 1)]
        corners = (image.to_bitmap(*own) for box in boxes for own in (box[:2], box[2:]))
        across, down = zip(*corners, strict=True)
        return PageBox(*(own / _GRID for own in (min(across), min(down), max(across), max(down))))


def _between_digits(printed: re.Match[str]) -> str:
    """A separator, or what joins the ends of a range. The reader may have respelled either."""
    is_separator = len(printed[0]) == 1
    return r"[^\w\n]{1,2}" if is_separator else rf"[^\d\n]{{1,{len(printed[0]) + 2}}}"
