"""The shipped finder, on a report that it has not seen."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from finreason.ask.executing.spans import FiscalSpan
from finreason.ask.finding.finder import FigureFinder
from finreason.ask.finding.teaching import entries_for
from finreason.core.report_facts import Filing
from finreason.models.finder.wanted import Wanted
from finreason.registry.filings import ReportFile

REPORT = Path(__file__).with_name("bank-report.md")


@pytest.fixture
def filing():
    return ReportFile(REPORT).filing()


@pytest.fixture
def finder(filing):
    return FigureFinder([("bank", filing)])


def first(finder, name, year=2024, **more):
    return finder.find(Wanted(name, period=FiscalSpan(year, 4, 12), **more)).figures[0]


def test_names_are_found_in_tables_and_prose_by_short_forms_and_other_words(finder):
    printed = {
        "CET1": "12.4%",
        "NIM": "3.41%",
        "CDs": "2,177,731",
        "time deposits": "2,177,731",
        "FTEs": "612",
        "payroll": "61,340",
        "deposits": "4,812,366",  # and not $4.8 billion
        "data processing": "8,731",  # the whole company's
        "wealth management data processing": "1,118",
    }
    assert {name: first(finder, name).fact.printed for name in printed} == printed
    assert first(finder, "NIM", 2023).fact.printed == "3.18%"
    assert first(finder, "data processing", segment="wealth management").fact.printed == "1,118"


@pytest.mark.parametrize(
    "name", ["liquidity coverage ratio", "credit card loans", "", "?!", "x " * 900]
)
def test_what_is_not_printed_is_none(finder, name):
    assert finder.find(Wanted(name)).none > 0.5


def test_a_filing_without_figures_has_none():
    assert FigureFinder([("empty", Filing("md", ()))]).find(Wanted("revenue")) == ((), 1)


def test_words_that_nothing_says_are_reported(finder):
    found = first(finder, "brokered CDs")
    assert found.unaccounted == ("brokered",)
    said = finder.coverage(["brokered", "CDs"], found.fact)
    assert said[0] < 0.5 < said[1]


def test_the_first_filing_stands_for_a_later_one_with_the_same_line(filing):
    restated = replace(filing, facts=tuple(f._replace(value=f.value * 1.1) for f in filing.facts))
    found = first(FigureFinder([("new", restated), ("old", filing)]), "occupancy expense")
    assert (found.file, found.probability > 0.7) == ("new", True)


def test_tables_are_ranked(finder):
    assert finder.tables("leverage ratio")[0] == ("bank", first(finder, "CET1").fact.passage)


def test_a_correction_teaches_a_word_that_then_holds_in_other_names(finder, filing):
    right = [own for own in filing.facts if own.printed == "8,731"]
    assert finder.find(Wanted("fintech vendor bills")).none > 0.5
    entries = entries_for(Wanted("fintech vendor bills"), right, finder)
    taught = finder.using(replace(finder.model, glossary=tuple(entries)))
    assert first(taught, "fintech vendor bills", 2023).fact.printed == "7,954"
    assert first(taught, "CDs") == first(finder, "CDs")
    assert entries_for(Wanted("CET1 ratio"), [first(finder, "CET1").fact], finder) == []


def test_it_runs_without_torch_or_lightgbm():
    code = f"""
import sys
from pathlib import Path
from finreason.ask.finding.finder import FigureFinder, Wanted
from finreason.registry.filings import ReportFile
assert FigureFinder([("", ReportFile(Path({str(REPORT)!r})).filing())]).find(Wanted("NIM")).figures
assert not {{"torch", "lightgbm"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
