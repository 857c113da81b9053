import pytest

from tests.documents.layouts import FORMATS


@pytest.fixture(params=["html", "csv", "pdf"])
def laid_out(request, filing):
    """The facts of a report that is saved in each format."""
    return lambda text: filing(FORMATS[request.param](text), f"a.{request.param}")
