"""Inline XBRL: what a filing's own tags say of its figures.

Read from the tree that is already parsed. Arelle needs the taxonomies, and ixbrlparse would parse
the file a second time, into a tree of its own that our cells and sentences do not point to.
"""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from finreason.core.numbers import read_figure
from finreason.core.periods import count_in_words
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES
from finreason.documents.labels import clean

if TYPE_CHECKING:
    from lxml.etree import _Element

_EVERY_SEGMENT = "Operating Segments"
_WORD_START = re.compile(r"(?<=[a-z]{2})(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class Context(NamedTuple):
    start: date | None
    end: date
    segment: str | None


class Tag(NamedTuple):
    name: str  # `us-gaap:Revenues`
    value: float
    scale: float
    unit: str
    context: Context
    printed: str


class Tagging(NamedTuple):
    tags: list[Tag | None]  # None where a tag is nil, or cannot be read
    cover: dict[str, str]  # such as `EntityRegistrantName`


def read_tags(html: "_Element", elements: "list[_Element]") -> Tagging:
    contexts, units = {}, {}
    for resource in (child for own in html.iter("ix:resources") for child in own.iter()):
        if _local(resource) == "context":
            contexts[resource.get("id")] = _context(resource)
        elif _local(resource) == "unit":
            units[resource.get("id")] = _unit(resource)
    cover: dict[str, str] = {}
    for element in html.iter("ix:nonnumeric"):
        if (name := element.get("name", "")).startswith("dei:"):
            cover.setdefault(name.removeprefix("dei:"), _text(element))
    tags = [
        _tag(own, contexts.get(own.get("contextref")), units.get(own.get("unitref"), ""))
        for own in elements
    ]
    return Tagging(tags, cover)


def spelled_out(name: str) -> str:
    """`Gross Profit`, from `us-gaap:GrossProfit`."""
    return _WORD_START.sub(" ", name.rpartition(":")[2])


def _local(element: "_Element") -> str:
    return str(element.tag).rpartition(":")[2]


def _text(element: "_Element") -> str:
    return clean("".join(element.itertext()))


def _context(element: "_Element") -> Context | None:
    dates, members = {}, []
    for part in element.iter():
        if _local(part) in ("startdate", "enddate", "instant"):
            with suppress(ValueError):
                dates[_local(part)] = date.fromisoformat(_text(part)[:10])
        elif _local(part) in ("explicitmember", "typedmember"):
            members.append(spelled_out(re.sub("(?:Segment)?Member$", "", _text(part))))
    named = [member for member in members if member != _EVERY_SEGMENT] or members
    end = dates.get("enddate") or dates.get("instant")
    return Context(dates.get("startdate"), end, ", ".join(named) or None) if end else None


def _unit(element: "_Element") -> str:
    measures = [_text(part) for part in element.iter() if _local(part) == "measure"]
    first, *others = [measure.rpartition(":")[2] for measure in measures] or [""]
    if measures and measures[0].lower().startswith("iso4217:"):
        return f"{first} {PER_SHARE}" if others == [SHARES] else " per ".join([first, *others])
    return SHARES if first == SHARES else ""


def _tag(element: "_Element", context: Context | None, unit: str) -> Tag | None:
    printed, form = _text(element), element.get("format", "").lower()
    scale = element.get("scale", "0")
    if "zero" in form or "dash" in form:
        digits: str | None = "0"
    elif "word" in form:
        digits = None if (count := count_in_words(printed)) is None else str(count)
    else:
        figure = read_figure(printed)
        has_comma = re.search("comma-?decimal|num(?:dot|space)?comma$", form)
        digits = figure.digits.get("comma" if has_comma else "point") if figure else None
    if context is None or digits is None or not re.fullmatch(r"-?\d\d?", scale):
        return None
    value = float(Decimal(digits).scaleb(int(scale))) * (-1 if element.get("sign") == "-" else 1)
    unit = unit or (PERCENT if int(scale) < 0 else "")
    return Tag(
        element.get("name", ""), value + 0.0, 10.0 ** max(int(scale), 0), unit, context, printed
    )
