"""HTML, as the SEC publishes it."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from lxml import etree

from finreason.core.context import when_slow
from finreason.core.errors import InputError
from finreason.documents.blocks import (
    MAX_COLUMNS,
    Block,
    Extracted,
    Paragraph,
    RawFile,
    Row,
    Span,
)
from finreason.documents.labels import MARK, clean
from finreason.documents.readers.plain import read_plain
from finreason.documents.readers.row_tables import HtmlTable, grids_of

MAX_DEPTH = 2_048  # libxml2's own limit
TAGGED_FIGURE = "ix:nonfraction"

_Tags = dict[etree._Element, int]

_UNSEEN_TAGS = {"head", "script", "style", "template", "noscript", "ix:header", "del", "s"}
_BLOCK_TAGS = {
    *("p", "div", "li", "dd", "dt", "blockquote", "section", "article", "center", "hr", "body"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "caption", "tr", "pre"),
}
_BREAK = "\0"  # which no text holds, and which `clean` turns into a space
_CHARSET = re.compile(rb"""(?:charset|encoding)=["']?(?!utf|iso-8859-1\b|us-ascii)([\w-]+)""", re.I)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_TAKES_NO_ROOM = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_HIDDEN_CLASS = re.compile(r"\.([\w-]+)\s*\{[^{}]*display\s*:\s*none", re.IGNORECASE)
_INDENT = re.compile(
    r"(?:padding-left|margin-left|text-indent|padding(?=:))\s*:(?:\s*[\w.]+ [\w.]+ [\w.]+ |\s*)"
    r"(-?\d+(?:\.\d+)?)(p[tx]|em|in)\s*(?:;|$)"
)
_POINTS = {"pt": 1, "px": 0.75, "em": 10, "in": 72}
_TYPED_TABLE = re.compile(r"<S>\s*<C>", re.IGNORECASE)  # of filings before 2001
_INLINE_XBRL = re.compile(r"""xmlns:([\w.-]+) ?= ?["']http://www\.xbrl\.org/\d+/inlineXBRL["']""")
_EXTENT = re.compile(r"\s*([0-9]{1,9})")
_MOST_HANGING_CELLS = 100
_RAISED = re.compile(r"vertical-align\s*:\s*super|(?<![-\w])top\s*:\s*-", re.IGNORECASE)


def read(file: RawFile) -> Extracted:
    declared = _CHARSET.search(file.data, 0, 2048)
    html = parse_html(file.text(declared[1].decode() if declared else None))
    tags = list(html.iter(TAGGED_FIGURE))
    return Extracted([read_html(html, tags)], html, tags)


def parse_html(text: str) -> etree._Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    if _TYPED_TABLE.search(text):
        text = "".join(map(_as_preformatted, re.split(r"(?i)(?=<table\b)|(?<=</table>)", text)))
    for prefix in set(_INLINE_XBRL.findall(text)) - {"ix"}:  # which is the filer's to choose
        text = re.sub(rf"(</?){re.escape(prefix)}:", r"\1ix:", text)
    root = etree.fromstring(text.encode(), parser)
    if any("depth" in error.message for error in parser.error_log):
        raise InputError(f"Its elements are nested over {MAX_DEPTH:,} deep.")
    if root is None:
        return etree.Element("html")
    rules = " ".join(style.text or "" for style in root.iter("style"))
    hidden = set(_HIDDEN_CLASS.findall(rules.partition("@media")[0]))
    for element in root.xpath("//*[@hidden or @class]" if hidden else "//*[@hidden]"):
        if "hidden" in element.attrib or hidden.intersection(element.get("class").split()):
            element.set("style", "display:none")
    return root


def _as_preformatted(piece: str) -> str:
    if not _TYPED_TABLE.search(piece):
        return piece
    return f"<pre>{piece.replace('<', '&lt;')}</pre>"


def read_html(root: etree._Element, tags: list[etree._Element]) -> list[Block]:
    """`tags` are the elements that the blocks should point to, by their index."""
    return list(_blocks(root, {tag: index for index, tag in enumerate(tags)}))


class Style(NamedTuple):
    is_hidden: bool
    takes_no_room: bool
    is_raised: bool
    indent: float  # in points


@lru_cache(maxsize=2**12)  # a filing repeats a few hundred styles on every cell
def _style(text: str) -> Style:
    indent = sum(float(size) * _POINTS[unit] for size, unit in _INDENT.findall(text))
    hidden, no_room, raised = (bool(own.search(text)) for own in (_HIDDEN, _TAKES_NO_ROOM, _RAISED))
    return Style(hidden, no_room, raised, indent)


