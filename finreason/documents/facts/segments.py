"""The segment whose section a table or a sentence stands in."""

import re
from collections.abc import Sequence

from finreason.core.report import Passage, Sentence
from finreason.core.report_facts import ReportFact
from finreason.documents.facts.reconciling import AGREES
from finreason.rules.finance.wording import Words, words_of

_TELLING = ("revenue", "operating_income")
_ONE_SEGMENT = re.compile(
    r"(?!.*\b(?:by|reportable|operating|business|other|each|per|one|single|of)\b)"
    r"((?:\S+ ){1,4})(?:segment|division)(?: results| review| overview)?",
    re.IGNORECASE,
)
_AROUND_A_NAME = re.compile(r"(?: (?:segment|division|business|results|review|overview))+$", re.I)
_NO_PART = words_of("other corporate product service net revenue segment elimination operating all")
# What a report turns to once it has done with its segments.
_OF_THE_WHOLE = re.compile(
    r"liquidity|financial (?:condition|position|review|statements)|critical accounting|consolidated"
    r"|corporate|non-gaap|market risk|cash flows?|capital|reconcil|\bgroup\b|unallocated|tax"
    r"|\b(?:non-?operating|interest|other) (?:income|expense)|geograph|\btotal\b|balance sheet"
    r"|\bby\b|forward-looking|dividend|guidance|per share|segments",
    re.IGNORECASE,
)
_SENTENCES_A_SEGMENT_REACHES = 60
# Once a segment has had a table, only such a heading is still about it.
_OF_ANY_PART = re.compile(
    r"^(?:net |operating |gross |segment |adjusted |selected )*(?:revenues?|sales|income|earnings"
    r"|profit|margin|expenses|volumes?|results|statistics|outlook|EBIT\w*)$|\b(?:compared|versus)\b",
    re.IGNORECASE,
)


def with_segment_sections(
    read: Sequence[ReportFact], resolved: Sequence[ReportFact], passages: Sequence[Passage]
) -> list[ReportFact]:
    """`read` are the same facts before they were reconciled, with their rows' own concepts."""
    resolved = _with_one_spelling(resolved)
    parts = {fact.segment for fact in resolved if fact.concept in _TELLING and fact.segment}
    names = {words: name for name in sorted(parts) if (words := words_of(name)) - _NO_PART}
    # A table that repeats the statements' figures is the whole company's, wherever it stands.
    whole = {
        fact.passage
        for fact in resolved
        if fact.statement
        or (fact.concept and not fact.segment and (fact.tag or fact.confidence == AGREES))
    }
    sections = _sections(passages, names, whole)
    return [
        fact._replace(segment=sections[fact.passage], concept=before.concept, confidence=0.8)
        if fact.passage in sections and fact.passage not in whole and not (fact.segment or fact.tag)
        else fact
        for before, fact in zip(read, resolved, strict=True)
    ]


def _with_one_spelling(facts: Sequence[ReportFact]) -> list[ReportFact]:
    """`Express`, for `EXPRESS` and `Express segment` too."""
    printed = dict.fromkeys(fact.segment for fact in facts if fact.segment and not fact.tag)
    bare = {name: re.sub(r"(?i)(?<=\w) segment$", "", name) for name in printed}
    usual = {own.lower(): own for own in sorted(bare.values(), key=str.isupper, reverse=True)}
    spelt = {name: own for name in bare if (own := usual[bare[name].lower()]) != name}
    return [
        fact._replace(segment=spelt[fact.segment])
        if fact.segment in spelt and not fact.tag
        else fact
        for fact in facts
    ]


def _sections(
    passages: Sequence[Passage], names: dict[Words, str], whole: set[int]
) -> dict[int, str]:
    found: dict[int, str] = {}
    segment, start, has_table, is_in_capitals = "", 0, False, False
    for index, passage in enumerate(passages):
        if isinstance(passage, Sentence) and (heading := passage.heading):
            called = _ONE_SEGMENT.fullmatch(heading)
            known = names.get(words_of(_AROUND_A_NAME.sub("", heading)))
            if known or called:
                segment = known or (called[1].strip() if called else "")
                start, has_table, is_in_capitals = index, False, heading.isupper()
            elif (
                passage.opens_note
                or _OF_THE_WHOLE.search(heading)
                or heading.isupper()
                or (has_table and not is_in_capitals and not _OF_ANY_PART.search(heading))
            ):
                segment = ""
        elif not isinstance(passage, Sentence):
            segment, has_table = "" if index in whole else segment, True
        if segment and index - start <= _SENTENCES_A_SEGMENT_REACHES:
            found[index] = segment
    return found
