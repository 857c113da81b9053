"""Text as the finder's terms: its words, singular and in one spelling, without grammar's own."""

import re
from functools import lru_cache

Terms = tuple[str, ...]

LONGEST_TEXT = 1_000

_GRAMMAR = frozenset(
    """a an and the of for from in on at by with or its it their our we they them s to as is are was
    were be been being do does did has have had what whats how which that this these those there
    much many big large me i you please tell give show about into inc corp corporation co plc ltd
    llc approximately respectively""".split()  # noqa: SIM905
)
_SPELLINGS = {
    r"\(\w\)|\[[^\[\]]*\]|\(notes? [\d.]+\w?\)|['\u2019]s\b": " ",
    r"\b(non|pre|re|e)[-\u2010\u2011 ](?=[a-z]{3})": r"\1",
    r"\bnot (?=[a-z]{3,}ed\b)": "non",
    r"\bu\.s\.(?:a\.?)?|\bu\.s\b|\busa\b|\bunited states(?: of america)?": " us ",
    r"\bu\.k\.?|\bunited kingdom": " uk ",
    r"(?<=\b[a-z])&(?=[a-z]\b)|(?<=\b[a-z]{2})&(?=[a-z]\b)|(?<=\b[a-z])/(?=[a-z]\b)": "_",
    r"(?<=[a-z]{3})is(ation|ed|able|ing)(?<!\braised)(?<!franchised)(?<!tising)\b": r"iz\1",
    r"%|\bper ?cent(?:age)?s?\b|\bpct\b": " percent ",
    r"\btotal(?=[a-z]{5})": "total ",  # as a PDF's kerning joins them
}
_REWRITES = [(re.compile(pattern), spelling) for pattern, spelling in _SPELLINGS.items()]
_WORD = re.compile(r"[^\W\d_]\w*|\d+(?:[.,]\d+)*")
_PLURAL = re.compile(r"(?:(?<=x)|(?<=ss|ch|sh)|(?<=bonus))es$|(?<=\w\w\w)(?<![sui])s$")
_SHORT_PLURAL = re.compile(r"(?<=[A-Z]{2})s\b")


@lru_cache(maxsize=2**16)
def _term(word: str) -> str:
    if word[0].isdigit():
        return word.replace(",", "").rstrip("0").rstrip(".") if "." in word else word
    return "" if word in _GRAMMAR else _PLURAL.sub("", re.sub("(?<=..)ies$", "y", word))


@lru_cache(maxsize=2**15)
def terms_of(text: str) -> Terms:
    text = _SHORT_PLURAL.sub("", text[:LONGEST_TEXT]).lower()
    for pattern, spelling in _REWRITES:
        text = pattern.sub(spelling, text)
    return tuple(filter(None, map(_term, _WORD.findall(text))))
