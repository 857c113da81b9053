"""What a cell counts, going by its figure and its labels, and so which stated unit it takes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from finreason.core.report import Counted
from finreason.core.units import CURRENCY_SYMBOLS, NO_UNIT, Unit
from finreason.documents.headings import without_period
from finreason.documents.labels import stated_currency, stated_unit
from finreason.documents.tables.columns import Column
from finreason.documents.tables.figures import (
    DURATION,
    ends_of_range,
    is_figure,
    is_signed,
    parsed_figure,
)

_ROWS_LOOKED_AT = 60
_OF_CHANGE = re.compile("change|variance|increase|decrease|total", re.IGNORECASE)
_THINGS = (
    "users|subscribers|members|buyers|connections|employees|stores|aircraft|vehicles|cards"
    "|branches|passengers|locations|restaurants|units|transactions|visits"
)
# `Discount rate used` is a rate, but `interest rate swaps` are swaps.
_ENDS = r"\b(?![ -](?!(?:of|on|at|in|for|to|as|paid|range|years?|\w+ed)\b)[a-z])"
_AWARDS = r"(?:shares|options|[rp]sus?|rsas?|units|awards|warrants|sars|securities|adss)"
_ASIDES = re.compile(
    r"\b(?:(?:fixed|variable|floating)[ -]rate|purchase price|days (?:past|overdue)|\d+ days"
    r"|(?:effects? of|impact of|changes? in|tax(?:es)? (?:\w+ ){0,2}at) [^|%]{0,60}\b(?:rate|price)"
    r"|per (?:annum|year|month|the|books|balance|statement|accounts))\b"
    rf"|(?:\bpar value\b|[{CURRENCY_SYMBOLS}] ?\.?\d|\d[\d,.]* (?:\w+ )?shares|\dp per ).*"
    r"|\([^()]*\d ?%[^()]*\)?|\d ?%|\bexcept\b.*"
)
# The first that matches counts.
_WORDS: tuple[tuple[Counted, str], ...] = (
    ("percent", r"%|\bper ?cent(?:age)?\b(?![- ]of[- ]completion)"),
    ("money", r"\bdollar (?:value|amount)"),
    ("number", r"^conversion (?:rate|ratio)"),
    (
        "shares",
        r"\b(?:average|basic|diluted|millions of|thousands of|dilutive)\b"
        r"(?:(?!price|per )[^$]){0,40}"
        r"\bshares\b(?! outstanding,? per)|\(in shares\)|\bshare count|^denominator"
        r"|^(?:(?:add|plus|less|effects? of|potential(?:ly)?)\W+)*(?:anti-?)?dilutive"
        rf"|\b(?:number|no\.) of (?:[\w-]+ ){{0,3}}{_AWARDS}\b"
        r"|\bshares (?:\w+ )?(?:used|outstanding|in issue|authori[sz]ed|available|reserved)",
    ),
    ("money", r"(?:income|earnings|loss|profit).* (?:used|for (?:basic|dilut))|^numerator"),
    (
        "per share",
        r"\bper\b.{0,30}\b(?:share|unit|rsu|psu|option|award|warrant|ads)|\b[ed]ps\b"
        r"|(?:exercise|strike|share|stock|grant|conversion) price"
        r"|average\W+(?:grant|fair value)|\bpence\b|\bcents\b|\([pc¢]\)",
    ),
    ("price", rf"\bper\b|\bprices?{_ENDS}"),
    (
        "number",
        r"\b(?:ratio|days|number of|no\. of|headcount|square f[eo]+t|tonnes|tons|barrels|[kmg]wh"
        r"|basis p(?:oin)?ts?|bps)\b"
        rf"|\b(?:rate|(?<!and )life|yield|(?:contractual|lease|average) term){_ENDS}"
        r"|\((?:in )?(?:years|months|units|number|times)\)|\bin years\b|^years$"
        r"|\b(?:openings|(?:store|unit|employee) count)\b"
        r"|^(?:total |average |active )*(?:employees|stores)"
        rf"|^(?:total|active|average) (?:\w+ )?(?:users|subscribers|members|buyers|connections)\b"
        rf"|\b(?:{_THINGS})[ -](?:in[ -](?:force|service|fleet|operation)|sold|delivered|shipped"
        r"|carried|operated|outstanding|open|at (?:the )?(?:end|year|period))\b",
    ),
)
_IN_A_COLUMN: tuple[tuple[Counted, str], ...] = (
    ("money", r"\b(?:amounts?|value|cost|principal|capital|earnings|total equity)$|\$|\ballocat"),
    ("shares", r"\bshares\b|\b(?:options|[rp]sus|warrants|number)(?: outstanding| exercisable)?$"),
    ("number", r"\b(?:number|count|quantity|qty|units|volume)\b"),
)
_SUFFIXES: dict[str, Counted] = {
    "%": "percent",
    **dict.fromkeys(("p", "cents"), "per share"),
    **dict.fromkeys(("x", "bp", "bps", "pt", "pts", "ppt", "ppts", "pp", "years"), "number"),
}
_PATTERNS = [(kind, re.compile(words)) for kind, words in _WORDS]
_COLUMN_PATTERNS = [(kind, re.compile(words)) for kind, words in _IN_A_COLUMN]
_ANY_WORD = re.compile("|".join(words for _, words in _WORDS))
_NO_PRICE = re.compile(r"\b(?:which|used|for|in) .*\bper\b|^(?:cash )?dividends.*[(,].*per", re.I)
_STATISTICS = re.compile(
    r"\b(?:statistics|statistical|operating (?:data|metrics)|fleet)\b"
    r"|^(?:(?:net|gross) additions in|users$|subscribers$|connections$)",
    re.I,
)
_UNQUALIFIED = re.compile(
    r"(?:[^|]*: )?(?:basic|diluted|assuming|class \w|total|weighted|effect of|dilutive)\b", re.I
)


@lru_cache(maxsize=2**12)
def counted_by(label: str, is_column: bool = False) -> Counted:
    """What the words of a label or a heading say that its figures count, if anything."""
    words = label.lower()
    if not (is_column or _ANY_WORD.search(words)):
        return ""
    words = _ASIDES.sub(" amount ", words).strip()
    patterns = _PATTERNS + _COLUMN_PATTERNS if is_column else _PATTERNS
    return next((kind for kind, pattern in patterns if pattern.search(words)), "")


def counted(printed: str, label: str, section: str, in_column: Counted) -> Counted:
    """The figure's own signs come first, then its column, its row and its section."""
    figure = parsed_figure(printed) or parsed_figure("".join(ends_of_range(printed)[-1:]))
    if not figure and DURATION.fullmatch(printed):
        return "number"
    if figure and (own := _SUFFIXES.get(figure.suffix.strip().lower())):
        return own
    in_row = counted_by(label)
    has_cents = not figure or len(figure.digits.get("point", "0.00").partition(".")[2]) > 1
    if in_column in ("", "not money") or (in_column == "money" and has_cents and in_row):
        said = in_row or _of_section(label, section, has_cents, "." in printed) or in_column
    else:
        said = in_column
    if said == in_row and said in ("per share", "price") and figure and "." not in printed:
        # `Income on which earnings per share is calculated`, and `Selling price`, are amounts.
        is_large = said == "price" and len(printed) > 2 and "per " not in label.lower()
        said = "money" if is_large or _NO_PRICE.search(label) else said
    if figure and figure.currency and said not in ("per share", "price"):
        return "money"
    return "money" if said == "per share" and figure and figure.suffix else said


