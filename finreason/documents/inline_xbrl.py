"""Inline XBRL: each tagged number's concept, value, unit and context. No taxonomy is needed."""

from datetime import date

from lxml import etree

from finreason.core.report_facts import PER_SHARE, SHARES
from finreason.core.tagging import Context, Tag, Tagging


def read_tagging(root: etree._Element) -> Tagging | None:
    """The tags of a document parsed as HTML, which lowers the case of its names."""
    return None
