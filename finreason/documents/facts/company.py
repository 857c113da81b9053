"""Whose filing it is, and all that the company is called in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from finreason.rules.finance.wording import company_key

_FORM = (
    r"Inc|Incorporated|Corp|Corporation|Company|Co|Ltd|Limited|plc|p\.l\.c|LLC|LLP|L\.?P|N\.?V"
    r"|S\.?A|S\.p\.A|AG|SE|GmbH|ASA|AB|Oyj|A/S|Berhad|Pty|Pte|Pvt"
)
_KIND = r"Trust|Holdings?|Group|Bancorp|Bancshares|Partners"
_WORD = r"(?:(?:[a-z]?[A-Z]|\d+[A-Z])[\w&.'\u2019+-]*,?|\([A-Z][\w ]*\)|&|of|and|de)"
_NAME = rf"(?!(?:of|and|de|&) )(?:{_WORD} ){{0,7}}?{_WORD}"
_LEGAL = (
    rf"(?!(?:of|and|de|&) )(?:{_WORD} ){{1,7}}?"
    rf"(?:(?=[A-Z]|p\.?l)(?i:{_FORM}|{_KIND})\b\.?,? ?|\(Holdings\) )+"
)
_LEGAL_NAME = re.compile(_LEGAL)
_LEGAL_FORM = re.compile(rf"(?:,? (?:& )?(?:{_FORM})\.?)+$", re.IGNORECASE)
_FULL_STOP = re.compile(r"(\w{5}|plc)\.$", re.IGNORECASE)
_NO_COMPANY = re.compile(
    r"documents|incorporated by|\bexchange\b.*\b(?:commission|act)|stock (?:exchange|market)"
    r"|^nasdaq|registrant|commission file"
    r"|\bform\b|\breports?\b|statements?\b|balance sheet|\bnotes\b"
    r"|transition|washington, d|^(?:exhibit|table|for the|by|if|and|or)\b|\d{4}|^\W*$"
    r"|^(?:(?:the|a|our|parent|shell|consolidated|holding|total|about|private|public|smaller|its"
    r"|reporting|emerging|growth|this|company|group|limited|corporation|trust|and|of|news)\b\W*)+$",
    re.IGNORECASE,
)
_REGISTRANT = re.compile(r"\(?exact name of (?:the )?(?:registrant|company|issuer)", re.IGNORECASE)
_FORMER_ABOVE = re.compile(r"\(?former name", re.IGNORECASE)
_EXCHANGES = r"NYSE|NASDAQ|Nasdaq|LSE|LON|AIM|TSXV?|ASX|NZX|JSE|SGX|OTC|Euronext|CSE|NSE"
_TICKER = re.compile(
    rf"(?:\b(?:{_EXCHANGES})[\w -]{{0,20}}: ?|symbol .?|Trading Symbol |ASX [Cc]ode:? )"
    r"([A-Z]{1,5})\b|\b([A-Z]{1,5}) (?:The )?(?:New York Stock Exchange|Nasdaq|NASDAQ)"
)
_OWN = r"[\"\u201c'\u2018](?:the )?(?:Company|Group|Registrant|Corporation|Partnership|[Ww]e)\b"
# How a filing names its company: how much each way counts, a word that it has, and its pattern.
_IN_THE_TEXT = [
    (weight, word, re.compile(pattern))
    for weight, word, pattern in (
        (6, "audited", rf"audited the .{{10,90}}? of (?:the )?({_LEGAL})"),
        (4, "embers of", rf"(?i:report to|to) the [Mm]embers of ({_LEGAL})"),
        (3, " refer", rf"{_OWN}.{{0,120}} refers? to ({_LEGAL})"),
        (3, "accounts of", rf"include the accounts of ({_LEGAL})"),
        (2, "ompany", rf"({_LEGAL})[^.;()]{{0,70}}\([^()]{{0,80}}{_OWN}"),
    )
]
_AT_THE_START = (
    (8, re.compile(rf"({_NAME}) \([^()]{{0,40}}?\b(?:{_EXCHANGES})[\w -]{{0,20}}:")),
    (3, re.compile(rf"^(?:Exhibit \S+ )?({_NAME}) (?i:announces|reports|delivers|posts)\b")),
    (20, re.compile(r"^(?i:Entity Registrant Name|company name|name of company):? (.{2,80})$")),
)
_QUOTED = re.compile(r"[\"\u201c]([^\"\u201c\u201d]{2,40}?)[,.]?[\"\u201d]")
_ROLES = re.compile(
    r"(?i)(?:the )?(?:company|group|registrant|corporation|partnership|we|us|our|parent\b.*|bank"
    r"|firm|issuer|trust|fund|plan|board|it|its|holdings|successor|predecessor)"
)
_FIRST_LINES = 8
_OFTEN = 3


def find_company(lines: Sequence[str], titles: Sequence[str], texts: Sequence[str]) -> str | None:
    """By the votes of its opening lines, the statements' titles and the rest of its text."""
    votes: Counter[str] = Counter()
    spellings: dict[str, list[tuple[float, str]]] = {}
    for weight, found in dict.fromkeys(_mentions(lines, titles, texts)):
        name = _FULL_STOP.sub(r"\1", found.strip(" ,_"))
        if not _NO_COMPANY.search(name):
            votes[company_key(name)] += weight
            spellings.setdefault(company_key(name), []).append((weight, name))
    if not votes:
        return None
    ways = spellings[votes.most_common(1)[0][0]]
    return max(ways, key=lambda way: (bool(_LEGAL_FORM.search(way[1])), way[0]))[1]


