"""From any format's blocks to sentences and tables, each table with what is said around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from finreason.core.context import when_slow
from finreason.core.numbers import DecimalMark, looks_like_year
from finreason.core.report import Passage, Sentence
from finreason.core.units import NO_UNIT, Unit
from finreason.documents.blocks import Block, Grid, Paragraph, check_cell_count
from finreason.documents.headings import heading_in, numbers_a_note, run_in_heading
from finreason.documents.labels import clean, stated_unit
from finreason.documents.prose import split_sentences
from finreason.documents.readers.footers import without_footers
from finreason.documents.tables.figures import choose_decimal_mark
from finreason.documents.tables.side_by_side import side_by_side
from finreason.documents.tables.tidy import tidy

_EVERY_FIGURE = re.compile(r"\b(?:all|unless|tabular|otherwise)\b", re.IGNORECASE)
_SENTENCES_A_NOTE_REACHES = 3
_LINES_ABOVE = 8


def understand(
    chapters: Sequence[Sequence[Block | Passage]], decimal: DecimalMark | None, has_footers: bool
) -> tuple[tuple[Passage, ...], ...]:
    if has_footers:
        chapters = [without_footers([b for b in own if isinstance(b, Block)]) for own in chapters]
    grids = [block for blocks in chapters for block in blocks if isinstance(block, Grid)]
    check_cell_count(sum(len(row.spans) for grid in grids for row in grid.rows))
    mark = decimal or choose_decimal_mark(
        [block for blocks in chapters for block in blocks if isinstance(block, Block)]
    )
    parted = (
        [
            own
            for block in blocks
            for own in (side_by_side(block) if isinstance(block, Grid) else [block])
        ]
        for blocks in chapters
    )
    return tuple(tuple(_passages(blocks, mark)) for blocks in parted)


def _passages(blocks: Sequence[Block | Passage], mark: DecimalMark) -> Iterator[Passage]:
    recent: list[Sentence] = []  # since the last table
    above: list[str] = []
    general = NO_UNIT  # from a note such as `All amounts are in millions`
    for index, block in enumerate(when_slow("Reading the tables", blocks)):
        if not isinstance(block, Block):
            yield block
            continue
        following = blocks[index + 1 : index + 2]
        for item in (
            tidy(block, mark, _unit_near(recent, following).within(general))
            if isinstance(block, Grid)
            else [block]
        ):
            if not isinstance(item, Paragraph):
                nearest = tuple(above[-_LINES_ABOVE:])
                yield replace(item, above=nearest)
                if len(item.rows) > 1:  # or it may be a stray heading of the next
                    recent, above = [], []
                continue
            if not (sentences := split_sentences(item, mark)):
                above += filter(looks_like_year, [item.text.strip()])  # and no page's number
                continue
            above.append(clean(item.text))
            sentences = _with_heading(sentences, above[-1])
            recent = (recent + sentences)[-_SENTENCES_A_NOTE_REACHES:]
            for sentence in sentences:
                if _EVERY_FIGURE.search(sentence.text):
                    general = stated_unit(sentence.text).within(general)
            yield from sentences


def _with_heading(sentences: list[Sentence], paragraph: str) -> list[Sentence]:
    """A heading is a paragraph of its own, or runs in as its first sentence."""
    if heading := heading_in(paragraph):
        is_note = numbers_a_note(paragraph)
        return [replace(own, heading=heading, opens_note=is_note) for own in sentences]
    first = sentences[0].text
    if heading := (heading_in(first) if len(sentences) > 1 else "") or run_in_heading(first):
        return [replace(sentences[0], heading=heading), *sentences[1:]]
    return sentences


def _unit_near(before: list[Sentence], after: Sequence[Block | Passage]) -> Unit:
    """The unit stated just above a table, or in a short note right under it."""
    under = [
        b.text for b in after if isinstance(b, Paragraph) and not b.text.rstrip().endswith(":")
    ]
    notes = [sentence.text for sentence in reversed(before)] + [t for t in under if len(t) < 60]
    return next(filter(any, map(stated_unit, notes)), NO_UNIT)
