"""The names by which a question may call the company."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import PurePath

from finreason.ask.reading.terms import key_of
from finreason.core.report_facts import Filing
from finreason.rules.finance.concepts import concepts_by_name
from finreason.rules.finance.wording import word_of

_FORMS = frozenset(
    """inc incorporated corp corporation co company plc ltd limited llc lp l p sa nv ag se group
    holding holdings the and of""".split()  # noqa: SIM905
)
_TOO_COMMON = frozenset(
    """general first national american united international global new us north south east west
    great standard best home capital financial commonwealth advanced applied public""".split()  # noqa: SIM905
)
_USES_OF_A_NAME = 2
_BETWEEN = r"(?:[\s.,&()'-]|\b(?:and|of|the)\b)*"


def name_words(name: str) -> tuple[str, ...]:
    """Alike for `The Coca-Cola Company` and `COCA COLA CO /DE/`."""
    words = re.findall(r"[^\W_]+", re.sub(r"/\w+/?$|['\u2019]s\b", "", name.lower()))
    return tuple(word for word in words if word not in _FORMS)


def names_of_company(file: str, filing: Filing) -> tuple[str, ...]:
    """The filing's own; and the first word of the file's name, if its prose has that as a name."""
    first = re.match(r"[^\W\d_]{3,}", PurePath(file).name)
    if not first or key_of(first[0]) <= accounting_words():
        return filing.names
    if any(
        key_of(own.segment or own.label) == key_of(first[0])
        for own in filing.facts
        if not own.sentence
    ):
        return filing.names
    named = re.compile(rf"(?<=[a-z,] )(?=\w?[A-Z])(?i:{first[0]})\b")
    uses = sum(bool(named.search(own)) for own in {fact.sentence for fact in filing.facts})
    return (*filing.names, first[0]) if uses >= _USES_OF_A_NAME else filing.names


@lru_cache(maxsize=16)
def own_names(names: tuple[str, ...], segments: tuple[str, ...] = ()) -> re.Pattern[str] | None:
    """Matches each name, whole or cut short, and its initials; but not where a segment bears it."""
    wordings = {wording for name in names for wording in _wordings(name_words(name))}
    if not wordings:
        return None
    forms = "|".join(sorted(_FORMS - {"the", "and", "of", "l", "p", "se"}, key=len, reverse=True))
    either = "|".join(sorted(wordings, key=lambda own: (-len(own), own)))
    named = rf"\$?(?:{either})(?:\.com)?(?:[ ,&]+(?:{forms})\b)*(?![\w&])"
    starts = (re.match(rf"{named} \w+", own, re.IGNORECASE) for own in segments)
    unless = "".join(
        rf"(?!{re.escape(own)}\b)"
        for own in {own[0] for own in starts if own and _is_a_part(own[0])}
    )
    return re.compile(rf"(?<![\w&]){unless}{named}", re.IGNORECASE)


def _is_a_part(start: str) -> bool:
    last = start.split()[-1].lower()
    return last not in _FORMS and word_of(last) not in accounting_words()


@cache
def accounting_words() -> frozenset[str]:
    return frozenset().union(*concepts_by_name())


def _wordings(words: tuple[str, ...]) -> Iterator[str]:
    for count in range(1, len(words) + 1):
        *leading, last = words[:count]
        is_common = len(last) == 1 or last in _TOO_COMMON or word_of(last) in accounting_words()
        if leading or not is_common:
            yield _BETWEEN.join(
                [*(f"{re.escape(own)}(?:'?s)?" for own in leading), re.escape(last)]
            )
    if len(words) > 1:
        initials = [own[0].upper() for own in words]
        if not key_of("".join(initials)) <= accounting_words():
            yield f"(?-i:{('&?' if len(words) > 2 else '&').join(initials)})"
        if len(words[0]) == 1:
            yield re.escape(words[1])
