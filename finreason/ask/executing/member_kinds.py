"""What the members of a breakdown are: segments, places, times at which it is due, or the rest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean

from finreason.core.periods import MONTH
from finreason.core.report_facts import PERCENT, ReportFact
from finreason.rules.finance.wording import Words, words_of

_NEVER_A_PART = words_of("net segment operating reportable revenue division region unit member")
_SELDOM_A_PART = words_of("business company")
_REGIONS = (
    r"(?:latin |central )?american?s?\b|europe\w*|asian?|pacific|africa|middle east|emea|apac|latam"
    r"|nordic|caribbean|oceania|international|domestic|foreign|overseas|rest of|other countries"
    r"|outside|\b(?:north|south)\b"
)
_COUNTRIES = (
    r"united (?:states|kingdom)|\bu\.?[sk]\b|\busa\b|china|\bprc\b|japan|canada|germany|france"
    r"|australia|india|mexico|brazil|hong kong|taiwan|singapore|korea|ireland|israel|italy|spain"
    r"|netherlands|switzerland|sweden|new zealand|argentina|chile|russia"
)
_PLACE, _COUNTRY = (re.compile(own, re.I) for own in (f"{_REGIONS}|{_COUNTRIES}", _COUNTRIES))
_NO_SEGMENT = re.compile(
    r"eliminat|reconcil|unallocated|inter-?segment|inter-?company|\bcorporate\b(?! (?:&|and) inv)"
    r"(?! bank)|head office|^central\b(?! (?:europe|america|asia))|adjustments?$|hedg|-level\b",
    re.IGNORECASE,
)
_DEDUCTION = re.compile(
    r"^less\b|^accumulated (?:dep|amor)|^allowance|^deferred .*fees|^unamort", re.I
)
_REMAINDER = re.compile(
    r"(?:all )?others?(?: countries| segments?| regions| businesses| international| foreign)?"
    r"|rest of (?:the )?world|(?:\d{4} and )?(?:thereafter|beyond)",
    re.IGNORECASE,
)
_SAYS_WHEN = re.compile(r"(?:19|20)\d\d\b|thereafter|years?\b|months?\b|demand|days\b", re.I)
_OF_A_RUNG = re.compile(
    rf"{MONTH}|\d+\w*|fy\d*|fiscal|years?|months?|days|due|payable|matur\w+|remain\w+|rest|balance"
    r"|thereafter|beyond|later|after|within|over|less|more|greater|than|through|between|to|from|in"
    r"|on|demand|of|the|and|or|but|not|no|up|end\w*|excluding|one|two|three|four|five|six|nine|ten"
    r"|twelve|fifteen|exceed\w*|payments?|by|period|amounts?|current|prior"
)
_PROFIT = re.compile(
    r"(?:total )?(?:reportable )?(?:segment|division)\w* .*(?:income|profit|result|loss|earnings"
    r"|margin|ebit)|(?:adjusted |underlying )?(?:ebit|operating (?:income|profit|margin))",
    re.IGNORECASE,
)
# A company tells its profit by segment. It may tell the others by country or by product too.
_SEGMENT_SIGNS = {
    **{"operating_income": 1.0, "profit": 1.0, "called": 1.0},
    **dict.fromkeys(("goodwill", "capex", "depreciation_and_amortization"), 0.5),
    **dict.fromkeys(("total_assets", "pretax_income", "gross_profit", "net_income"), 0.25),
}


def part_words(text: str) -> Words:
    """A segment may be called just `Business`."""
    words = words_of(text) - _NEVER_A_PART
    return words - _SELDOM_A_PART or words


def share_of_places(labels: Sequence[str], of_countries: bool = False) -> float:
    """`U.S. Casualty Insurance` only mentions one."""
    place = _COUNTRY if of_countries else _PLACE
    rests = [part_words(_PLACE.sub(" ", own)) for own in labels]
    common = frozenset.intersection(*rests)
    pairs = zip(labels, rests, strict=True)
    return mean(bool(place.search(own)) * (len(rest - common) < 2) for own, rest in pairs)


def is_no_segment(label: str) -> bool:
    return bool(_NO_SEGMENT.search(label))


def is_deduction(label: str) -> bool:
    """An allowance is a line of the loans, but no type of loan."""
    return bool(_DEDUCTION.search(label))


def is_remainder(label: str) -> bool:
    """`Other countries` is no country, and `Thereafter` no year."""
    return bool(_REMAINDER.fullmatch(re.sub(r"\(\w\)", "", label).strip()))


def is_rung(label: str) -> bool:
    """Of a ladder: `2027` or `Due after five years`, but not `Notes due 2027`."""
    words = re.findall(r"\w+", re.sub(r"\([^()]*\)", "", label.lower()))
    return bool(_SAYS_WHEN.search(label)) and all(map(_OF_A_RUNG.fullmatch, words))


def segment_likeness(facts: Iterable[ReportFact]) -> dict[Words, float]:
    """From 0 to 1 for the name of each part of a company: how surely it is a segment."""
    signs = defaultdict(set)
    for fact in facts:
        if not fact.sentence and fact.unit != PERCENT:
            for name, sign in _signs(fact):
                signs[part_words(name)].add(sign)
    return {
        words: min(1.0, sum(_SEGMENT_SIGNS.get(own, 0.0) for own in found))
        for words, found in signs.items()
        if words
    }


def _signs(fact: ReportFact) -> Iterator[tuple[str, str]]:
    column, section = (own.rpartition(" > ")[2] for own in (fact.column, fact.section))
    if fact.segment:
        yield from ((own, fact.concept or "") for own in (fact.segment, column or fact.segment))
    yield from ((own, "called") for own in (fact.label, column, section) if _is_called(own))
    if "segment" in f"{fact.title} {fact.heading}".lower():
        if _PROFIT.match(fact.label):
            yield column or section, "profit"
        elif _PROFIT.match(section) or _PROFIT.match(column):
            yield fact.label, "profit"


def _is_called(name: str) -> bool:
    return name.lower().endswith((" segment", " division"))
