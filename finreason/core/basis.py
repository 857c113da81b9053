"""Whose a figure is and on what basis, and the one table of the words that say so."""

# ruff: noqa: E501 (a row of the table is a line)

import re
from functools import lru_cache
from typing import NamedTuple


class Basis(NamedTuple):
    """What tells apart two figures with one name and one period. The defaults are the usual one."""

    entity: str = "group"
    scenario: str = "actual"
    bound: str = ""  # `low` or `high`: which end of a range
    basis: str = "statutory"
    currency_role: str = "reporting"
    share_class: str = ""  # `A`; `A and B` where one figure serves both


DEFAULT_BASIS = Basis()


class BasisPhrase(NamedTuple):
    """`text[start:end]` says that a field of Basis has this value."""

    field: str
    value: str
    start: int
    end: int


_COMPANY = r"company(?:['\u2019]s)?"
_STATEMENT = r"(?:balance sheets?|statements? of|income statement|cash flow statement)"
_EXCEPTIONAL = r"(?:exceptional|adjusting|non[- ](?:underlying|trading|recurring)|special|significant|one[- ]off|separately disclosed)"
_YEAR = r"(?:(?<=\b(?:19|20)\d\d)|(?<=\bfy\d\d)|(?<=\bfy \d\d)|(?<=\bfy(?:19|20)\d\d))(?: (?=.$))?"

# Field, value, the words that say so anywhere, and those that do only as a whole heading:
# `Company` over a column is the parent, and in a sentence it is the group.
# Where two rows match at one place the first counts, and a row with no field says nothing.
_WORDS: tuple[tuple[str, str, str, str], ...] = (
    ("", "", r"(?:risk|credit|inflation|seasonally|market|option)[- ]adjusted|as adjusted for", ""),
    ("", "", r"adjusted (?:for|to|by|cost|weighted|average|balance|opening|beginning)|(?:is|are|be|was|were) adjusted", ""),
    ("", "", r"(?:accounting|new|this|authoritative|tax) guidance|forecast(?:ed)? transactions?", ""),
    ("", "", r"stand[- ]?alone (?:selling|prices?|basis)|actual (?:return|results (?:may|could))", ""),
    ("entity", "group", rf"(?<!un)consolidated|successor|group(?:['\u2019]s| and {_COMPANY}| (?={_STATEMENT}))", "(?:the )?group"),
    ("entity", "parent", rf"(?<!to the )(?<!of the )(?<!to )parent[- ]{_COMPANY}(?:[- ](?:only|alone))?|parent[- ]only|company[- ](?:only|alone)|stand[- ]?alone|(?:^|(?<=[.:\d] ))(?:the )?company (?={_STATEMENT})|(?:(?<=[(\u2013-])|(?<=[\u2013-] ))(?:company|parent)(?=\)?$)|separate (?:financial |income )?statements?|unconsolidated (?={_STATEMENT})|(?:(?<=position of the )|(?<=sheet of the )|(?<=loss of the )|(?<=income of the )|(?<=statement of the ))(?:parent )?company$|financial information of (?:the )?(?:registrant|parent)", r"(?:the )?(?:company|parent(?: entity)?)"),
    ("entity", "subsidiary", r"(?:non-?)?guarantor subsidiar(?:y|ies)|subsidiary (?:guarantors?|issuers?)|bank[- ]only", r"(?:the )?(?:bank|subsidiar(?:y|ies))"),
    ("entity", "predecessor", r"predecessor", ""),
    ("scenario", "actual", rf"actuals?|{_YEAR}a", r"act\.?|historical"),
    ("scenario", "budget", rf"budget(?:s|ed)?|{_YEAR}b", r"plan|target|bud\.?|bgt"),
    ("scenario", "forecast", rf"(?:re)?forecast(?:s|ed)?|projections?|{_YEAR}[efp]", r"projected|estimate[sd]?|est\.?|fcst|fc|consensus"),
    ("scenario", "guidance", r"guidance|outlook|guided?", ""),
    ("bound", "low", r"(?:low(?:er)?|bottom)[- ](?:end|bound)", "low|min(?:imum)?"),
    ("bound", "high", r"(?:high(?:er)?|upper|top)[- ](?:end|bound)", "high|max(?:imum)?"),
    ("basis", "as first reported", r"(?:as )?(?:previously|originally|first|initially) (?:reported|stated|presented|filed|published)|before (?:the )?restatement", ""),
    ("basis", "restatement", r"restatement (?:adjustments?|impacts?)|(?:effects?|impacts?) of (?:the )?(?:restatement|revision|correction)s?", "restatements?|corrections?"),
    ("basis", "before exceptional items", rf"(?:before|pre|excluding)[- ]{_EXCEPTIONAL}(?: items?)?|pre-exceptionals", ""),
    ("basis", "exceptional items", "", rf"{_EXCEPTIONAL} items?|exceptionals?|non[- ](?:underlying|trading)"),
    ("basis", "pro forma", r"pro[- ]?forma", ""),
    ("basis", "constant currency", r"constant[- ](?:currenc(?:y|ies)|exchange rates?)|(?:currency|fx)[- ]neutral", "cer"),
    ("basis", "adjusted", r"non[- ]?(?:gaap|ifrs)|(?:as )?adjusted|adj\.|normali[sz]ed|underlying(?= (?:operating |net |basic |diluted )?(?:basis|results?|income|revenue|sales|profit|earnings|eps|ebit\w*|margin))", "underlying|core|headline"),
    ("basis", "statutory", r"statutory(?! (?:federal |income |tax |u\.s\. )*rate)|(?:u\.?s\.? )?gaap|(?:as )?(?:restated|revised|recast)|as (?:reported|corrected)", "reported|ifrs"),
    ("basis", "statutory", r"continuing (?:operations )?and discontinued operations", ""),
    ("basis", "continuing operations", r"continuing (?:operations?|activities)", "continuing"),
    ("basis", "discontinued operations", r"discontinued (?:operations?|activities)", "discontinued"),
    ("currency_role", "convenience", r"convenience translation", ""),
    ("share_class", "", r"(?:class|series) [a-d](?:(?:,| and| &|, and) (?:class |series )?[a-d]\b)*", ""),
)  # fmt: skip
_ANYWHERE, _ALONE = 2, 3


