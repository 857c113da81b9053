import pytest

from finreason.core.example import Example, Gold, Question
from finreason.core.page import Page
from finreason.rules.programs.language import parse_program
from finreason.rules.programs.solver import ProgramSolver, official_rows

PAGE = Page(
    before=("rent expense was $ 41.5 million in 2019 and $ 38.2 million in 2018 .",),
    table=(
        ("( in millions )", "2019", "2018", "budget"),
        ("sales", "$ 1200", "$ 1000", "$ 1100"),
        ("costs", "750", "640", "700"),
        ("other , net", "-30 ( 30 )", "45", "15"),
    ),
    after=("we had 860 stores , and a margin of 5.7% ( 5.7 % ) .",),
)


@pytest.fixture(scope="session")
def page():
    return PAGE


@pytest.fixture(scope="session")
def labelled():
    """Makes an example on that page from its gold program."""

    def make(program, answer=None, fact_keys=()):
        if answer is None:
            answer = ProgramSolver(official_rows(PAGE.table)).solve(parse_program(program))
        return Example("q", "page", Question("how much?", PAGE), Gold(program, answer, fact_keys))

    return make
