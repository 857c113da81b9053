"""The lines of earnings per share, which often leave it to a heading to say what they are."""

import re

from finreason.core.basis import read_basis
from finreason.documents.facts.rows import FactRow
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import words_of

_PER_SHARE = re.compile(r"\bper\b.{0,30}\b(?:share|unit)|\beps\b")
_CENTS = re.compile(r"(?<![\d,])\d{0,4}\.\d{1,4}\b")
_OF_EARNINGS = frozenset({"income", "basic", "diluted", "continuing", "discontinued", "class"})
_OF_OTHERS = frozenset(
    {"dividend", "average", "effect", "adjusted", "gaap", "nongaap", "underlying", "extraordinary"}
    | {"number", "outstanding", "used", "headline", "core", "impact", "before", "preferred", "gain"}
)


def settle_per_share(rows: list[FactRow]) -> None:
    """Under `Diluted earnings per share:`, a line called `Net income` is not an amount of money."""
    counts: dict[object, FactRow] = {}
    for row in rows:
        label, sections = row.label.lower(), [title.lower() for title in row.sections[-2:]]
        whole = " ".join([*sections, label])
        if not _PER_SHARE.search(whole):
            continue
        said = (re.findall("basic|dilut", text) for text in (label, *reversed(sections)))
        kinds, words = next(filter(None, said), []), words_of(label)
        if kinds and row.concept in ("shares_basic", "shares_diluted"):
            row.concept = "shares_diluted" if "dilut" in kinds else "shares_basic"
            earlier = counts.get((row.concept, row.sections))
            if earlier and "dilut" in kinds and not _names_kind(earlier):
                earlier.concept = None  # the basic count, to which the options are then added
            counts[row.concept, row.sections] = row
        if not any(_CENTS.search(figure.cell.printed) for figure in row.figures[:2]):
            continue
        is_earnings = not (words | words_of(" ".join(sections[-1:]))) & _OF_OTHERS
        if kinds and is_earnings and (words & _OF_EARNINGS or not words):
            if not words or row.concept is None or concepts()[row.concept].unit == "money":
                row.concept = "eps_diluted" if "dilut" in kinds else "eps_basic"
                row.confidence = 0.9
        elif row.concept and concepts()[row.concept].unit == "money":
            row.concept = None


def _names_kind(row: FactRow) -> bool:
    return bool(re.search(r"dilut|class", row.label, re.IGNORECASE))


def share_basis(row: FactRow) -> tuple[str, str]:
    """The class of shares, and the operations, that a line of them or per share is for."""
    said: dict[str, str] = {}
    for text in (*row.sections[-2:], row.label):
        said |= read_basis(text)
    basis = said.get("basis", "")
    return said.get("share_class", ""), "" if basis == "statutory" else basis