@lru_cache(maxsize=2)
def _pattern(column: int) -> re.Pattern[str]:
    rows = "|".join(f"(?P<r{n}>{row[column]})" for n, row in enumerate(_WORDS) if row[column])
    return re.compile(rf"(?:(?<![a-z])(?=[a-z])|(?<=\d)(?= ))(?:{rows})(?:(?![a-z])|(?<= ))")


def _phrase(match: re.Match[str]) -> BasisPhrase:
    field, value, *_ = _WORDS[int((match.lastgroup or "")[1:])]
    if field == "share_class":
        value = " and ".join(re.findall(r"\b[a-d]\b", match[0])).title().replace("And", "and")
    return BasisPhrase(field, value, *match.span())


@lru_cache(maxsize=2**14)
def find_basis(text: str, is_heading: bool = False) -> tuple[BasisPhrase, ...]:
    """Each phrase that names a basis, a default one too, in a label, a sentence or a question.

    A heading is one level of a column's or a section's, without its period and its unit.
    """
    plain = text.replace("\u0130", "i").lower()
    if is_heading and (alone := _pattern(_ALONE).fullmatch(plain)):
        return (_phrase(alone),)
    return tuple(own for own in map(_phrase, _pattern(_ANYWHERE).finditer(plain)) if own.field)


def read_basis(text: str, is_heading: bool = False) -> dict[str, str]:
    """The fields of Basis that a text settles. `Budget against actual` settles none."""
    said: dict[str, set[str]] = {}
    for phrase in find_basis(text, is_heading):
        said.setdefault(phrase.field, set()).add(phrase.value)
    if len(said.get("basis", ())) > 1 and "statutory" not in said["basis"]:
        said["basis"] -= {"continuing operations"}  # adjusted EPS from continuing operations
    return {field: values.pop() for field, values in said.items() if len(values) == 1}
