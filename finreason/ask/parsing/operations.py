"""What is to be done with a question's subject."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from finreason.ask.parsing.presentation import Presentation
from finreason.core.periods import Period, count_in_words

Kind = Literal[
    "value", "change", "growth", "compound", "average", "sum", "most", "least", "share", "cover",
    "difference", "more", "less", "words",
]  # fmt: skip

_RISE = (
    r"higher|greater|larger|bigger|exceed\w*|ris[en]+|rose|gr[eo]wn?|increased?|improved?"
    r"|expand(?:ed)?|climb(?:ed)?|jump(?:ed)?|widen(?:ed)?|better|stronger|raise(?= its)"
)
_FALL = (
    r"lower|smaller|fewer|fall(?:en)?|fell|declined?|decreased?|drop(?:ped)?|shr[iau]nk"
    r"|contract(?:ed)?|slip(?:ped)?|narrow(?:ed)?|reduced?|cut(?= its)|worse|weaker"
)
_UP = rf"{_RISE}|more|above|up|outpaced?|outstrip|beat|surpass\w*|over(?= #)|top"
_DOWN = rf"{_FALL}|less|below|down|under(?= #)"
_YES_OR_NO = re.compile(
    r"(?:^|[.?!,:;-] (?:but |and |so )?)(?:did|was|were|is|are|has|have|had|does|do)\b(?! you)"
    r"|\b(?:whether|if|yes or no|true or false)\b"
)
_UP_OR_DOWN = re.compile(
    r"@ (?:~ )?(?:up|down|higher|lower|above|below|bigger|positive|negative) (?!or )[^.]*\? $"
)
_ONLY_A_VERDICT = re.compile(r"(?:did|was|were|is|are|has) (?!you|there)[^.?]*\? $")
_AGAINST_LAST_YEAR = re.compile(
    r"\b(?:vs|versus|against|compared?) (?:\S+ ){0,6}(?:earlier|ago|before|prior|previous|last) "
)
_WANTS_A_FIGURE = re.compile(r"\b(?:what|how)\b")
_WORDS = re.compile(
    r"(?:^|[.?!] )(?:who|why|describe|explain|when (?:is|was|did|does|will)"
    r"|(?:in )?which (?!percent|share|portion|proportion|fraction))"
)
_SHARE = re.compile(
    r"(?:\b(?:percent(?:age)?|share|portion|proportion|fraction|part|slice|chunk|how much)|%) of "
    r"(?!change|increase|decrease|growth)|\bwhat (?:percent(?:age)?|share|%) (?:\S+ ){0,6}of "
    r"|^(?:out )?of .* (?:what (?:percent(?:age)?|share|proportion|portion|fraction)|how much) "
)
_CHANGE = re.compile(
    r"\b(?:changed?|changes|movement|shift(?:ed)?|moved?|swing|delta|variance|difference|differ"
    r"|growth|yoy|qoq"
    rf"|year (?:over|on) year|{_RISE}|{_FALL}|much (?:more|less|fewer)"
    r"|(?:go|went|was|were|gone|is|it) (?:\S+ ){0,3}(?<!tied )(?<!made )(?:up|down))\b"
)
_RELATIVE = re.compile(
    r"\b(?:percent(?:age)?(?! points?)|growth|rate of|what rate|fast|pct|yoy)\b|%"
)
_POINTS = re.compile(r"\b(?:(?:percentage|basis|margin)[- ]point|points|pp|ppts?|pts|bps)\b")
_FELL = re.compile(rf"(?:\b(?:much|many|percent(?:age)?|amount)|%) (?:\S+ ){{0,14}}?(?:{_DOWN})\b")
_YEARS = re.compile(r"\b(\w+)[- ](?:fiscal |financial |reported )?years?\b")
_COMPOUND = re.compile(r"\bcagr\b|\bcompound|annuali[sz]ed (?:\S+ )?(?:growth|rate)")
_AVERAGE = re.compile(r"\b(?:average[ds]?|(?<!i )mean|averaging)\b(?! (?:\S+ ){0,7}balances)")
_EXTREME = re.compile(r"\b(?:(highest|maximum|peak|largest)|lowest|minimum|smallest)\b")
_SUM = re.compile(
    r"\b(?:total|sum|cumulative\w*|combined|altogether|all told|aggregate|together|add(?:ing)?"
    r"|over|across)\b"
)


class Operation(NamedTuple):
    kind: Kind
    years: int | None = None  # as in `over three years`
    is_fall: bool = False  # `by how much did it fall` wants a positive answer
    is_relative: bool = False  # a change of a percentage, and not in points
    threshold: str | None = None


def read_operation(
    text: str, question: str, shown: Presentation, subjects: int, periods: Sequence[Period]
) -> Operation:
    """`text` is of the sentences that ask. `question` is all of it, in lower case."""
    counts = (count_in_words(word) for word in _YEARS.findall(question))
    years = next((count for count in counts if count and 1 < count < 30), None)
    is_several = len({own for own in periods if own.year}) > 1 or years is not None
    is_change = bool(_CHANGE.search(text) or (is_several and re.search(r"\bpoints\b", text)))
    is_several = is_several or bool(_AGAINST_LAST_YEAR.search(text))
    if wordy := _not_a_figure(text):
        return wordy
    if _COMPOUND.search(question):
        return Operation("compound", years)
    is_versus = bool(re.search(r"\b(?:vs|versus|compared?|against)\b", text))
    if is_several and not is_versus and (kind := _over_years(text, is_change)):
        return Operation(kind, years)
    if subjects > 1 and re.search(r"\bhow many times\b|\btimes (?:\S+ ){0,3}cover", text):
        return Operation("cover")
    if _SHARE.search(text) and " left " in text:
        return Operation("words")
    if _SHARE.search(text) and not (is_change and is_several):
        return Operation("share")
    if subjects > 1 and not is_several and re.search(r"difference between|\bgap|than|exceed", text):
        is_less = re.search(r"(?:less|lower|smaller) (?:\S+ ){0,8}than", text)
        return Operation("difference", is_fall=bool(is_less))
    if not is_several and re.search(r"difference between (?!.*(?:~|year|quarter).* and)", text):
        return Operation("words")
    if is_change or (is_several and is_versus):
        return _change(text, question, shown, years)
    is_one_thing = subjects == 1 and text.count("@") == 1
    if is_one_thing and re.search(r"\baverage (?:of )?(?:\w+ |~ ){0,2}@", text):
        return Operation("average")
    return Operation("words" if is_one_thing and "sum of" in text else "value", years)


def _not_a_figure(text: str) -> Operation | None:
    if _WORDS.search(text):
        return Operation("words")
    if _WANTS_A_FIGURE.search(text):
        return None
    is_terse = _UP_OR_DOWN.search(text) and not _RELATIVE.search(text.replace("yoy", ""))
    if (is_terse or _YES_OR_NO.search(text)) and (verdict := _verdict(text)):
        return verdict
    return Operation("words") if _ONLY_A_VERDICT.match(text) else None


def asks_for_a_share(text: str) -> bool:
    return bool(_SHARE.search(text))


def _over_years(text: str, is_change: bool) -> Kind | None:
    if _AVERAGE.search(text):
        return "words" if is_change else "average"
    if extreme := _EXTREME.search(text):
        return "most" if extreme[1] else "least"
    return "sum" if _SUM.search(text) and not is_change and not _SHARE.search(text) else None


def _verdict(text: str) -> Operation | None:
    up = re.search(
        rf"\b(?:{_UP}|positive|cover(?:ed)?|enough|profitable|at least|any(?= @))\b", text
    )
    down = re.search(rf"\b(?:{_DOWN}|negative)\b", text)
    first = min(filter(None, (up, down)), key=lambda match: match.start(), default=None)
    if first is None:
        return None
    threshold = "#" if "#" in text[first.end() :] else None
    is_sign = first[0] in ("positive", "negative", "profitable", "any")
    return Operation("more" if first is up else "less", threshold="0" if is_sign else threshold)


def _change(text: str, question: str, shown: Presentation, years: int | None) -> Operation:
    is_signed = re.search(r"\bnegative\b|\bsign(?:ed)?\b", question) or re.search(
        rf"\b(?:{_UP}) (?:or|/) | or (?:{_UP})", text
    )
    is_fall = bool(_FELL.search(text)) and not is_signed
    says_percent = bool(re.search(r"\bpercent(?:age)?\b(?! points?)|%", text))
    grows = _RELATIVE.search(text) or (
        re.search(r"\bgr[eo]wn?\b", text) and "by how much" not in text
    )
    is_relative = says_percent or shown.as_percent or (grows and not shown.as_money)
    is_relative = is_relative or "how fast" in text
    in_points = _POINTS.search(question)
    kind: Kind = "growth" if is_relative and not in_points else "change"
    return Operation(kind, years, is_fall, says_percent and not in_points)
