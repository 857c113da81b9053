"""PDFs with a text layer. PDFium gives the words and their boxes; lines and cells follow."""

import logging
import math
import re
import threading
from contextlib import closing
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from finreason.core.context import when_slow
from finreason.core.errors import InputError
from finreason.documents.blocks import Extracted, RawFile, Row, Span
from finreason.documents.labels import MARK, clean
from finreason.documents.readers.footers import without_running_heads
from finreason.documents.readers.layout import arrange
from finreason.documents.readers.page_columns import (
    Lines,
    PlacedWord,
    facing_pages,
    in_reading_order,
    lines_of,
)
from finreason.documents.tables.figures import is_value

MAX_PAGES = 5_000
PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe, even for two documents

logger = logging.getLogger(__name__)

# As shares of the height of the text.
_CELL_GAP = 0.8
_FIGURE_GAP = 0.35
_PARAGRAPH_GAP = 1.6
_TOUCHING = 0.1
_SUPERSCRIPT = 0.85
_STAMP = 3.5

_SPREAD = 1.25  # times as wide as high
_SLANT = 0.24  # of a right angle; italics lean less

_PAGE_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d+|[-\u2013] ?\d+ ?[-\u2013]|[FS] ?- ?\d+")
_STRAY_LETTERS = frozenset("bcdefghijklmnpqrstuvwy")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_RAISED_ORDINAL = re.compile(r" (?<=\d )(st|nd|rd|th)\b")
_UNNAMED = re.compile("\ufffe(?=[a-z])|(?<=[a-z])\ufffe")
_LIGATURES = (
    ("\ufb03", re.compile(r"(?:(?<=\b[OoEeAa])|(?<=su|di|ra)).(?:c|liat)")),
    ("\ufb02", re.compile(r".(?:ow|at|eet|o[ao][tr]|ex|ight|uct|uen|ag)|(?<=re).ect")),
    ("\ufb00", re.compile(r".(?:e[cr]|or[dt]|set|ai|ing|s?(?![a-z]))")),
)
_WORD = re.compile(r"(?:(?!\.\.)[^\s\x02\ufffe])+")


def read(file: RawFile) -> Extracted:
    try:
        with PDFIUM_LOCK, closing(pdfium.PdfDocument(file.data)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"It is over the limit of {MAX_PAGES:,} pages. Split it.")
            indices = when_slow("Reading the pages", range(len(document)))
            pages = [_read_page(document, index) for index in indices]
            textless = sum(not rows and _has_images(document, i) for i, rows in enumerate(pages))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_raw.FPDF_ERR_PASSWORD, pdfium_raw.FPDF_ERR_SECURITY):
            raise InputError("It is encrypted. Save a copy without the password.") from error
        raise InputError("It is damaged, or not a PDF.") from error
    if not any(pages):
        raise InputError("It has no text layer, as with a scanned PDF. Run OCR on it first.")
    if textless:
        logger.warning("%d of %d pages have no text layer and were not read.", textless, len(pages))
    columns = [column for page in pages for column in page]
    return Extracted([list(arrange(list(without_running_heads(columns))))])


def _read_page(document: pdfium.PdfDocument, index: int) -> list[list[Row]]:
    """The rows of each column.

    A landscape table is often printed sideways on an upright page, so each way is read apart.
    """
    with closing(document[index]) as page, closing(page.get_textpage()) as text:
        by_direction = _words(text)
        left, bottom, right, top = page.get_cropbox()
    # A wide sheet may hold two facing pages.
    fold = (left + right) / 2 if right - left > _SPREAD * (top - bottom) else None
    ways = (_without_page_numbers(lines_of(_without_stamps(words))) for words in by_direction)
    pages = (own for lines in ways for own in facing_pages(lines, fold))
    return [_rows(column, index) for lines in pages for column in in_reading_order(lines)]


def _without_page_numbers(lines: Lines) -> Lines:
    """Two facing pages on one sheet have two numbers, far apart."""
    width = max(line[-1].right for line in lines) - min(line[0].left for line in lines)

    def is_page_number(line: list[PlacedWord]) -> bool:
        if len(line) == 2 and line[0].text.isdecimal() and len(line[0].text) < 4:
            is_next = line[1].text == str(int(line[0].text) + 1)
            return is_next and line[1].left - line[0].right > 0.45 * width
        return bool(_PAGE_NUMBER.fullmatch(_text(line)))

    ends = (0, len(lines) - 1)
    return [line for at, line in enumerate(lines) if not (at in ends and is_page_number(line))]


def _has_images(document: pdfium.PdfDocument, index: int) -> bool:
    with closing(document[index]) as page:
        return any(page.get_objects([pdfium_raw.FPDF_PAGEOBJ_IMAGE]))


def _without_stamps(words: list[PlacedWord]) -> list[PlacedWord]:
    usual = median(word.height for word in words)
    return [word for word in words if word.height < _STAMP * usual or not word.text.isalpha()]


