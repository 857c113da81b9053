"""The headings that a table's rows stand under."""

from dataclasses import dataclass

_MOST_SECTIONS = 4


@dataclass
class _Section:
    title: str
    indent: int
    rows_indent: int | None = None  # of its first row


class Sections:
    """One ends at its total, at a row that is indented no further, or at the next of its rank."""

    def __init__(self) -> None:
        self._open: list[_Section] = []
        self._new: list[_Section] = []  # since the last row of figures
        self._follows_total = False

    def open(self, title: str, indent: int) -> None:
        self._new.append(_Section(title, indent))

    def around(self, label: str, indent: int) -> tuple[str, ...]:
        if not (self._open or self._new):
            return ()
        is_total = label.lower().startswith("total")
        if self._new:
            self._take_new(indent)
        while self._open and not is_total:
            last = self._open[-1]
            if not indent <= last.indent < (last.rows_indent or 0):
                break
            self._open.pop()
        titles = tuple(section.title for section in self._open)
        if is_total:
            named = (at for at, own in enumerate(titles) if label[6:].lower() == own.lower())
            del self._open[next(named, -1) :]
        self._follows_total = is_total and label.lower() == "total" and bool(titles)
        return titles

    def _take_new(self, rows_indent: int) -> None:
        """Where indents do not rank them, so many new headings replace as many of the innermost."""
        first = self._new[0]
        while self._open and self._open[-1].indent > first.indent:
            self._open.pop()
        level = [at for at, own in enumerate(self._open) if own.indent == first.indent]
        same = [at for at in level if self._open[at].title == first.title]
        count = sum(own.indent == first.indent for own in self._new)
        count -= self._follows_total  # which has closed one of them
        if level and (same or count):
            del self._open[(same or level[-count:])[0] :]
        for section in self._new:
            section.rows_indent = rows_indent
        self._open, self._new = (self._open + self._new)[-_MOST_SECTIONS:], []
