"""The parts of a question that say how to show the answer, or in which statement to look."""

import re
from typing import NamedTuple

from finreason.core.periods import count_in_words
from finreason.core.units import CURRENCY_CODE, SCALE_FACTORS, SCALES, currency_code

_CURRENCIES = {
    **{"canadian dollar": "CAD", "australian dollar": "AUD", "hong kong dollar": "HKD"},
    **{"us dollar": "USD", "u.s. dollar": "USD", "euro": "EUR", "pound": "GBP", "sterling": "GBP"},
    **{"rupee": "INR", "yen": "JPY", "renminbi": "CNY", "yuan": "CNY", "franc": "CHF"},
}
_MONEY = (
    rf"(?:(?:US ?|HK|[AC])?\$|[£€₹]|{CURRENCY_CODE}\b"
    rf"|\b(?:{'|'.join(map(re.escape, _CURRENCIES))}|dollar)s?\b)"
)
_SCALE = rf"(?:{'|'.join(filter(None, SCALE_FACTORS))})"
_COUNT = r"\d|one|two|three|four|five|six|no|zero|a single"
_PLACES = {"tenth": 1, "hundredth": 2, "cent": 2, "penny": 2, "basis point": 2}
_WORDINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:\b(?P<whole>nearest|whole) )?(?:{_MONEY} ?)?(?<!\d )(?<![\w.])"
        rf"(?P<scale>{_SCALE})s?\b(?: (?:of )?{_MONEY})?",
        rf"(?:{_MONEY} ?|(?<=\bin ))(?P<scale>bn|mn|mm|m|b|k|'?000)s?\b",
        rf"\b(?P<places>{_COUNT})[- ]?(?:decimal(?:s| places?| points?)?\b|d\.?p\b|places\b)",
        r"\b(?:nearest(?: whole)?|to (?:the|a)(?= tenth| hundredth| cent\b| penny)"
        r"|whole(?= (?:number|day|percent|dollar)))"
        r" (?P<unit>tenth|hundredth|cent|penny|basis point|day|year"
        r"|dollar|percent|integer|number|whole)s?\b"
        r"(?: of a (?:percent(?:age point)?|day|point))?",
        r"(?<![\d] )\b(?P<points>(?:percentage|basis|%) points?|"
        r"bps?|p?pts?|pp|(?<=in )points|(?<=many )points)\b(?!&)",
        r"(?:\b(?:as an?|in(?: units of)?|give an?|show an?|with an?) )"
        r"(?P<percent>per ?cent(?:age)?s?(?: terms)?\b|%)"
        r"(?! ?(?:of|points?|change|increase|growth)\b)",
        rf"\b(?:in|how many) (?:whole |absolute )?(?P<money>{_MONEY})"
        r"(?: and cents| terms)?(?![\w.]\w|\d)"
        r"|\b(?P<amount>dollar (?:amount|terms|value)|absolute(?: terms)?)\b",
        r"\b(?P<size>positive (?:amount|number|figure|value)s?)",
    )
]
_STATEMENTS = {
    statement: re.compile(rf"\b(?:condensed )?(?:consolidated )?(?:{names})(?!\w)", re.IGNORECASE)
    for statement, names in {
        "cash flow": r"cash[- ]flows? statement|statements? of cash flows?",
        "balance": r"(?<!off[- ])balance[- ]sheets?"
        r"|statements? of financial (?:position|condition)",
        "equity": r"statements? of (?:changes in )?(?:(?:share|stock)holders'? )?equity",
        "income": r"income statement|statements? of (?:income|operations|earnings|loss)"
        r"|statements? of profit (?:or|and) loss|p&l(?: statement)?"
        r"|profit and loss (?:account|statement)",
    }.items()
}


class Display(NamedTuple):
    scale: str | None = None
    places: int | None = None  # of the number as it is shown, so of 12.5 in 12.5%
    kind: str | None = None  # percent, points or money
    currency: str | None = None
    is_size: bool | None = None  # without its sign
    statement: str | None = None


def find_displays(text: str) -> list[tuple[int, int, Display]]:
    found = [
        (*own.span(), _display(own)) for pattern in _WORDINGS for own in pattern.finditer(text)
    ]
    return found + [
        (*own.span(), Display(statement=statement))
        for statement, pattern in _STATEMENTS.items()
        for own in pattern.finditer(text)
    ]


def _display(match: re.Match[str]) -> Display:
    said = {name: words.lower() for name, words in match.groupdict().items() if words}
    places = 0 if "whole" in said else None
    if "places" in said:
        places = count_in_words(said["places"].replace("a single", "one"))
    if "unit" in said:
        places = _PLACES.get(said["unit"], 0)
    kinds = {"points": "points", "percent": "percent", "money": "money", "amount": "amount"}
    kind = next((kinds[name] for name in said if name in kinds), None)
    if "percent" in match[0].lower() and "unit" in said:
        kind = "percent"
    scale = SCALES[said["scale"].lstrip("'")] if "scale" in said else None
    scale = "units" if said.get("unit") == "dollar" else scale
    return Display(scale, places, kind, _currency(match[0]), "size" in said or None)


def _currency(words: str) -> str | None:
    """None for plain dollars, which are any country's."""
    named = re.search(_MONEY, words, re.IGNORECASE)
    name = named[0].lower().removesuffix("s") if named else "$"
    if name in ("$", "dollar"):
        return None
    return _CURRENCIES.get(name) or currency_code(name.upper().replace(" ", ""))


def merged(displays: list[Display]) -> Display:
    """What they say together. Of several statements, none is the one to look in."""
    fields = (field for own in displays for field in own._asdict().items())
    said = {name: value for name, value in fields if value is not None}
    if len({own.statement for own in displays} - {None}) > 1:
        del said["statement"]
    return Display(**said)
