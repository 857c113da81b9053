"""Takes out running heads and footers, which would read as tables, and numbers pages by them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from finreason.documents.blocks import Block, Grid, Paragraph, Row
from finreason.documents.labels import stated_unit

_LEAST_PAGES = 3
_LEAST_PAGES_WITH_A_HEAD = 8
_LINES_IN_A_HEAD = 4
_LINES_ON_A_PAGE = 50
_LONGEST = 100
_NUMBERED = re.compile(
    r"(\d{1,3})(?: \|? ?(\D.*))?|(?:(.*(?:\D|20\d\d)) |Page )(\d{1,3})(?: of \d+)?"
)

_Line = Paragraph | Row


def without_running_heads(pages: list[list[Row]]) -> Iterator[Row]:
    """The first of each stays, and so does a note on units, which every table under it needs."""
    tops = [[row for row in page if row.spans][:_LINES_IN_A_HEAD] for page in pages]
    counts = Counter(row.text for top in tops for row in top if len(row.spans) == 1)
    seen: set[str] = set()
    for page, top in zip(pages, tops, strict=True):
        heads = takewhile(lambda row: counts[row.text] >= _LEAST_PAGES_WITH_A_HEAD, top)
        repeated = {id(row) for row in heads if row.text in seen and not any(stated_unit(row.text))}
        seen.update(row.text for row in top)
        yield from (row for row in page if id(row) not in repeated)


def without_footers(blocks: list[Block]) -> list[Block]:
    """A block with no page of its own gets the number of the next footer."""
    pages = _page_numbers(blocks)
    kept: list[Block] = []
    numbers = [pages[id(line)] for block in blocks for line in _lines(block) if id(line) in pages]
    page, reach = None, 0.0
    for block in reversed(blocks):
        lines: list[_Line] = []
        for line in reversed(_lines(block)):
            if id(line) in pages:
                page = numbers.pop()
                # Where the count starts afresh, pages with no number may lie before.
                reach = math.inf if numbers and 0 < page - numbers[-1] <= 2 else _LINES_ON_A_PAGE
            else:
                reach -= 1
                lines.append(replace(line, page=page) if reach > 0 and not line.page else line)
        if isinstance(block, Paragraph):
            kept += [line for line in lines if isinstance(line, Paragraph)]
        elif lines:
            kept.append(replace(block, rows=[row for row in lines[::-1] if isinstance(row, Row)]))
    return kept[::-1]


def _lines(block: Block) -> list[_Line]:
    return list(block.rows) if isinstance(block, Grid) else [block]


def _page_numbers(blocks: list[Block]) -> dict[int, int]:
    """By id, the lines whose words recur far apart with a number that counts up."""
    series: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for place, block in enumerate(blocks):
        for line in _lines(block):
            if isinstance(line, Row) and len(line.spans) > 3:
                continue
            text = " ".join(line.text[: _LONGEST + 1].split())
            if len(text) <= _LONGEST and (match := _NUMBERED.fullmatch(text)):
                words = (match[2] or match[3] or "").strip(" |")
                series[words].append((id(line), int(match[1] or match[4]), place))
    pages: dict[int, int] = {}
    for words, lines in series.items():
        if re.fullmatch(r"note|item|exhibit|level|table|schedule|tier|step|year", words, re.I):
            continue
        steps = [(a, b) for a, b in pairwise(lines) if 0 < b[1] - a[1] <= 2 and b[2] > a[2] + 1]
        if len(steps) >= max(_LEAST_PAGES - 1, 0.6 * (len(lines) - 1)):
            found = lines if words else [line for step in steps for line in step]
            pages |= {key: number for key, number, _ in found}
    return pages
