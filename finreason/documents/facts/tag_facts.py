"""A fact for each inline XBRL tag: its members say whose it is, on what basis and of which part."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from finreason.core.calendar import Calendar
from finreason.core.report_facts import ReportFact
from finreason.documents.facts.xbrl import Member, Tag
from finreason.rules.finance.concepts import concepts_by_tag
from finreason.rules.finance.wording import spelled_out

_EVERY_SEGMENT = "Operating Segments"
_UK_GROUP = Member("GroupCompanyDataDimension", "Consolidated")
_SHARE_CLASS = re.compile(r"(?:Common|Capital)Class([A-D])Member")
_OPERATIONS = re.compile(r"(Continuing|Discontinued)Operations")
# The members of US-GAAP, IFRS and the FRC's taxonomies that name a basis, and no part.
_BASES = {
    "Consolidated|Successor.*": ("entity", "group"),
    "ParentCompany|Separate": ("entity", "parent"),
    "Predecessor.*": ("entity", "predecessor"),
    "ScenarioActual": ("scenario", "actual"),
    "ScenarioForecast": ("scenario", "forecast"),
    "ScenarioPlan": ("scenario", "budget"),
    "Minimum|BottomOfRange": ("bound", "low"),
    "Maximum|TopOfRange": ("bound", "high"),
    "Restated(?:Amount)?": ("basis", "statutory"),
    "ScenarioPreviouslyReported|PreviouslyStated": ("basis", "as first reported"),
    "RestatementAdjustment|PriorPeriodIncreaseDecrease": ("basis", "restatement"),
    "ProForma": ("basis", "pro forma"),
    "(?:Segment)?ContinuingOperations": ("basis", "continuing operations"),
    "(?:Segment)?DiscontinuedOperations": ("basis", "discontinued operations"),
    "Exceptional": ("basis", "exceptional items"),
    "Non-exceptional": ("basis", "before exceptional items"),
}


class TagFacts:
    def __init__(self, tags: Sequence[Tag | None], calendar: Calendar) -> None:
        self.tags, self._calendar = tags, calendar
        self._used: set[int] = set()
        # In UK group accounts it is the group that has a member, and the parent that has none.
        is_uk_group = any(tag and _UK_GROUP in tag.context.members for tag in tags)
        self._unmarked = {"entity": "parent"} if is_uk_group else {}

    def at(
        self, indices: Sequence[int], label: str, fields: dict[str, Any]
    ) -> Iterator[ReportFact]:
        """`fields` say where the tags stand."""
        for index in indices:
            self._used.add(index)
            if tag := self.tags[index]:
                concept, segment, basis = _meaning(tag.name, tag.context.members)
                when = self._calendar.dated(tag.context.start, tag.context.end)._asdict()
                said = {"printed": tag.printed, **fields, **self._unmarked, **basis, **when}
                yield ReportFact(
                    concept,
                    label or spelled_out(tag.name),
                    segment,
                    tag.value,
                    tag.unit,
                    scale=tag.scale,
                    tag=tag.name,
                    **said,
                )

    def unused(self) -> Iterator[ReportFact]:
        """Those that are hidden, or stand in a label."""
        rest = [index for index in range(len(self.tags)) if index not in self._used]
        return self.at(rest, "", {"source": "inline XBRL", "passage": -1})


@lru_cache(maxsize=2**12)
def _meaning(
    name: str, members: tuple[Member, ...]
) -> tuple[str | None, str | None, dict[str, str]]:
    """The concept, the segment and the basis."""
    concept, parts, basis = concepts_by_tag().get(name), [], {}
    if concept and concept.unit != "money" and (operations := _OPERATIONS.search(name)):
        basis["basis"] = f"{operations[1].lower()} operations"
    for axis, member in members:
        bare = member.removesuffix("Member")
        if own := concepts_by_tag().get(f"{name}/{member}"):
            concept = own
        elif share_class := _SHARE_CLASS.fullmatch(member):
            basis["share_class"] = share_class[1]
        elif said := [own for pattern, own in _BASES.items() if re.fullmatch(pattern, bare)]:
            basis.update(said)
        else:
            parts.append(spelled_out(bare.removesuffix("Segment") or axis.removesuffix("Axis")))
            if axis == "ConsolidatedEntitiesAxis" and "Subsidiar" in member:
                basis["entity"] = "subsidiary"
    named = [part for part in parts if part != _EVERY_SEGMENT] or parts
    return concept.name if concept else None, ", ".join(named) or None, basis
