"""The spellings that released checkpoints were trained on. Do not extend them.

Their weights mean something only with the features that these give. A new spelling belongs in
numbers.py, units.py or periods.py, and readers rewrite it into one that models know.
"""

import re

from finreason.core.numbers import looks_like_year
from finreason.core.periods import LAST_SHORT_YEAR, MONTH
from finreason.core.units import CURRENCY_CODE, CURRENCY_SYMBOLS

SCALE_POWERS = {
    "thousand": 3,
    "000s": 3,
    "000 2019s": 3,
    "million": 6,
    "billion": 9,
    "trillion": 12,
}

_FOUR_DIGITS = re.compile(
    rf"(?=\d)(?<![\d{CURRENCY_SYMBOLS}])(?<!{CURRENCY_CODE})(?<!\d,)\d{{4}}(?!\d|,\d{{3}}\b|%)"
)
_TWO_DIGITS = re.compile(r"\d\d")
_JOINED_YEAR = re.compile(
    r"\b(?:(?:FY|CY|F)(\d{4})[AEF]?|(\d{4})(?:[AEF]|Q[1-4]))\b(?!\s\(\d{4}\))", re.I
)
_SHORT_YEAR = re.compile(
    rf"""(?=[\d'\u2019acdfhjmnoqs])(?<![a-z])  # spares most characters the slower checks
    (?:
        \b(?:FY|CY|fiscal(?:\syear)?|Q[1-4]|H[12])\s?['\u2019-]?(?:\d\d/)?
      | \b(?:F|[1-4]Q|[12]H)
      | (?<![\w'\u2019])['\u2019]
      | \b\d\d?[/.-](?:\d\d?|{MONTH})[/.-]
      | \b{MONTH}-
    )(\d\d)[AEF]?(?![\w%/-]|[.,]\d|\s\(\d{{4}}\))""",
    re.VERBOSE | re.IGNORECASE,
)


def model_years(text: str) -> list[str]:
    """The years that a model sees in a text."""
    return [year for year in _FOUR_DIGITS.findall(spell_years(text)) if looks_like_year(year)]


def spell_years(text: str) -> str:
    """Put the plain year after any other spelling of it: `FY24` becomes `FY24 (2024)`."""

    def short(match: re.Match[str]) -> str:
        return f"{match[0]} ({20 if int(match[1]) <= LAST_SHORT_YEAR else 19}{match[1]})"

    if not _TWO_DIGITS.search(text):
        return text
    joined = _JOINED_YEAR.sub(lambda match: f"{match[0]} ({match[1] or match[2]})", text)
    return _SHORT_YEAR.sub(short, joined)
