"""The names by which a question may call the company."""

import re
from collections.abc import Iterable
from functools import lru_cache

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
_BETWEEN = r"(?:[\s.,&()'-]|\b(?:and|of|the)\b)*"


def name_words(name: str) -> tuple[str, ...]:
    """Alike for `The Coca-Cola Company` and `COCA COLA CO /DE/`."""
    words = re.findall(r"[^\W_]+", re.sub(r"/\w+/?$|['\u2019]s\b", "", name.lower()))
    return tuple(word for word in words if word not in _FORMS)


def are_one_company(names: Iterable[str], others: Iterable[str]) -> bool:
    """One of the names is the start of one of the others, as a short form is."""
    mine, theirs = (["".join(name_words(name)) for name in own] for own in (names, others))
    return any(
        short and long.startswith(short) and (short == long or short not in _TOO_COMMON)
        for one in mine
        for other in theirs
        for short, long in [sorted((one, other), key=len)]
    )


@lru_cache(maxsize=16)
def own_names(names: tuple[str, ...]) -> re.Pattern[str] | None:
    """Matches each name, whole or cut short, and its initials."""
    accounting = frozenset().union(*concepts_by_name())
    wordings = set()
    for name in names:
        words = name_words(name)
        for count in range(1, len(words) + 1):
            start = words[:count]
            if any(len(own) > 1 and own not in _TOO_COMMON and word_of(own) not in accounting for own in start) or count > 1:
                wordings.add(_BETWEEN.join(f"{re.escape(own)}(?:'?s)?" if n < count - 1 else re.escape(own) for n, own in enumerate(start)))
        if len(words) > 1:
            initials = [own[0].upper() for own in words]
            wordings.add(f"(?-i:{('&?' if len(words) > 2 else '&').join(initials)})")
            wordings |= {re.escape(words[1])} if len(words[0]) == 1 else set()
    if not wordings:
        return None
    forms = "|".join(sorted(_FORMS - {"the", "and", "of", "l", "p", "se"}, key=len, reverse=True))
    either = "|".join(sorted(wordings, key=len, reverse=True))
    return re.compile(rf"(?<![\w&])\$?(?:{either})(?:\.com)?(?:[ ,&]+(?:{forms})\b)*(?![\w&])", re.IGNORECASE)
