import pytest

from tests.documents.layouts import FORMATS


@pytest.fixture(params=["html", "md", "csv", "pdf"])
def laid_out(request, filing):
    """The facts of titles and then lines of cells between bars, saved in each format."""

    def read(text):
        lines = text.split("\n")
        first = next(place for place, line in enumerate(lines) if "|" in line)
        rows = (line + "|" * (lines[first].count("|") - line.count("|")) for line in lines[first:])
        content = FORMATS[request.param]("\n".join([*lines[:first], *rows]))
        return filing(content, f"a.{request.param}")

    return read
