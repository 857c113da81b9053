from pathlib import Path

import pytest

from finreason.ask.executing.answering import answer_query
from finreason.ask.executing.executor import Executor
from finreason.ask.open_reports import open_reports
from finreason.rules.programs.solver import FloatEngine
from finreason.rules.queries.measures import standard_measures
from finreason.rules.queries.parser import parse_query

REPORTS = Path(__file__).with_name("reports")


class Company:
    """Call it with a query's text for the answer."""

    def __init__(self, *paths):
        self.paths = paths
        self.executor = Executor(open_reports(paths, None, None).index, standard_measures())

    def __call__(self, text):
        return answer_query(self.executor, parse_query(text), FloatEngine())


def _read(name, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FINREASON_HOME", str(tmp_path_factory.mktemp("home")))
        return Company(REPORTS / name)


@pytest.fixture(scope="session")
def alder(tmp_path_factory):
    """An invented manufacturer's 10-K."""
    return _read("alder-10-k.md", tmp_path_factory)


@pytest.fixture(scope="session")
def birch(tmp_path_factory):
    """An invented bank's 10-Q."""
    return _read("birch-10-q.md", tmp_path_factory)


@pytest.fixture
def company(tmp_path):
    """From the texts of Markdown files."""

    def write(*texts):
        paths = [tmp_path / f"{len([*tmp_path.glob('*.md')]) + at}.md" for at in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return Company(*paths)

    return write
