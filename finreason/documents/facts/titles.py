"""What is said around each table and sentence: its heading, its note, and the sentence before."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from finreason.core.basis import read_basis
from finreason.core.periods import Period, find_periods
from finreason.core.report import Passage, Sentence
from finreason.documents.headings import NAVIGATION, heading_in, run_in_heading, without_period
from finreason.documents.labels import names_statement, without_unit

_INTRODUCES = re.compile(
    r":\W*$|\b(?:following|follows|tables? below|below table|(?:summari[sz]ed|shown|presented"
    r"|set out) below)\b(?! the| our| a)",
    re.IGNORECASE,
)
_POINTS_TO_TABLE = re.compile(
    r"^(?:the )?(?:following|below)(?: tables?)? (?:\w+ly |also )?(?:is|are|sets? (?:forth|out)"
    r"|\w+s|present|show|summari[sz]e|provide|reflect)\b"
    r"(?: an? \w+ of| (?:information|details) \w+(?: to)?)?(?: the| our)?"
    r"|^the tables? below \w+(?: forth| out)?(?: the| our)?"
    r"|^(?:the|our|a summary of(?: the| our)?) "
    r"|,? (?:(?:was|were|is|are) )?(?:(?:summari[sz]ed|presented|shown) )?(?:as follows|below)\W*$"
    r"|,? (?:(?:was|were|is|are) )?\w+ (?:of |in )?the following(?: \w+)?\W*$|[\s.:,]+$",
    re.IGNORECASE,
)
_BOUGHT = re.compile(r"\b(?:acquired|(?:completed|closed) .{0,30}(?:acquisition|merger))")
_OF_LABELS = re.compile(r"\b(?:date|maturity|location|classification)\b", re.IGNORECASE)
_NOTES_TO = re.compile(r"notes (?:to|forming part of) (.{0,40})(?:statements|accounts)", re.I)
_OF_THE_PARENT = re.compile(r"(?:the )?(?:parent|company|stand-?alone|separate)\b(?!.* and )", re.I)
_LONGEST_LEAD_IN = 300
_LONGEST_TITLE = 200
_SENTENCES_A_LEAD_IN_REACHES = 2
_WORDS_IN_A_SENTENCE = 8
_LINES_A_TITLE_REACHES = 5
_PASSAGES_IN_A_PAGE_HEAD = 3
_LEAST_PAGES_WITH_A_HEAD = 3
_MOST_USES_OF_A_HEADING = 15


class Surroundings(NamedTuple):
    heading: str = ""
    note: str = ""
    lead_in: str = ""
    entity: str = ""  # where a line such as `Notes to the company's accounts` stands over it
    runs_on: bool = False  # no prose stands between it and the table before
    deal_day: Period | None = None  # on which the note last said that something was bought
    page_heads: frozenset[str] = frozenset()  # of the whole document


def surroundings_of(passages: Sequence[Passage]) -> list[Surroundings]:
    """One for each passage."""
    found: list[Surroundings] = []
    now, since_lead_in = Surroundings(page_heads=_page_heads(passages)), 0
    for index, passage in enumerate(passages):
        found.append(now)
        if not isinstance(passage, Sentence):
            # `The following tables` introduces the next one too, if nothing comes between.
            now, since_lead_in = now._replace(runs_on=True), _SENTENCES_A_LEAD_IN_REACHES
            continue
        text = passage.text
        if passage.opens_note:
            now = now._replace(deal_day=None)
        elif text[:3] in ("On ", "In ") and _BOUGHT.search(text):
            days = [own for own in find_periods(text[:30]) if own.year and own.month]
            now = now._replace(deal_day=days[0]) if days else now
        if notes := _NOTES_TO.match(text):
            is_parents = _OF_THE_PARENT.match(notes[1]) and not _is_in_contents(passages, index)
            now = now._replace(entity="parent" if is_parents else "")
        elif passage.heading in now.page_heads:
            continue
        elif passage.heading:
            note = passage.heading if passage.opens_note else now.note
            if names_statement(passage.heading) and "entity" in (
                said := read_basis(passage.heading)
            ):
                note = now.note if now.note != passage.heading else ""
                now = now._replace(entity="") if said["entity"] == "group" else now
            is_spent = since_lead_in >= _SENTENCES_A_LEAD_IN_REACHES or note != now.note
            now = now._replace(
                heading=passage.heading, note=note, lead_in="" if is_spent else now.lead_in
            )
        if notes or (passage.heading and not run_in_heading(text)):
            continue
        if _introduces(text) and len(text.split()) > 3:
            text = text.removeprefix(passage.heading).lstrip(" :\u2014")
            now, since_lead_in = now._replace(lead_in=text[:_LONGEST_LEAD_IN], runs_on=False), 0
        elif (
            text.count(" ") >= _WORDS_IN_A_SENTENCE
            and text[0] != "("
            and not NAVIGATION.match(text)
        ):
            since_lead_in += 1
            is_spent = since_lead_in > _SENTENCES_A_LEAD_IN_REACHES
            now = now._replace(lead_in="" if is_spent else now.lead_in, runs_on=False)
    return found


def _is_in_contents(passages: Sequence[Passage], index: int) -> bool:
    """There a statement's title stands just above, with no table under it."""
    for passage in reversed(passages[max(index - 3, 0) : index]):
        if not isinstance(passage, Sentence):
            return False
        if names_statement(passage.text):
            return True
    return False


