"""Scores a reading of a filing's untagged copy against every figure that the filing tags.

The tags are read here without our reader, so that the key does not share its mistakes. A tag is
compared with the facts of that very printed figure, found by lining up the two runs of numbers.
"""

import re
from datetime import date
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from finreason.rules.finance.wording import word_of

MONTH = r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
DATE = re.compile(rf"{MONTH}\s+\d\d?\b|\b(?:19|20)\d\d\b")
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?|\.\d+")
DASH = re.compile(r"[\s$%()]*[-\u2012-\u2015]+[\s%)]*")
WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]+|\d+|[A-Z]")
# Members that only say how the others are to be taken, and words that tell no two members apart.
STRUCTURAL = re.compile(
    "OperatingSegments|ReportableSegments?|FairValueMeasurementsRecurring|SubsequentEvent"
    "|Consolidated|Minimum|Maximum|Parent|ReportableSegmentAggregation.*|.*ConcentrationRisk"
)
COMMON = {"member", "segment", "other", "net", "including", "portion", "attributable", "input"}
SPELLINGS = {
    **{"U.S.": "US", "United States": "US", "USD": "Dollar", "EUR": "Euro"},
    **{"Nondesignated": "NotDesignated", "AllOther": "Other"},
}
NEARBY = 3_000  # characters before a figure, in which its dimension could have been read


class Tagged(NamedTuple):
    name: str
    value: float | None
    unit: str
    start: date | None
    end: date
    members: list[str]
    is_in_table: bool
    before: str  # the text that leads up to it


def printed_figures(html):
    """Each number that a reader sees, in order, with the tags around it. Most have none."""
    contexts = {own.get("id"): context_of(own) for own in html.iter("{*}context")}
    units = {
        own.get("id"): "/".join(m.text.strip() for m in own.iter("{*}measure"))
        for own in html.iter("{*}unit")
    }
    figures, seen = [], []
    walk = etree.iterwalk(html, events=("start", "end"))
    for event, element in walk:
        kind, text = (
            etree.QName(element).localname,
            element.tail if event == "end" else element.text,
        )
        if event == "start" and kind in ("header", "head"):
            walk.skip_subtree()
        elif event == "start" and kind == "nonFraction":
            walk.skip_subtree()
            text = "".join(element.itertext()).strip()
            row = next(element.iterancestors("{*}tr"), None)
            is_in_table = row is not None and len("".join(row.itertext())) < 400
            before = " ".join(seen[-400:])[-NEARBY:]
            tags = [
                Tagged(
                    own.get("name"),
                    value_of(own, text),
                    units[own.get("unitRef")],
                    *contexts[own.get("contextRef")],
                    is_in_table,
                    before,
                )
                for own in element.iter("{*}nonFraction")
            ]
            figures += [(digits_of(text), tags)] if text else []
            seen.append(text)
        elif text and text.strip():
            seen.append(text.strip())
            numbers = [text] if DASH.fullmatch(text) else NUMBER.findall(DATE.sub("", text))
            figures += [(digits_of(number), []) for number in numbers]
    return figures


def context_of(element):
    days = {
        name: date.fromisoformat(own.text.strip()[:10])
        for name in ("startDate", "endDate", "instant")
        for own in element.iter(f"{{*}}{name}")
    }
    members = [own.text.strip().partition(":")[2] for own in element.iter("{*}explicitMember")]
    named = [own for own in members if not STRUCTURAL.fullmatch(own.removesuffix("Member"))]
    return days.get("startDate"), days.get("endDate") or days["instant"], named


def value_of(element, text):
    """Its size: a tag's sign is the taxonomy's choice, which is often not the printed one."""
    number = NUMBER.search(text)
    if not number:
        return 0.0 if DASH.fullmatch(text) else None  # in words, which any fact there gets right
    return float(f"{number[0].replace(',', '')}e{element.get('scale', 0)}")


def digits_of(printed):
    number = NUMBER.search(printed)
    return number[0].replace(",", "") if number else "0" if DASH.fullmatch(printed) else printed


def lined_up(figures, facts):
    """Each tag, with the facts that were read from its figure."""
    places = groupby(facts, lambda fact: (fact.passage, fact.row, fact.cell, fact.printed))
    read = [(digits_of(printed), list(own)) for (*_, printed), own in places]
    found = {}
    left, right = list(range(len(figures))), list(range(len(read)))
    for is_leftover in (False, True):  # the second time for whatever was read out of order
        texts = [figures[i][0] for i in left], [read[i][0] for i in right]
        for a, b, size in SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks():
            if not is_leftover or len("".join(texts[0][a : a + size])) > 3:
                found |= dict(zip(left[a : a + size], right[b : b + size], strict=True))
        taken = set(found.values())
        left = [i for i in left if i not in found and figures[i][1]]
        right = [i for i in right if i not in taken]
    for index, (_, tags) in enumerate(figures):
        yield from ((tag, read[found[index]][1] if index in found else []) for tag in tags)


def faults(tag, facts):
    """What is wrong with the best of the facts, by field, and that fact."""
    if not facts:
        return {"found": "in words" if tag.value is None else "no fact"}, None
    checks = {"value": wrong_value, "unit": wrong_unit, "period": wrong_period}
    checks["dimension"] = wrong_dimension
    judged = [
        ({field: fault for field, check in checks.items() if (fault := check(tag, fact))}, fact)
        for fact in facts
    ]
    return min(judged, key=lambda own: len(own[0]))


def wrong_value(tag, fact):
    if tag.value is None or abs(abs(fact.value) - tag.value) <= 1e-9 * tag.value:
        return None
    return f"{abs(fact.value) / tag.value:.0e} times the tag's" if tag.value else "not zero"


def wrong_unit(tag, fact):
    if money := re.fullmatch(r"iso4217:(\w+)(/.*)?", tag.unit):
        expected = money[1] + (" per share" if money[2] else "")
    else:
        expected = "shares" if tag.unit.endswith("shares") else "number"
    is_number = fact.unit != "shares" and not re.match(r"[A-Z]{3}|per share", fact.unit)
    read = "number" if is_number else fact.unit
    return None if read == expected else f"{fact.unit or 'none'} for {expected}"


def wrong_period(tag, fact):
    """A length that is left unstated passes for a balance and for a whole year."""
    if fact.period_end is None:
        return "none"
    if abs((fact.period_end - tag.end).days) > 1:
        return "another end"
    months = round((tag.end - tag.start).days / 30.44) if tag.start else 0
    if fact.months is None:
        return None if months in (0, 12) else "no length"
    if bool(months) != bool(fact.months):
        return "a balance for a flow" if months else "a flow for a balance"
    return None if abs(fact.months - months) <= 1 else "another length"


def wrong_dimension(tag, fact):
    """A member is found if half of the words of its name are."""
    fields = (fact.label, fact.segment, fact.section, fact.column, fact.title, fact.heading)
    said = f"{fact.due_year} {'' if fact.is_default_basis else ' '.join(fact.full_basis)}"
    described = stems(" ".join(filter(None, (*fields, fact.sentence, said))))
    for member in tag.members:
        words = stems(member) - stems(" ".join(COMMON)) or stems(member.removesuffix("Member"))
        if 2 * len(words & described) < len(words):
            is_printed = 2 * len(words & stems(tag.before)) >= len(words)
            return "printed above it" if is_printed else "not printed in those words"
    return None


def stems(text):
    for spelling, usual in SPELLINGS.items():
        text = text.replace(spelling, usual)
    return {word_of(word.lower())[:5] for word in WORD.findall(text)} - {""}
