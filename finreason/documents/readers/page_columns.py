"""Cuts a PDF's page into the columns that it is read in.

A gutter and the gap between two columns of a table look alike. The order in which the words were
drawn tells them apart: a table is drawn row by row, and a page column by column.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from finreason.documents.tables.figures import is_value

_GUTTER = 0.8  # of the height of the text
_FOLD = 12  # points, clear on either side
_WORDS_IN_A_CELL = 12  # so many may be drawn between two neighbours in a table's row
_WORDS_IN_A_ROW = 60
_LEAST_LINES = 3
_LINES_IN_A_CELL = 9  # a shorter stretch beside rows of figures may be their wrapped cells
_LINES_THAT_LEAD_ON = 8
_MOST_CUTS = 6  # within one another
_MOST_GUTTERS = 12  # that are tried
_LEFT = attrgetter("left")


class PlacedWord(NamedTuple):
    text: str
    left: float
    right: float
    middle: float
    height: float
    order: int = 0  # in which it was drawn


Lines = list[list[PlacedWord]]


def lines_of(words: list[PlacedWord]) -> Lines:
    lines: Lines = []
    for word in sorted(words, key=attrgetter("middle"), reverse=True):
        if lines and lines[-1][0].middle - word.middle < 0.5 * word.height:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=_LEFT) for line in lines]


def facing_pages(lines: Lines, fold: float | None) -> list[Lines]:
    """One page, or two if no word is near the fold and each side makes sense alone."""
    words = [word for line in lines for word in line]
    if fold is None or any(own.left - _FOLD < fold < own.right + _FOLD for own in words):
        return [lines]
    left = lines_of([word for word in words if word.left < fold])
    right = lines_of([word for word in words if word.left > fold])
    # A picture's page has only its caption.
    are_pages = _stands_alone(left) and (_stands_alone(right) or len(right) < _LEAST_LINES)
    return list(filter(None, (left, right))) if are_pages else [lines]


def in_reading_order(lines: Lines, depth: int = 0) -> Iterator[Lines]:
    """What stands above two columns, then the left one, the right one, and what stands below."""
    runs = [(x, *run) for x in _gutters(lines) for run in _runs(lines, x)]
    if not runs or depth == _MOST_CUTS:
        yield from [lines] if lines else []
        return
    x, start, end = max(runs, key=lambda run: (run[2] - run[1], -run[0]))
    words = [word for line in lines[start:end] for word in line]
    left, right = [w for w in words if w.left < x], [w for w in words if w.left >= x]
    for part in (lines[:start], lines_of(left), lines_of(right), lines[end:]):
        yield from in_reading_order(part, depth + 1)


def _gutters(lines: Lines) -> list[float]:
    """Where words begin that were not drawn with those to their left."""
    edges = Counter(
        int(word.left) - 1
        for line in lines
        for before, word in pairwise(line)
        if word.order != before.order + 1
        and word.left - before.right > _GUTTER * word.height
        and not _is_one_row(before, word)
    )
    if edges.total() < _LEAST_LINES - 1:
        return []
    common = [edge for edge, _ in edges.most_common(_MOST_GUTTERS)]
    # A heading or a note's number may hang out to the left of the text under it.
    hanging = {int(line[0].left) - 1 for line in lines} | edges.keys()
    return [*common, *sorted(x for x in hanging if 0 < common[0] - x < 40)[:_MOST_GUTTERS]]


def _is_one_row(before: PlacedWord, word: PlacedWord) -> bool:
    between = word.order - before.order
    return 0 < between <= _WORDS_IN_A_CELL or (
        0 < between <= _WORDS_IN_A_ROW and is_value(word.text)
    )


def _runs(lines: Lines, x: float) -> Iterator[tuple[int, int]]:
    """Each stretch of lines that has a column of its own on either side of `x`."""
    cuts = [bisect_left(line, x, key=_LEFT) for line in lines]

    def is_parted(index: int) -> bool:
        line, cut = lines[index], cuts[index]
        if cut and line[cut - 1].right > x:
            return False
        if not 0 < cut < len(line):
            return True
        before, word = line[cut - 1 : cut + 1]
        return word.left - before.right > _GUTTER * min(before.height, word.height) and (
            not _is_one_row(before, word)
        )

    for parted, run in groupby(range(len(lines)), is_parted):
        indices = list(run)
        if not parted or len(indices) < _LEAST_LINES:
            continue
        left = [lines[index][: cuts[index]] for index in indices]
        right = [lines[index][cuts[index] :] for index in indices]
        if not (_stands_alone(left) and _stands_alone(right) and _are_abreast(left, right)):
            continue
        around = (*lines[max(indices[0] - 1, 0) : indices[0]], *lines[indices[-1] + 1 :][:2])
        is_in_table = len(indices) < _LINES_IN_A_CELL and any(map(_has_figures, around))
        if not is_in_table or (_is_prose(left) and _is_prose(right)):
            yield indices[0], indices[0] + _length(left, right)


def _stands_alone(side: Lines) -> bool:
    """Prose, or figures with labels of their own."""
    lines = list(filter(None, side))
    worded = [line for line in lines if any(map(str.isalpha, line[0].text[:2]))]
    full = sum(len(line) > 3 or (len(line) > 1 and is_value(line[-1].text)) for line in worded)
    return full >= _LEAST_LINES - 1 and len(worded) > 0.35 * len(lines)


def _has_figures(line: list[PlacedWord]) -> bool:
    return any(b.left - a.right > b.height and is_value(b.text) for a, b in pairwise(line))


def _is_prose(side: Lines) -> bool:
    lines = list(filter(None, side))
    unbroken = (all(b.left - a.right < b.height for a, b in pairwise(own)) for own in lines)
    full = sum(is_one and len(line) > 4 for is_one, line in zip(unbroken, lines, strict=True))
    return 2 * full > len(lines)


def _are_abreast(left: Lines, right: Lines) -> bool:
    on_left, on_right = ([i for i, line in enumerate(side) if line] for side in (left, right))
    return min(on_left[-1], on_right[-1]) > max(on_left[0], on_right[0])


def _length(left: Lines, right: Lines) -> int:
    """Without a short heading at the foot, which was drawn after both columns and follows them."""
    drawn = [[line[0].order for line in side if line] for side in (left, right)]
    if median(drawn[0]) < median(drawn[1]):
        for index in range(max(len(left) - _LINES_THAT_LEAD_ON, _LEAST_LINES), len(left)):
            above = [line[0].order for line in right[:index] if line]
            below = min((line[0].order for line in right[index:] if line), default=1e9)
            if above and left[index] and max(above) < left[index][0].order < below:
                return index
    return len(left)