def _introduces(text: str) -> bool:
    lower = text.lower()
    return (":" in text or "follow" in lower or "below" in lower) and bool(_INTRODUCES.search(text))


def _page_heads(passages: Sequence[Passage]) -> frozenset[str]:
    """Headings that stand at the top of page after page, or everywhere."""
    uses, at_top = Counter[str](), Counter[str]()
    page, on_page = None, 0
    for passage in passages:
        own = (
            passage.page
            if isinstance(passage, Sentence)
            else passage.rows and passage.rows[-1][0].page
        )
        page, on_page = own, on_page + 1 if own == page else 0
        if isinstance(passage, Sentence) and passage.heading:
            uses[passage.heading] += 1
            at_top[passage.heading] += bool(page) and on_page < _PASSAGES_IN_A_PAGE_HEAD
    return frozenset(
        heading
        for heading, count in uses.items()
        if count > _MOST_USES_OF_A_HEADING
        or at_top[heading] >= max(_LEAST_PAGES_WITH_A_HEAD, 0.8 * count)
        if not names_statement(heading)
    )


def subject_of(lead_in: str) -> str:
    """`Maturities of debt`, from `Maturities of debt were as follows (in millions):`."""
    subject = _POINTS_TO_TABLE.sub("", without_unit(lead_in)).strip()[:_LONGEST_TITLE]
    return subject[:1].upper() + subject[1:]


def title_of(corner: str, above: Sequence[str], sheet: str, around: Surroundings) -> str:
    """The nearest heading since the last table; failing that, the sentence that leads to this."""
    in_corner = heading_in(corner)
    nearest = (heading_in(line) for line in reversed(above[-_LINES_A_TITLE_REACHES:]))
    titles = (
        in_corner
        if len(without_period(in_corner).split()) > 2 and not _OF_LABELS.search(corner)
        else "",
        next((own for own in nearest if own and own not in around.page_heads), ""),
        subject_of(around.lead_in),
        in_corner,
        "" if re.fullmatch(r"Sheet ?\d*", sheet) else heading_in(sheet),
        _note_of(around),
    )
    return next(filter(None, titles), "")


def context_of(title: str, corner: str, around: Surroundings) -> str:
    """What else says what a table is about, from the outermost in."""
    said = (_note_of(around), around.heading, heading_in(corner), subject_of(around.lead_in))
    return " > ".join(own for own in dict.fromkeys(said) if own and own != title)


def _note_of(around: Surroundings) -> str:
    """A 10-K's item is too wide to say anything of a table."""
    return "" if re.search(r"(?i)financial statements|discussion and", around.note) else around.note
