"""The parts of a request that say how to show the answer, or where to look for it."""

import re
from typing import NamedTuple

from finreason.core.periods import count_in_words
from finreason.core.report_facts import Statement
from finreason.core.units import SCALE_FACTORS, SCALES

_SCALE = "|".join(filter(None, SCALE_FACTORS))
_MONEY = r"(?:(?:US\s?)?\$|USD|[£€₹]|U\.?S\.?\sdollars?|dollars?|pounds|euros)"
_SCALE_ASKED = re.compile(
    rf"""
      (?: \b(?:in|nearest)\s(?:whole\s)?(?:{_MONEY}\s?)? | (?:^|(?<=[,(.?;:])\s?) | {_MONEY}\s? )
      (?P<word>{_SCALE})s?\b(?:\sof\s{_MONEY})?
    | (?:\bin\s)?{_MONEY}\s?(?P<short>bn|mn|mm|m|b|k|'?000)s?\b
    | \bin\s(?P<bare>bn|mn)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_IN_MONEY = re.compile(
    rf"\bin (?:whole |absolute )?{_MONEY}(?: terms)?(?!\w)|\babsolute\b|\bdollars?\b", re.IGNORECASE
)
_PLACES = re.compile(
    r"(?:\b(?:rounded|round|correct) )?(?:\b(?:to|with|at) )?"
    r"\b(?P<count>\d|one|two|three|four|five|no|zero|a single)[- ]?"
    r"(?:decimal(?:s| places?| points?)?\b|d\.?p\b(?:\.(?! ?$| [A-Z]))?|places\b)"
    r"|(?:\bto )?(?:\bthe )?\bnearest "
    r"(?P<unit>tenth|hundredth|cent|whole|day|dollar|percent|integer|basis point)"
    r"(?: of a)?(?: (?:number|day|dollar|percent(?:age point)?))?|\bwhole (?:number|days|percent"
    r"|basis points)",
    re.IGNORECASE,
)
_AS_PERCENT = re.compile(
    r"\b(?:as an?|in|give an?|show an?|with an?) (?:percent(?:age)?(?: terms)?\b|%)"
    r"(?! ?(?:of|points?|change|increase)\b)",
    re.IGNORECASE,
)
_AS_SIZE = re.compile(r"\b(?:as )?(?:a )?positive (?:amount|number|figure|value)s?", re.IGNORECASE)
_NAMES: dict[Statement, str] = {
    "cash flow": r"cash[- ]flows? statement|statements? of cash flows?"
    r"|(?:under|shown in) (?:the )?(?:investing|financing)[- ](?:activities|section)(?=[.,;)])",
    "balance": r"balance[- ]sheets?|statement of financial position",
    "equity": r"statements? of (?:changes in )?(?:(?:share|stock)holders'? )?equity",
    "income": r"income statement|statements? of (?:income|operations|earnings)|p&l"
    r"|profit and loss(?: account| statement)?",
}
_WHERE = {
    statement: re.compile(
        r"(?:\b(?:as )?(?:shown|reported|stated|presented|found) )?"
        r"(?:\b(?:on|in|from|per|off|using) )?(?:the face of )?"
        rf"(?:\b(?:the|its) )?(?:condensed )?(?:consolidated )?\b(?:{names})",
        re.IGNORECASE,
    )
    for statement, names in _NAMES.items()
}


class Presentation(NamedTuple):
    scale: str | None = None
    places: int | None = None  # of the number as it is shown, so of 12.5 in 12.5%
    as_percent: bool = False
    as_money: bool = False
    statements: tuple[Statement, ...] = ()
    as_size: bool = False  # without its sign


def read_presentation(question: str) -> tuple[Presentation, str]:
    """Also the question without those parts."""
    scale = places = None
    if asked := _SCALE_ASKED.search(question):
        word = (asked["word"] or asked["short"] or asked["bare"]).lower().lstrip("'")
        scale, places = SCALES[word], 0 if "nearest" in asked[0].lower() else None
    roundings = sorted(_PLACES.finditer(question), key=lambda own: not own["count"])
    for rounding in roundings[:1]:  # a count of places is surely an instruction
        count = (rounding["count"] or "").lower().replace("a single", "one")
        unit = (rounding["unit"] or "").lower()
        named = {"tenth": 1, "hundredth": 2, "cent": 2, "basis point": 2}.get(unit, 0)
        places = count_in_words(count) if count else named
    if places is not None and re.search(r"basis points|\bbps\b", question):
        places = max(places, 2)
    statements = tuple(kind for kind, pattern in _WHERE.items() if pattern.search(question))
    as_money = bool(scale or _IN_MONEY.search(question))
    found = Presentation(scale, places, bool(_AS_PERCENT.search(question)), as_money, statements)
    found = found._replace(as_size=bool(_AS_SIZE.search(question)))
    for pattern in (_SCALE_ASKED, _IN_MONEY, _PLACES, _AS_PERCENT, _AS_SIZE, *_WHERE.values()):
        question = pattern.sub(" ", question)
    return found, " ".join(question.split())