def _rows(lines: Lines, index: int) -> list[Row]:
    place, rows = f"page {index + 1}", list[Row]()
    for number, line in enumerate(lines):
        if (
            not number
            or lines[number - 1][0].middle - line[0].middle > _PARAGRAPH_GAP * line[0].height
        ):
            rows.append(Row((), place, index + 1))
        rows.append(Row(_cells(line), place, index + 1))
    return rows


def _words(page: pdfium.PdfTextPage) -> list[list[PlacedWord]]:
    """The words of each direction. Those at a slant are a watermark, and are left out."""
    count, raw, rectangle = page.count_chars(), page.raw, pdfium_raw.FS_RECTF()
    text = page.get_text_range()
    if len(text) != count:  # then its offsets are not those of the characters
        codes = (pdfium_raw.FPDFText_GetUnicode(raw, index) for index in range(count))
        text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
    if "\ufffe" in text:
        text = _UNNAMED.sub(lambda gap: _ligature(gap, raw), text)

    def box(index: int, turns: int) -> PlacedWord:
        pdfium_raw.FPDFText_GetLooseCharBox(raw, index, rectangle)
        left, bottom, right, top = rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
        for _ in range(turns):
            left, bottom, right, top = -top, left, -bottom, right
        return PlacedWord("", left, right, (bottom + top) / 2, top - bottom)

    by_turns: dict[int, list[PlacedWord]] = {}
    measure = pdfium_raw.FPDFText_GetLooseCharBox
    upright: tuple[float, float] | None = None  # the bottom and top of the last upright word
    for order, match in enumerate(_WORD.finditer(text)):
        start, end = match.span()
        # Most words are letters on the line of the word before, and need no closer look.
        if text[end - 1].isalpha() and measure(raw, start, rectangle):
            left, bottom, top = rectangle.left, rectangle.bottom, rectangle.top
            if (
                (bottom, top) == upright
                and measure(raw, end - 1, rectangle)
                and rectangle.top == top
            ):
                middle, height = (bottom + top) / 2, top - bottom
                word = PlacedWord(match[0], left, rectangle.right, middle, height, order)
                by_turns[0].append(word)
                continue
        angle = pdfium_raw.FPDFText_GetCharAngle(raw, start) / (math.pi / 2)
        is_leader = match[0] == "." and not text[max(start - 3, 0) : start].strip()[-1:].isdigit()
        if is_leader or abs(angle - round(angle)) > _SLANT:
            continue
        turns = round(angle) % 4
        first, last = box(start, turns), box(end - 1, turns)
        while end - 1 > start and _is_raised(last, first) and not _ORDINAL.fullmatch(match[0]):
            end -= 1
            last = box(end - 1, turns)
        word = PlacedWord(
            text[start:end], first.left, max(first.right, last.right), *first[3:5], order
        )
        by_turns.setdefault(turns, []).append(word)
        upright = None if turns else (rectangle.bottom, rectangle.top)
    return [_whole_words(by_turns[turns]) for turns in sorted(by_turns)]


def _ligature(gap: re.Match[str], page: object) -> str:
    """Some fonts do not say which letters a ligature stands for. The letters around it do."""
    if pdfium_raw.FPDFText_IsHyphen(page, gap.start()):
        return gap[0]
    return next(
        (own for own, around in _LIGATURES if around.match(gap.string, gap.start())), "\ufb01"
    )


def _whole_words(words: list[PlacedWord]) -> list[PlacedWord]:
    """PDFium may take a letter that is drawn alone for a word. Those that touch are one."""
    if _STRAY_LETTERS.isdisjoint([word.text for word in words]):
        return words
    whole, joined = words[:1], 0
    for word in words[1:]:
        last = whole[-1]
        is_level = abs(word.middle - last.middle) < _TOUCHING * word.height
        if is_level and word.left > last.left and word.left - last.right < _TOUCHING * word.height:
            whole[-1] = last._replace(text=last.text + word.text, right=word.right)
            joined += 1
        else:
            whole.append(word._replace(order=word.order - joined) if joined else word)
    return whole


def _is_raised(word: PlacedWord, beside: PlacedWord) -> bool:
    return word.height < _SUPERSCRIPT * beside.height and word.middle > beside.middle


def _cells(line: list[PlacedWord]) -> tuple[Span, ...]:
    tallest = max(line, key=lambda word: word.height)
    cells: list[list[PlacedWord]] = []
    for word in line:
        if word.height < tallest.height and _is_raised(word, tallest) and MARK.fullmatch(word.text):
            continue
        gap = (word.left - cells[-1][-1].right) / max(word.height, 1) if cells else math.inf
        # The `$` of the next column may stand right against a figure.
        is_close = gap < _FIGURE_GAP and not (word.text == "$" and is_value(cells[-1][-1].text))
        if is_close or (gap < _CELL_GAP and not is_value(_text(cells[-1][-9:]))):
            cells[-1].append(word)
        else:
            cells.append([word])
    spans = (Span(clean(_text(words)), words[0].left, words[-1].right) for words in cells)
    return tuple(span for span in spans if span.text)


def _text(words: list[PlacedWord]) -> str:
    text = " ".join([word.text for word in words])
    return _RAISED_ORDINAL.sub(r"\1", text)
