"""How two numbers on a page stand to each other."""

from collections import namedtuple

import numpy as np
from numpy.typing import NDArray

from finreason.models.boosting import Floats
from finreason.models.retriever.features import PageReading

Relations = namedtuple(
    "Relations",
    """same_fact both_cells same_column rows_apart columns_apart facts_apart order is_next
    is_next_row same_year year_order years_apart size_order size_ratio size_gap scales_apart
    scaled_ratio same_percent same_fractional same_negative same_label second_adds first_adds
    asked_apart same_header is_part is_total""",
)
RELATIONS = len(Relations._fields)


def relations(reading: PageReading, mentions: NDArray[np.intp]) -> Floats:
    """(mentions, mentions, RELATIONS): how the second of each pair stands to the first."""
    places = reading.places[mentions]
    first, second = places[:, None], places[None, :]
    cells = (first["row"] >= 0) & (second["row"] >= 0)
    dated = (first["year"] > 0) & (second["year"] > 0)
    size = np.log10(np.abs(places["value"]) + 1e-6)
    ratio = size[None, :] - size[:, None]
    scales = (second["scale"] - first["scale"]) * (first["scale"] * second["scale"] > 0)
    holds = reading.holds[mentions]
    # The share of the question that the second matches and the first does not.
    adds = (
        ((1 - holds) * reading.query.specificity) @ holds.T / (reading.query.specificity.sum() + 1)
    )
    asked_at = reading.feature("asked_at")[mentions]

    def same(name: str) -> NDArray[np.bool_]:
        value = reading.feature(name)[mentions]
        return np.equal.outer(value, value)

    labels = np.array([reading.mentions[index].label for index in mentions], object)
    headers = np.array([reading.mentions[index].header for index in mentions], object)
    same_column = cells & (first["column"] == second["column"])
    is_part = same_column & (second["summed_from"] <= first["row"]) & (first["row"] < second["row"])
    columns = Relations(
        same_fact=first["fact"] == second["fact"],
        both_cells=cells,
        same_column=same_column,
        rows_apart=np.clip(second["row"] - first["row"], -6, 6) * cells / 3,
        columns_apart=np.clip(second["column"] - first["column"], -4, 4) * cells / 2,
        facts_apart=np.clip(np.abs(second["fact"] - first["fact"]), 0, 12) / 6,
        order=np.sign(mentions[None, :] - mentions[:, None]),
        is_next=mentions[None, :] - mentions[:, None] == 1,
        is_next_row=cells & (second["row"] - first["row"] == 1),
        same_year=dated & (first["year"] == second["year"]),
        year_order=np.sign(second["year"] - first["year"]) * dated,
        years_apart=np.clip(np.abs(second["year"] - first["year"]), 0, 6) * dated / 3,
        size_order=np.sign(ratio),
        size_ratio=np.clip(ratio, -6, 6) / 2,
        size_gap=np.clip(np.abs(ratio), 0, 3),
        scales_apart=scales / 3,
        scaled_ratio=np.clip(ratio + scales, -6, 6) / 2,
        same_percent=same("percent"),
        same_fractional=same("fractional"),
        same_negative=same("negative"),
        same_label=np.equal.outer(labels, labels),
        second_adds=adds * 3,
        first_adds=adds.T * 3,
        asked_apart=(asked_at[None, :] - asked_at[:, None]) * np.outer(asked_at > 0, asked_at > 0),
        same_header=np.equal.outer(headers, headers),
        is_part=is_part,
        is_total=is_part.T,
    )
    return np.stack(columns, axis=-1, dtype=np.float32)
