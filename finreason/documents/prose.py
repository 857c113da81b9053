"""Cuts paragraphs into sentences, without the footnote marks that would read as numbers."""

import re
import textwrap

from finreason.core.model_spellings import spell_years
from finreason.core.numbers import DecimalMark
from finreason.core.periods import MONTH_NAMES
from finreason.core.report import Sentence
from finreason.core.units import SCALE_WORDS
from finreason.documents.blocks import Paragraph, Span
from finreason.documents.labels import clean
from finreason.documents.tables.figures import plain_text

LONGEST_SENTENCE = 1_500
_SENTENCES_BETWEEN_TAGS = 50

_ABBREVIATIONS = ("Inc", "Corp", "Co", "Ltd", "No", "Mr", "Ms", "Mrs", "Dr", "vs", "approx", "St")
_MONTHS = (*(name[:3].title() for name in MONTH_NAMES if name != "may"), "Sept")
_SENTENCE_END = re.compile(
    r" (?<=[.!?] )(?<!\.[A-Za-z]\. )(?=[A-Z(\"\u201c•])"
    + "".join(rf"(?<!\b{word}\. )" for word in _ABBREVIATIONS + _MONTHS)
)
_LEADING_MARK = re.compile(
    r"^(?:\(\w\d?\)|\[\^?\w\w?\]:?|[*†‡•]+|\d\d?(?:[.)]|\.\d\d?)?(?=\s[A-Z]))\s?"
)
_INNER_MARK = re.compile(
    rf"(?<=[\w.,%)])\s?(?:\(\d\d?\)(?!\s?(?:%|percent|{'|'.join(SCALE_WORDS)}))|\[\^?\d\d?\])"
)
_PAGE_NUMBER = re.compile(r"(?:page |[A-Z]-|- ?)?\d{1,4}(?: of \d+| ?-)?", re.IGNORECASE)
_DIGITS = re.compile(r"\d[\d.,]*\d")


def split_sentences(paragraph: Paragraph, mark: DecimalMark) -> list[Sentence]:
    text = clean(paragraph.text)
    if _PAGE_NUMBER.fullmatch(text):
        return []
    if mark == "comma":
        text = _DIGITS.sub(lambda digits: plain_text(Span(digits[0], 0, 0), mark), text)
    sentences = (_INNER_MARK.sub("", _LEADING_MARK.sub("", s)) for s in _SENTENCE_END.split(text))
    pieces = [piece for sentence in filter(None, sentences) for piece in _pieces(sentence)]
    return [
        Sentence(spell_years(piece), paragraph.place, paragraph.page, tags)
        for piece, tags in zip(pieces, _share_tags(paragraph, pieces), strict=True)
    ]


def _share_tags(paragraph: Paragraph, pieces: list[str]) -> list[tuple[int, ...]]:
    """The tags of each piece, found by their text and in their order."""
    shared: list[tuple[int, ...]] = [()] * len(pieces)
    first = offset = 0
    for tag, text in paragraph.tags:
        printed = re.compile(rf"(?<![\w.,]){re.escape(text)}(?![.,]?\d)")
        for index in range(first, min(len(pieces), first + _SENTENCES_BETWEEN_TAGS)):
            if found := printed.search(pieces[index], offset if index == first else 0):
                first, offset = index, found.start()
                shared[index] += (tag,)
                break
    return shared


def _pieces(sentence: str) -> list[str]:
    if len(sentence) <= LONGEST_SENTENCE:
        return [sentence]
    # Without the cap on a word's length, textwrap takes quadratic time over one endless word.
    capped = re.sub(rf"\S{{{LONGEST_SENTENCE}}}", r"\g<0> ", sentence)
    return textwrap.wrap(capped, LONGEST_SENTENCE, break_on_hyphens=False)
