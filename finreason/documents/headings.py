"""Tells a heading from prose, and from the page's own furniture, by its words alone."""

import re
from functools import lru_cache

from finreason.core.periods import find_periods
from finreason.core.units import CURRENCY
from finreason.documents.labels import stated_currency, without_marks, without_unit

NAVIGATION = re.compile(
    r"table of contents|index to|notes (?:to|forming part)|\W*continued|see (?:the )?accompanying"
    r"|the accompanying notes|part [iv]+\W*$",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"(?:(?:notes?|item|schedule) (?:\d\d?[a-c]?|[a-z]|[iv]+)\b|\(?\d\d?(?:[.)]|(?= [A-Z]{3})))"
    r"[\s.:|\u2013\u2014-]*(?=(?-i:[A-Z]))",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"(?:\d\d?(?:\.\d\d?)*\.?|\(?[a-z]\)|\([ivx]+\)|[A-Z]\.) (?=[A-Z])")
_CONTINUED = re.compile(r"[\s(\u2013\u2014-]*\b(?:continued|cont'?d\.?|unaudited)\)?\W*$", re.I)
_FURNITURE = re.compile(
    r"\b(?:inc|corp|corporation|co|ltd|limited|plc|llc|l\.p|and subsidiar(?:y|ies))\.?$"
    r"|\b(?:annual report|form 10-[kq])\b"
    r"|^\W*(?:all )?(?:amounts |figures )?(?:expressed|stated) in"
    r"|^(?:particulars|description|account|breakdown|notes?)$|https?:|www\.",
    re.IGNORECASE,
)
_OF_PROSE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|we|see|refer|include[sd]?|consist\w*|represents?"
    r"|follow(?:s|ing)|below)\b|(?:,|;|\b(?:of|and|the|in|to|for|a|by|with|on|our))$|[$£€]\d|\d%"
    r"|[a-z]{3}\. [A-Z]",
    re.IGNORECASE,
)
_RUN_IN = re.compile(r"([A-Z][A-Za-z ,&/-]{3,70}?) ?[:\u2014] ?[A-Z]\w* [a-z]")
_AROUND_A_PERIOD = re.compile(
    rf"(?-i:(?:^|\s)(?:{CURRENCY})$|\((?:{CURRENCY})\))|\(?unaudited\)?|\(\s*\)|^\W*at\W*$"
    r"|\b(?:for the|fiscal|years?|ended|ending|as of|as at|period from)\b",
    re.IGNORECASE,
)
_WORDS_IN_A_HEADING = 14
_WORDS_IN_A_RUN_IN_HEADING = 6


@lru_cache(maxsize=2**12)
def without_period(text: str) -> str:
    for start, end in sorted({period.span for period in find_periods(text)}, reverse=True):
        text = f"{text[:start]} {text[end:]}"
    return " ".join(_AROUND_A_PERIOD.sub("", without_unit(text)).split()).strip(",: ")


def run_in_heading(sentence: str) -> str:
    """Of `Research Expenses: These consist of...`."""
    found = _RUN_IN.match(sentence)
    is_titled = found and all(word[0].isupper() for word in found[1].split() if len(word) > 4)
    return heading_in(found[1]) if found and is_titled else ""


def numbers_a_note(line: str) -> bool:
    """`Note 4. Leases`, or `Item 7`: a heading that those after it stand under."""
    return bool(_NOTE.match(line))


@lru_cache(maxsize=2**12)
def heading_in(line: str) -> str:
    """A line's words without their number and their unit, if it is a heading. Else nothing."""
    if len(line) > 200 or NAVIGATION.match(line):
        return ""
    numbered = _NOTE.match(line) or _NUMBERING.match(line)
    name = _CONTINUED.sub(
        "", without_marks(without_unit(line[numbered.end() if numbered else 0 :]))
    )
    words = name.split()
    if name.endswith("."):
        is_titled = all(word[0].isupper() for word in words if len(word) > 4)
        if not (is_titled and len(words) <= _WORDS_IN_A_RUN_IN_HEADING) or _FURNITURE.search(name):
            return ""
    name = name.rstrip(".: ")
    if not (name[:1].isupper() or name[:4].isdigit()) or len(words) > _WORDS_IN_A_HEADING:
        return ""
    if _OF_PROSE.search(name) or _FURNITURE.search(name) or stated_currency(name):
        return ""
    return name if sum(map(str.isalpha, without_period(name).replace("and", ""))) > 2 else ""
