"""Whether figures from several filings are on one basis, as the periods that they share show."""

from collections.abc import Sequence
from typing import NamedTuple

from finreason.ask.executing.concept_facts import rounding_of
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.spans import span_of
from finreason.core.report_facts import PER_SHARE, SHARES, ReportFact
from finreason.rules.finance.concepts import concepts

_SPLITS = (1.25, 4 / 3, 1.5, 2.5, *range(2, 51), 60, 75, 80, 100)
_SHARE_COUNTS = ("shares_diluted", "shares_basic", "shares_outstanding")
_SPLIT_OR_MERGER = 1.45  # a change in the number of shares that needs an overlap to explain it


class Restatement(NamedTuple):
    cited: Cited  # the figure that is on the earlier basis
    evidence: str
    factor: float | None  # that puts it on the later basis, where the cause is a stock split


def restatements(cited: Sequence[Cited], until: str, index: FactIndex) -> list[Restatement]:
    """Of figures from filings earlier than `until`, those whose line has changed by then."""
    later = index.files[index.files.index(until) :]
    found = (
        _restated(own, later[: later.index(own.file)], index) for own in cited if own.file != until
    )
    return [own for own in found if own]


def _restated(cited: Cited, later_files: list[str], index: FactIndex) -> Restatement | None:
    restatement, reached = _along_line(cited, later_files, index)
    if restatement or reached == later_files[0] or not _counts_shares(cited.fact):
        return restatement
    # Its own line shares no period with the latest filing, but the number of shares may.
    for concept in _SHARE_COUNTS:
        for count in [own for own in index.of_concept(concept) if own.file == cited.file][:1]:
            split, further = _along_line(count, later_files, index)
            if split:
                return Restatement(cited, split.evidence, _factor_of(cited, split.factor))
            if further == later_files[0]:
                return None
    return _unexplained_shares(cited, reached, later_files[0], index)


def _factor_of(cited: Cited, of_shares: float | None) -> float | None:
    return 1 / of_shares if of_shares and _unit_of(cited.fact) != SHARES else of_shares


def _along_line(
    cited: Cited, later_files: list[str], index: FactIndex
) -> tuple[Restatement | None, str]:
    """With the latest filing that shared periods lead to."""
    line = index.line_of(cited)
    periods = {
        file: {span_of(own.fact): own.fact for own in reversed(line) if own.file == file}
        for file in (cited.file, *later_files)
    }
    earlier, evidence, factor = cited.file, [], 1.0
    for file in reversed(later_files):
        shared = [
            (old, periods[file][span])
            for span, old in periods[earlier].items()
            if span.year and span in periods[file]
        ]
        if changed := [(old, new) for old, new in shared if not _agree(old, new, 1)]:
            old, new = changed[0]
            evidence.append(
                f'"{new.label}" for {span_of(new)} is {old.printed} in {earlier} '
                f"and {new.printed} in {file}"
            )
            factor *= _split(shared) or 0
        earlier = file if shared else earlier
    return Restatement(cited, "; ".join(evidence), factor or None) if evidence else None, earlier


def _agree(old: ReportFact, new: ReportFact, factor: float) -> bool:
    slack = (rounding_of(old) * factor + rounding_of(new)) / 2
    is_exact = factor == 1 and rounding_of(old) == rounding_of(new)
    return abs(abs(old.value) * factor - abs(new.value)) <= (slack / 2 if is_exact else slack)


def _split(shared: list[tuple[ReportFact, ReportFact]]) -> float | None:
    """The one simple ratio that explains every shared period."""
    if not _counts_shares(shared[0][0]):
        return None
    factors = (*_SPLITS, *(1 / own for own in _SPLITS))
    fitting = [own for own in factors if all(_agree(old, new, own) for old, new in shared)]
    return fitting[0] if len(fitting) == 1 else None


def _counts_shares(fact: ReportFact) -> bool:
    return _unit_of(fact) == SHARES or PER_SHARE in _unit_of(fact)


def _unit_of(fact: ReportFact) -> str:
    return concepts()[fact.concept].unit if fact.concept else fact.unit


def _unexplained_shares(
    cited: Cited, earlier: str, later: str, index: FactIndex
) -> Restatement | None:
    for concept in _SHARE_COUNTS:
        counts = [
            next((own.fact for own in index.of_concept(concept) if own.file == file), None)
            for file in (earlier, later)
        ]
        old, new = counts
        if old and new and min(old.value, new.value) > 0:
            if max(old.value / new.value, new.value / old.value) < _SPLIT_OR_MERGER:
                return None
            said = f"there are {old.value:,.0f} shares in {earlier} and {new.value:,.0f} in {later}"
            return Restatement(cited, said, None)
    return None
