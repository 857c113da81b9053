"""Inline XBRL: what a filing's own tags say of its figures.

Read from the tree that is already parsed. Arelle needs the taxonomies, and ixbrlparse would parse
the file a second time, into a tree of its own that our cells and sentences do not point to.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from text_to_num import text2num

from finreason.core.numbers import read_figure
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES
from finreason.documents.labels import clean

if TYPE_CHECKING:
    from lxml.etree import _Element

# A prefix is the filer's choice. These are the ones that concepts.toml and facts use.
_USUAL_PREFIXES = {
    r"(?:fasb\.org|xbrl\.us)/us-gaap/": "us-gaap",
    r"fasb\.org/srt/": "srt",
    r"(?:xbrl\.sec\.gov|xbrl\.us)/dei/": "dei",
    r"xbrl\.ifrs\.org/taxonomy/.*/ifrs(?:-full)?$": "ifrs-full",
    r"xbrl\.frc\.org\.uk/fr/.*/core$": "core",
    r"xbrl\.frc\.org\.uk/cd/.*/business$": "bus",
    r"xbrl\.org/2003/iso4217$": "iso4217",
}
# Those whose tags concepts.toml lists so fully that any other is no concept, whatever its label.
STANDARD_PREFIXES = ("us-gaap:", "srt:", "dei:")
# The other taxonomies' names for what the SEC's has on a cover.
_COVER = {
    "bus:EntityCurrentLegalOrRegisteredName": "EntityRegistrantName",
    "bus:EndDateForPeriodCoveredByReport": "DocumentPeriodEndDate",
    "ifrs-full:NameOfReportingEntityOrOtherMeansOfIdentification": "EntityRegistrantName",
    "ifrs-full:DateOfEndOfReportingPeriod2013": "DocumentPeriodEndDate",
}
_MIDNIGHT = re.compile(r"T00:00(?::00(?:\.0+)?)?(?:Z|[+-].*)?$")
_NOTHING = ("no", "none", "nil")

_Prefixes = Mapping[str, str]


class Member(NamedTuple):
    axis: str  # both without their prefix
    name: str  # of a typed member, its text; empty if it is nil


class Context(NamedTuple):
    start: date | None
    end: date
    members: tuple[Member, ...]


class Tag(NamedTuple):
    name: str  # `us-gaap:Revenues`
    value: float
    scale: float
    unit: str
    context: Context
    printed: str
    decimals: float  # to which it is exact: -6 for millions


class FilingTags(NamedTuple):
    tags: list[Tag | None]  # None where a tag is nil, or cannot be read
    cover: dict[str, str]  # such as `EntityRegistrantName`


def read_tags(html: "_Element", elements: "list[_Element]") -> FilingTags:
    prefixes = _declared(html)
    for header in html.iter("ix:header", "ix:resources"):
        for element in (*header.iterancestors(), header):
            prefixes |= _declared(element)
    contexts, units = {}, {}
    for resource in (child for own in html.iter("ix:resources") for child in own.iter()):
        if _local(resource) == "context":
            contexts[resource.get("id")] = _context(resource)
        elif _local(resource) == "unit":
            units[resource.get("id")] = _unit(resource, prefixes)
    tags = [
        _tag(own, contexts.get(own.get("contextref")), units.get(own.get("unitref"), ""), prefixes)
        for own in elements
    ]
    return FilingTags(_most_precise(tags), _cover(html, prefixes))


def _declared(element: "_Element") -> dict[str, str]:
    """The usual prefix of each standard namespace that an element declares."""
    return {
        str(attribute).removeprefix("xmlns:"): usual
        for attribute, address in element.items()
        if str(attribute).startswith("xmlns:")
        for pattern, usual in _USUAL_PREFIXES.items()
        if re.search(pattern, address.strip())
    }


def _usual_name(name: str, element: "_Element", prefixes: _Prefixes) -> str:
    prefix, colon, local = name.rpartition(":")
    key = prefix.lower()  # as the HTML parser leaves an attribute's name
    declared = _declared(element) if element.get(f"xmlns:{key}") else prefixes
    return f"{declared.get(key, prefix)}{colon}{local}"


def _local(element: "_Element") -> str:
    return str(element.tag).rpartition(":")[2]


def _text(element: "_Element") -> str:
    return clean("".join(element.itertext()))


def _cover(html: "_Element", prefixes: _Prefixes) -> dict[str, str]:
    continuations = {own.get("id"): own for own in html.iter("ix:continuation")}

    def pieces(element: "_Element | None") -> Iterator[str]:
        while element is not None:
            yield from element.xpath(".//text()[not(ancestor::*[name() = 'ix:exclude'])]")
            element = continuations.pop(element.get("continuedat", ""), None)  # ends a circle too
            yield " "

    cover: dict[str, str] = {}
    for element in html.iter("ix:nonnumeric"):
        name = _usual_name(element.get("name", ""), element, prefixes)
        field = name.removeprefix("dei:") if name.startswith("dei:") else _COVER.get(name)
        if field and not cover.get(field):
            cover[field] = clean("".join(pieces(element)))
    return cover


def _context(element: "_Element") -> Context | None:
    dates, members = {}, []
    for part in element.iter():
        kind = _local(part)
        if kind in ("startdate", "enddate", "instant"):
            # A period that ends as a day begins ends with the day before.
            is_day_after = kind != "startdate" and bool(_MIDNIGHT.search(_text(part)))
            with suppress(ValueError, OverflowError):
                dates[kind] = date.fromisoformat(_text(part)[:10]) - timedelta(is_day_after)
        elif kind in ("explicitmember", "typedmember"):
            name = _text(part).rpartition(":")[2] if kind == "explicitmember" else _text(part)
            members.append(Member(part.get("dimension", "").rpartition(":")[2], name))
    end = dates.get("enddate") or dates.get("instant")
    return Context(dates.get("startdate"), end, tuple(members)) if end else None


def _unit(element: "_Element", prefixes: _Prefixes) -> str:
    parts = (part for part in element.iter() if _local(part) == "measure")
    measures = [_usual_name(_text(part), part, prefixes) for part in parts]
    first, *others = [measure.rpartition(":")[2] for measure in measures] or [""]
    if measures and measures[0].lower().startswith("iso4217:"):
        return f"{first} {PER_SHARE}" if others == [SHARES] else " per ".join([first, *others])
    return SHARES if first == SHARES else ""


def _tag(
    element: "_Element", context: Context | None, unit: str, prefixes: _Prefixes
) -> Tag | None:
    printed, scale = _text(element), element.get("scale", "0")
    digits = _digits(printed, element.get("format", "").rpartition(":")[2].lower())
    if context is None or digits is None or not re.fullmatch(r"-?\d\d?", scale):
        return None
    value = float(Decimal(digits).scaleb(int(scale))) * (-1 if element.get("sign") == "-" else 1)
    decimals = element.get("decimals", "")
    return Tag(
        _usual_name(element.get("name", ""), element, prefixes),
        value + 0.0,
        10.0 ** max(int(scale), 0),
        unit or (PERCENT if int(scale) < 0 else ""),
        context,
        printed,
        int(decimals) if re.fullmatch(r"-?\d\d?", decimals) else math.inf,
    )


def _digits(printed: str, transformation: str) -> str | None:
    """By the registry's transformations of numbers, in all of their versions."""
    if "zero" in transformation or "dash" in transformation:
        return "0"
    if "word" in transformation:
        words = printed.lower().replace(",", " ").strip()
        with suppress(ValueError):
            return "0" if words in _NOTHING else str(text2num(words, "en"))
        return None
    if "unit" in transformation:  # `5 dollars 7 cents`
        parts = re.fullmatch(r"(\d[\d.,' ]*)[^\d.,' ]\D*(\d\d?)\D*", printed)
        return "{}.{:0>2}".format(re.sub(r"\D", "", parts[1]), parts[2]) if parts else None
    figure = read_figure(printed)
    has_comma = re.search("comma-?decimal|num(?:dot|space)?comma$", transformation)
    return figure.digits.get("comma" if has_comma else "point") if figure else None


def _most_precise(tags: list[Tag | None]) -> list[Tag | None]:
    """`$9.1 billion` in a sentence is the 9,116 million that a table tags as the same fact."""
    same = defaultdict(list)
    for tag in filter(None, tags):
        same[_identity(tag)].append(tag)
    best = {key: max(own, key=lambda tag: tag.decimals) for key, own in same.items()}

    def refined(tag: Tag) -> Tag:
        exact = best[_identity(tag)]
        is_rounding = abs(exact.value - tag.value) <= 0.5001 * 10.0**-tag.decimals
        return tag._replace(value=exact.value) if is_rounding else tag

    return [tag and refined(tag) for tag in tags]


def _identity(tag: Tag) -> object:
    return tag.name, tag.unit, tag.context.start, tag.context.end, frozenset(tag.context.members)