def _is_unseen(element: etree._Element) -> bool:
    """What a browser would hide, or a raised footnote mark."""
    style, tag = _style(element.get("style", "")), element.tag
    if tag in _UNSEEN_TAGS or style.is_hidden:
        return True
    is_raised = tag == "sup" or style.is_raised
    is_short = is_raised and next(islice(element.iter(), 5, None), None) is None
    return bool(is_short and MARK.fullmatch(clean("".join(element.itertext()))))


def _walk(root: etree._Element, *, whole_tables: bool) -> Iterator[str | etree._Element]:
    """The visible text in pieces, with `_BREAK` between blocks."""
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCK_TAGS:
            yield _BREAK
        if event == "end":
            yield " " if element.tag in ("br", "td", "th") else ""
            yield "" if element is root else element.tail or ""
        elif _is_unseen(element):
            walk.skip_subtree()
        elif whole_tables and element.tag in ("table", "pre") and not _is_page_layout(element):
            walk.skip_subtree()
            yield element
        else:
            if whole_tables and element.tag == TAGGED_FIGURE:
                yield element
            yield element.text or ""


def _text(element: etree._Element) -> str:
    return clean("".join(map(str, _walk(element, whole_tables=False))))


def _blocks(root: etree._Element, tags: _Tags) -> Iterator[Block]:
    words: list[str] = []
    tagged: list[tuple[int, str]] = []
    tables = paragraphs = 0
    run: list[HtmlTable] = []  # tables with nothing between them
    progress = when_slow("Reading the page", range(sum(1 for _ in root.iter("table"))))
    for piece in chain(_walk(root, whole_tables=True), [_BREAK]):
        if piece == _BREAK:
            if text := "".join(words).strip():
                paragraphs += 1
                yield from grids_of(run)
                run.clear()
                yield Paragraph(text, f"paragraph {paragraphs}", None, tuple(tagged))
            words.clear()
            tagged.clear()
        elif isinstance(piece, str):
            words.append(piece)
        elif piece.tag == TAGGED_FIGURE:
            tagged += [(tags[piece], _text(piece))] if piece in tags else []
        elif piece.tag == "pre":
            yield from grids_of(run)
            run.clear()
            yield from read_plain("".join(piece.itertext()))
        else:
            tables = next(progress, tables) + 1
            run.append(HtmlTable(piece, list(_rows(piece, f"table {tables}", tags))))
    yield from grids_of(run)
    deque(progress, maxlen=0)  # the tables that only arrange the page were not counted


def _is_page_layout(table: etree._Element) -> bool:
    """A table that holds a table of several rows and columns only arranges the page."""
    return any(
        sum(len(row) > 1 for row in inner.xpath("tr | */tr")) > 1
        for inner in table.iterdescendants("table")
    )


def _rows(table: etree._Element, place: str, tags: _Tags) -> Iterator[Row]:
    yield from (Row.of([_text(caption)], place) for caption in table.findall("caption"))
    hanging: list[tuple[Span, int]] = []  # cells of rows above, and how many more rows they cover
    sections = ("thead/tr", "tr | *[not(self::thead or self::tfoot)]/tr", "tfoot/tr")
    for row in when_slow("Reading the rows", [row for own in sections for row in table.xpath(own)]):
        if _is_unseen(row):
            continue
        if len(hanging) > _MOST_HANGING_CELLS:
            raise InputError(f"Over {_MOST_HANGING_CELLS} cells span one row ({place}).")
        above = sorted((span for span, _ in hanging), key=lambda span: span.left)
        hanging = [(span, rows - 1) for span, rows in hanging if rows > 1]
        spans, left = list[Span](), 0.0
        for cell in row.iterchildren("td", "th"):
            if _style(cell.get("style", "")).takes_no_room:
                continue
            while above and above[0].left <= left:
                left = max(left, above.pop(0).right)
            own = tuple(tags[tag] for tag in cell.iter(TAGGED_FIGURE) if tag in tags)
            span = Span(_text(cell), left, left + _extent(cell, "colspan"), tags=own)
            if span.text and not any(earlier.text for earlier in spans[-3:]):
                span = span._replace(indent=_indent(cell))
            hanging += [(span, rows)] if (rows := _extent(cell, "rowspan") - 1) else []
            spans.append(span)
            left = span.right
        yield Row(tuple(span for span in spans if span.text), place)


def _extent(cell: etree._Element, attribute: str) -> int:
    digits = _EXTENT.match(cell.get(attribute, ""))
    return min(max(int(digits[1]), 1), MAX_COLUMNS) if digits else 1


def _indent(cell: etree._Element) -> float:
    return sum(_style(element.get("style", "")).indent for element in islice(cell.iter(), 3))