def _of_section(label: str, section: str, has_cents: bool, has_point: bool) -> Counted:
    said = counted_by(section)
    if _STATISTICS.search(section.rstrip(": ")):
        return said or "number"
    is_heading_meant = bool(_UNQUALIFIED.match(label))
    if said in ("per share", "price"):
        return said if has_cents or (is_heading_meant and has_point) else ""
    if said == "percent":
        return said if has_point and "change" not in section.lower() else ""
    is_of_all = said != "money" and re.search(
        r"(?i)number|denominator|dilutive|\(.*shares", section
    )
    return said if is_heading_meant or is_of_all else ""


def counted_in(columns: Sequence[Column]) -> list[Counted]:
    """By their headings, lowest first. Beside columns with a `$`, one without is no money."""
    said = [_counted_under(column.headings) for column in columns]
    tops = [list(islice(column.cells.items(), _ROWS_LOOKED_AT)) for column in columns]
    signed = [{row for row, span in cells if is_signed(span.text)} for cells in tops]
    names = [re.sub(r"[\W\d]", "", without_period(" ".join(own.headings))) for own in columns]
    of_money = {name for name, rows in zip(names, signed, strict=True) if rows}
    rows = set[int]().union(*signed)
    said = [
        "" if own == "number" and signs else own for own, signs in zip(said, signed, strict=True)
    ]
    return [
        own
        or (
            "not money"
            if name
            and name not in of_money
            and not _OF_CHANGE.search(name)
            and any(row in rows and is_figure(span.text) for row, span in cells)
            else ""
        )
        for own, name, cells in zip(said, names, tops, strict=True)
    ]


def _counted_under(headings: Sequence[str]) -> Counted:
    """A heading may be wrapped over several lines, or stand under that of a group."""
    levels = [name for own in headings if (name := without_period(own))] or [""]
    whole, lowest = (counted_by(own, is_column=True) for own in (" ".join(levels), levels[-1]))
    return (
        whole
        if not lowest
        or (whole == "per share" and levels[-1].lower().endswith(("value", "price", "amount")))
        else lowest
    )


def column_unit(headings: Sequence[str]) -> Unit:
    unit = stated_unit(" ; ".join(headings))
    named = next(filter(None, map(stated_currency, reversed(headings))), "")
    return unit._replace(currency=unit.currency or named)


@lru_cache(maxsize=2**10)
def cell_unit(counts: Counted, in_column: Unit, in_row: Unit, around: Unit) -> Unit:
    """`In millions` is not meant for amounts per share, nor `$` for counts and ratios.

    `in_row` is what the row or its section states, and `around` adds what the table does.
    """
    own, stated = in_row.within(in_column), in_row.within(in_column.within(around))
    if counts == "shares":
        is_for_shares = own.scale and not (own.currency or own.share_scale)
        scale = own.scale if is_for_shares else stated.share_scale or stated.scale
        return Unit(scale="" if scale == "one" else scale)
    if counts in ("per share", "price"):
        return Unit(stated.currency)
    if counts in ("number", "not money"):
        return Unit(scale="" if own.currency else own.scale)
    return NO_UNIT if counts == "percent" else Unit(stated.currency, stated.scale)
