"""A label's words, in a form in which two ways of saying one thing are alike."""

import re
from functools import lru_cache

Words = frozenset[str]

_SAME = {
    "income": "earning earnings profit loss",
    "revenue": "sale turnover",
    "expense": "cost charge spend spending spent expenditure outlay bill",
    "shareholder": "stockholder shareowner owner",
    "operating": "operation",
    "noncontrolling": "minority",
    "repurchase": "buyback repurchased",
    "purchase": "purchased",
    "paid": "payment",
    "debt": "borrowing",
    "tax": "taxation",
    "share": "stock",
    "property": "premise",
    "diluted": "dilution",
    "employee": "people staff",
    "receivable": "debtor",
    "payable": "creditor",
    "percent": "percentage",
    "administrative": "admin administration",
    "compensation": "comp",
    "international": "intl",
    "us": "usa",
    "advertising": "ad ads",
}
_CANONICAL = {other: word for word, others in _SAME.items() for other in others.split()}
_IGNORED = frozenset(
    """a an and the of for from in on at by with or its their our s assuming consolidated total
    inc corp corporation co plc ltd limited""".split()  # noqa: SIM905
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"\((basic|diluted|current|non-?current|net|gross)\)": r" \1 ",
        r"\([^()]*\)|\[[^\[\]]*\]": " ",
        r",? (?:net of|less) (?:allowance|accumulated|reserve|provision|estimated).*": " net",
        r"[,:;]? ?(?:of )?[$£€] ?\.?\d.*|,? (?:no )?par value.*|^(?:less|add|plus)\b:?": "",
        r"\bfor the (?:financial |fiscal )?(?:year|period)\b": "net",
        r"\b(?:due|payable|maturing) (?:with)?in (?:one|1|a) year\b": "current",
        r"\btotal(?=[a-z]{5})": "total ",  # as a PDF's kerning joins them
        r"\b(non|pre|e)[- ]": r"\1",
        r"\bunited states(?: of america)?\b|\bu\.s\.(?:a\.)?": " us ",
        r"(?<=\w)&(?=\w)|\.(?=com\b)|(?<=\ba)/(?=[rp]\b)": "_",
        r"is(ation|ed)\b": r"iz\1",
        r"\b(attributable|available|applicable|due|payable|related|paid) to\b": r"\1",
        r"\b(?:net|provided|used|generated|(?:in|out)?flows?)\b(?=.*\bactivities)": "",
    }.items()
]
_WORD = re.compile(r"[^\W\d]\w*|\d+(?:\.\d+)?")
_WORD_START = re.compile(r"(?<=[a-z]{2})(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLURAL = re.compile(r"(?:(?<=x)|(?<=ss|ch|sh))es$|(?<=\w\w\w)(?<![sui])s$")


@lru_cache(maxsize=2**15)
def word_of(token: str) -> str:
    """Empty for a word that says nothing."""
    word = _PLURAL.sub("", re.sub("ies$", "y", token))
    return "" if token in _IGNORED else _CANONICAL.get(word, word)


@lru_cache(maxsize=2**15)
def words_in_order(text: str) -> tuple[str, ...]:
    text = text[:300].lower()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return tuple(filter(None, map(word_of, _WORD.findall(text))))


def words_of(text: str) -> Words:
    return frozenset(words_in_order(text))


def company_key(name: str) -> str:
    """Alike for `The Coca-Cola Company` and `COCA COLA CO`."""
    words = (word_of(token) for token in _WORD.findall(name.lower()))
    return " ".join(word for word in words if word not in ("", "company", "incorporated"))


def without_words(text: str, unwanted: Words) -> str:
    return " ".join(word for word in words_in_order(text) if word not in unwanted)


def spelled_out(name: str) -> str:
    """`Gross Profit`, from `us-gaap:GrossProfit`."""
    return _WORD_START.sub(" ", name.rpartition(":")[2])
