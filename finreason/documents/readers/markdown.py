"""Markdown, which is read by way of HTML."""

import re

from markdown_it import MarkdownIt

from finreason.documents.blocks import Extracted, RawFile
from finreason.documents.readers.markup import parse_html, read_html

_FOOTNOTE = re.compile(r"^\[\^\w+\]:|\[\^\w+\]", re.MULTILINE)


def read(file: RawFile) -> Extracted:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(_FOOTNOTE.sub("", file.text()))
    for token in tokens:
        # A table typed without its line of dashes is still a table to its author.
        lines = token.content.split("\n")
        if token.type == "inline" and sum("|" in line or "\t" in line for line in lines) > 1:
            token.type, token.tag = "code_block", "code"
    html = parse_html(parser.renderer.render(tokens, parser.options, {}))
    return Extracted([read_html(html, [])])
