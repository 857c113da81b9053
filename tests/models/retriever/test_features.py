from functools import partial

import numpy as np
import pytest

from finreason.core.example import Gold, Question
from finreason.core.page import Page, text_fact
from finreason.models.boosting import fit_trees, out_of_fold_scores, page_folds
from finreason.models.profiles import BoostingConfig
from finreason.models.retriever.labels import label
from finreason.models.retriever.model import read_pages
from finreason.models.retriever.words import Lexicon, Rarity, placed_years, years

PAGE = Page(
    (
        "rent was $ 40 million , $ 35 million and $ 30 million in 2024 , 2023 and 2022 , respectively .",  # noqa: E501
        "we closed 7 stores in 2023 and 9 in 2024 .",
        "sales , in thousands , were :",
    ),
    (("", "2024", "2023"), ("north", "7", "8"), ("south", "5", "6"), ("total", "12", "14")),
    (),
)


def read(question):
    nothing = Rarity.of([])
    lexicon = Lexicon(in_facts=nothing, in_questions=nothing)
    return read_pages([Question(question, PAGE)], lexicon)[0]


def test_numbers_get_their_year_and_unit():
    found = [(m.quantity.number.literal, m.year, m.scale) for m in read("").mentions]
    assert found[:7] == [
        ("40", 2024, 6),
        ("35", 2023, 6),
        ("30", 2022, 6),
        ("7", 2023, 0),
        ("9", 2024, 0),
        ("7", 2024, 3),
        ("8", 2023, 3),
    ]


def test_totals_are_found_by_arithmetic():
    reading = read("")
    assert reading.places["value"][reading.feature("sums_rows") > 0].tolist() == [12, 14]


@pytest.mark.parametrize(
    ("question", "program", "facts"),
    [
        ("what share of sales was north in 2024?", "divide(7, 12)", ["table_1", "table_3"]),
        ("how many stores closed?", "add(7, 9)", ["text_1"]),
        ("what were average sales in the south?", "table_average(south, none)", ["table_2"]),
    ],
)
def test_labels_come_from_the_program_alone(question, program, facts):
    reading = read(question)
    _, is_evidence = label(reading, Gold(program, 0.0))
    assert [reading.facts[index].key for index in np.flatnonzero(is_evidence)] == facts


def test_out_of_fold_scores_cannot_memorise_a_page():
    random = np.random.default_rng(0)
    labels = [np.full(40, random.random() < 0.5) for _ in range(60)]
    features = [np.tile(random.random(4, np.float32), (40, 1)) for _ in labels]
    folds = page_folds([f"page {index}" for index in range(60)])
    scores = out_of_fold_scores(
        features, labels, folds, partial(fit_trees, config=BoostingConfig(trees=40))
    )
    assert np.mean((np.concatenate(scores) > 0) == np.concatenate(labels)) < 0.75


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2022", (2022,)),
        ("december 312012", (2012,)),
        ("the company 2019s debt", ()),
        ("FY24", (2024,)),
    ],
)
def test_years_are_told_from_finqas_stray_code_points(text, expected):
    assert years(text) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("2022 sales were $5.", [2022]), ("2022 a gain of $ 5 in 2009 .", [2009])],
)
def test_2022_is_a_bullet_only_in_finqas_prose(sentence, expected):
    assert [year for year, _ in placed_years(text_fact("text_0", sentence))] == expected
