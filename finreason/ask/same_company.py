"""Whether two filings are of one company."""

import re
from typing import NamedTuple

from finreason.core.report_facts import Filing

_LEGAL_FORMS = frozenset(
    """the and inc incorporated corp corporation co company plc ltd limited llc lp sa nv ag se
    holding holdings group com subsidiaries""".split()  # noqa: SIM905
)
_TELLING = ("revenue", "net_income", "total_assets", "total_liabilities", "operating_cash_flow")
_FEWEST_DIGITS = 3  # round figures agree by chance


class CompanyMarks(NamedTuple):
    name: str
    tickers: frozenset[str]
    figures: frozenset[tuple[object, ...]]  # concept, period and value

    @classmethod
    def of(cls, filing: Filing, ticker: str = "") -> "CompanyMarks":
        words = re.findall(r"\w+", re.sub(r"[.'\u2019](?!com\b)", "", filing.company or "").lower())
        figures = (
            (own.concept, own.period_end or own.fiscal_year, own.months, own.value)
            for own in filing.facts
            if own.concept in _TELLING and own.statement and not own.segment
            if len(f"{abs(own.value):.0f}".rstrip("0")) >= _FEWEST_DIGITS
        )
        return cls(
            "".join(word for word in words if word not in _LEGAL_FORMS),
            frozenset(filter(None, (filing.ticker, ticker))),
            frozenset(figures),
        )

    def match(self, other: "CompanyMarks") -> bool:
        """By a ticker, by the whole name, or, after a change of name, by the figures."""
        if self.tickers & other.tickers or (self.name and self.name == other.name):
            return True
        shared = {concept for concept, *_ in self.figures & other.figures}
        return bool(self.name and other.name) and len(shared) > 1
