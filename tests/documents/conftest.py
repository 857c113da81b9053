import pytest

from finreason.documents.reading import read_report
from finreason.registry.filings import ReportFile


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and read it as a report."""

    def save_and_read(content, name="report.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_report(path, **options)

    return save_and_read


@pytest.fixture
def cells(read):
    """The table quantities of a file, by row and column."""

    def by_label(*file, **options):
        figures = [f for f in read(*file, **options).figures() if f.row is not None]
        found = {(figure.row, figure.column): figure.value for figure in figures}
        assert len(found) == len(figures)
        return found

    return by_label


@pytest.fixture
def clean():
    """What every messy spelling of the tests' small statement should give."""
    return {
        ("Net sales", "2025"): 1452.5,
        ("Net sales", "2024"): 1320,
        ("Other income", "2025"): -1021,
        ("Margin", "2025"): 0.125,
        ("Margin", "2024"): -0.03,
    }


@pytest.fixture
def filing(tmp_path):
    """The facts of a path, or of content that is first saved under a name."""

    def read_facts(source, name="report.html"):
        if isinstance(source, str | bytes):
            (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
            source = tmp_path / name
        return ReportFile(source).filing()

    return read_facts


@pytest.fixture
def figures(filing):
    """The whole company's figures, by concept, fiscal year and fiscal period."""

    def by_concept(*file):
        found = {}
        for fact in filing(*file).facts:
            if fact.concept and not fact.segment and fact.is_default_basis:
                found.setdefault((fact.concept, fact.fiscal_year, fact.fiscal_period), fact.value)
        return found

    return by_concept