def _mentions(
    lines: Sequence[str], titles: Sequence[str], texts: Sequence[str]
) -> Iterator[tuple[int, str]]:
    for above in _lines_above(_REGISTRANT, lines):
        above = re.sub(r".*\d{3,}-?\d*(?:\s|$)|.*_{3}", "", above)  # the commission's file number
        if 0 < len(above.split()) <= 10:
            yield 20, above
    for weight, pattern in _AT_THE_START:
        found = next(filter(None, (pattern.search(line[:400]) for line in lines[:40])), None)
        yield from [(weight, found[1])] if found else []
    capitals = [line for line in lines[:30] if line.isupper()]
    for weight, candidates in ((5, titles), (4, lines[:_FIRST_LINES]), (1, capitals)):
        short = (re.sub(r"^Exhibit \S+ ", "", line[:200]) for line in candidates)
        names = Counter(name[0] for line in short if (name := _LEGAL_NAME.match(line)))
        usual = [own for own, _ in names.most_common() if not _NO_COMPANY.search(own.strip())]
        yield from ((weight, own) for own in usual[:1])
    for weight, word, pattern in _IN_THE_TEXT:
        found = next(filter(None, (pattern.search(t[:500]) for t in texts if word in t)), None)
        yield from [(weight, found[1])] if found else []


def _lines_above(caption: re.Pattern[str], lines: Sequence[str]) -> Iterator[str]:
    """What a cover prints over a caption."""
    filled = [line for line in lines if line.strip(" _-")]
    for before, line in zip(["", *filled], filled, strict=False):
        if mark := caption.search(line):
            yield line[: mark.start()].strip(" _") or before


def find_ticker(opening: str) -> str | None:
    found = (match[1] or match[2] for match in _TICKER.finditer(opening))
    return next((own for own in found if own not in ("THE", "LLC", "I", "II", "III")), None)


def company_names(company: str, lines: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Whole, without its legal form, as the text shortens it, and as it was formerly."""
    bare = _without_form(company)
    lead = re.search(r"\w+", bare.lower())
    own = [text for text in texts if lead[0] in text.lower()] if lead else []
    names = [company, bare, *_shortened(bare, own), *_defined(bare, own)]
    for former in _former(bare, lines, own):
        if not _NO_COMPANY.search(former := former.strip(" ,")):
            names += [former, _without_form(former)]
    return list(filter(None, names))


def _without_form(name: str) -> str:
    return _LEGAL_FORM.sub("", re.sub(r"(?i)^the | ?/\w+/?$", "", name)).strip(" ,")


def _spelling(name: str) -> str:
    """A pattern for `Coca-Cola`, from `COCA COLA`."""
    return "(?i:{})".format(r"\W{1,3}".join(re.findall(r"\w+", name)))


def _shortened(bare: str, texts: Sequence[str]) -> Iterator[str]:
    """Its first words, if the text lets them own things or act: `Verizon's`, `Verizon is`."""
    words, text = bare.split(), "\n".join(texts)
    for count in range(len(words) - 1, 0, -1):
        if not re.fullmatch(rf"(?i)\(?(?:{_KIND})\)?", words[count]):
            break
        yield " ".join(words[:count])
    for count in range(1, len(words)):
        start = " ".join(words[:count])
        alone = rf"(?=[A-Z]|.[A-Z]){_spelling(start)}(?:['\u2019]s| is| has| will| today)\b"
        if words[count - 1] not in ("&", "of") and len(re.findall(alone, text)) >= _OFTEN:
            yield start


def _defined(bare: str, texts: Sequence[str]) -> Iterator[str]:
    """As in `Harbor Tools, Inc. ("HTI" or the "Company")` and `"HTI" and "we" refer to Harbor`."""
    named = rf"{_spelling(bare)}(?:,? (?i:{_FORM})\b\.?)*"
    after = re.compile(rf"{named}(?:,? [a-z][^.;()]{{0,70}})? ?\(([^()]{{3,160}})\)")
    before = re.compile(rf"(.*) (?:refers? to|means?) (?:[Tt]he )?{named}(?! [A-Z])")
    for text in texts:
        if re.search(_OWN, text) and (said := after.search(text) or before.match(text[:600])):
            quoted = _QUOTED.findall(said[1]) if re.search(_OWN, said[1]) else []
            yield from (own for own in quoted if not (_ROLES.fullmatch(own) or own.islower()))


def _former(bare: str, lines: Sequence[str], texts: Sequence[str]) -> Iterator[str]:
    for above in _lines_above(_FORMER_ABOVE, lines):
        yield from _LEGAL_NAME.findall(above) if _LEGAL_NAME.fullmatch(above) else []
    named, old = (
        rf"{_spelling(bare)}(?:,? (?i:{_FORM})\b\.?)*",
        rf"[\"\u201c]?({_LEGAL}|{_NAME}(?=\)))",
    )
    ways = (
        rf"{named},? \(?(?i:formerly|previously|f/k/a)(?: known as| named| called)?,? {old}",
        rf"name (?:was changed )?from {old}[\"\u201d]? ?to [\"\u201c]?{named}",
        rf"name to {named},? from {old}",
        rf"({_LEGAL})(?:changed its name to|was renamed) {named}",
    )
    for text in texts:
        if re.search(r"(?i)formerly|previously|f/k/a|name\b|renamed", text):
            yield from (match[1] for way in ways for match in re.finditer(way, text))
