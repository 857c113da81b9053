"""The words of a report: stray characters, footnote marks and notes about units."""

import re
import unicodedata
from functools import lru_cache

from finreason.core.units import (
    CURRENCY,
    CURRENCY_SYMBOLS,
    NO_UNIT,
    SCALE,
    SCALE_FACTORS,
    SCALES,
    Unit,
)

# Superscript digits go before NFKC, which would turn `120¹` into `1201`.
_UNSEEN = re.compile(r"[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u207d\u207e¹²³\u2070\u2074-\u2079]")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_DOT_LEADER = re.compile(r"(?:\s?\.){3,}(?!\d)")
_MARK = r"\((?:\d\d?|[a-h])(?:,\s?(?:\d\d?|[a-h]))*\)|\[\^?\w\w?\]|[*†‡§]+"
MARK = re.compile(rf"(?:{_MARK})(?:,?\s?(?:{_MARK}))*|\d\d?(?:,\s?\d\d?)*|[a-h]")
_LAST_MARK = re.compile(
    rf"(?<=[^\s{CURRENCY_SYMBOLS}(-])(?<!401)\s?(?:{_MARK}|(?<=[a-z]{{4}})\d),?(?=:?$)"
)
_NOTE_REFERENCE = re.compile(r"\s?\((?:see |refer to )?notes? \d[\w ,.]{0,12}\)", re.IGNORECASE)
_MOST_MARKS = 5
_STATEMENT = re.compile(
    r"(?:unaudited|condensed|consolidated|combined|interim|group|parent|company|standalone)*"
    r"(?:statements?(?:of|$)|balancesheet|(?:income|cashflows?)statement|profitandloss)"
)

_CURRENCY = re.compile(CURRENCY)
_CURRENCY_NAMES = {
    "dollar": "$",
    "euro": "€",
    "pound": "£",
    "sterling": "£",
    "renminbi": "RMB",
    "yen": "¥",
    "rupee": "₹",
    "rs": "₹",
}
_CURRENCY_NAME = re.compile(rf"\b({'|'.join(_CURRENCY_NAMES)})s?\b", re.IGNORECASE)
_LONE_CURRENCY = re.compile(
    rf"(?:^|[\s(])({CURRENCY})(?:\)|$|\s(?![\d.(-]))"
    rf"|(?i:\bin\s(?:[\w.]+\s){{0,3}}({'|'.join(_CURRENCY_NAMES)})s?\b)"
)
_SCALE_WORD = "|".join(filter(None, SCALE_FACTORS))
_SCALE_NOTE = re.compile(
    rf"""
      (?:\bin\s?|\(|:\s|^)(?P<worded>{_SCALE_WORD})s?\b
    | \b(?P<plural>{_SCALE_WORD})s(?=\)|,\sexcept|\sof\s(?:\S+\s)?(?:dollar|euro|pound|yen))
    | (?-i:{CURRENCY})\s?['\u2019]?(?P<short>{SCALE})s?\b
    | (?:₹|\bINR|\bRs\.?)\s?(?:in\s)?(?P<indian>cr|crore|lakh|lac)s?\b
    | (?<![\w,.])['\u2019]?(?P<zeros>000)['\u2019]?s?\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_may_state_unit = re.compile(
    rf"llion|usand|akh|rore|(?<!\d)000|[{CURRENCY_SYMBOLS}]|[A-Z]{{3}}|Rs"
).search  # far quicker than the pattern above
_SHARE_SCALE = re.compile(
    rf"""
      \bshares?\b(?<!per\sshare)(?<!per-share)(?<!and\sshares)(?:(?!dollar|[$;])[\w\s,-]){{0,70}}?
        \bin\s(?P<scale>{_SCALE_WORD})s?\b
    | \bexcept\s(?:for\s)?(?:[\w-]+,?\s){{0,6}}?(?<!per\s)(?<!common\s)shares?\b
        (?![\w\s,-]{{0,70}}\bin\s(?:{_SCALE_WORD}))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BRACKETED = re.compile(r"\s?\([^()]*\)")
_UNIT_FILLER = re.compile(
    r"except\b.*|\b(?:all|amounts|figures|in|of|u\.?s|unaudited)\b|\W", re.IGNORECASE
)


def clean(text: str) -> str:
    """Text on one line, without invisible characters, superscripts or dot leaders."""
    if text.isascii() and text.isprintable() and " " not in text and ".." not in text:
        return text
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _UNSEEN.sub("", text))
    text = " ".join((text if text.isprintable() else _CONTROL.sub(" ", text)).split())
    return _DOT_LEADER.sub("", text).strip() if ".." in text or ". ." in text else text


@lru_cache(maxsize=2**12)
def without_marks(text: str) -> str:
    """A label or a figure without the footnote marks that follow it."""
    if text[-1:].isalpha() and "(" not in text:
        return text
    text = _NOTE_REFERENCE.sub("", text)
    for _ in range(_MOST_MARKS):
        text, found = _LAST_MARK.subn("", text)
        if not found:
            break
    return text


def names_statement(text: str) -> bool:
    """Whether a line is a statement's title, at which one table ends and another begins."""
    return bool(_STATEMENT.match(text[:80].lower().replace(" ", ""))) and not text.endswith(":")


def stated_unit(text: str) -> Unit:
    """The unit that a note such as `(dollars in millions)` or `€'000` gives to other figures."""
    if not (_may_state_unit(text) and _SCALE_NOTE.search(text)):
        return NO_UNIT
    text = re.sub(r"(?<=ions|ands) and (?=(?:number of )?shares)", ", ", text)
    shares = _SHARE_SCALE.search(text)
    if shares and shares["scale"]:
        text = text[: shares.start()] + text[shares.end() :]
    share_scale = (shares["scale"] or "one").lower() if shares else ""
    if not (note := _SCALE_NOTE.search(text)):
        return Unit(share_scale=share_scale)
    nearby = text[max(0, note.start() - 16) : note.end() + 24]
    symbol, name = _CURRENCY.search(nearby), _CURRENCY_NAME.search(nearby)
    currency = symbol[0] if symbol else _CURRENCY_NAMES[name[1].lower()] if name else ""
    word = next(filter(None, note.groups())).lower()
    return Unit(currency, "crore" if word == "cr" else SCALES[word], share_scale)


def stated_currency(text: str) -> str:
    """The currency that a heading names for other figures, as `2025 £` or `(in euros)` does."""
    match = _LONE_CURRENCY.search(text)
    return (match[1] or _CURRENCY_NAMES[match[2].lower()]) if match else ""


@lru_cache(maxsize=2**12)
def without_unit(text: str) -> str:
    """A heading without its note about units, which is nothing if the note is all it holds."""
    if not _may_state_unit(text):
        return text
    if _CURRENCY.fullmatch(text.strip("()")):
        return ""
    if not _SCALE_NOTE.search(text):
        return text
    text = _BRACKETED.sub(lambda aside: "" if _SCALE_NOTE.search(aside[0]) else aside[0], text)
    text = " ".join(_SCALE_NOTE.sub("", text).split())
    return text if _UNIT_FILLER.sub("", _CURRENCY_NAME.sub("", _CURRENCY.sub("", text))) else ""
