"""How two numbers on a page stand to each other."""

import numpy as np
from numpy.typing import NDArray

from finreason.models.boosting import Floats
from finreason.models.retriever.features import Reading

RELATIONS = 27


def relations(reading: Reading, mentions: NDArray[np.intp]) -> Floats:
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
    columns = (
        first["fact"] == second["fact"],
        cells,
        same_column,
        np.clip(second["row"] - first["row"], -6, 6) * cells / 3,
        np.clip(second["column"] - first["column"], -4, 4) * cells / 2,
        np.clip(np.abs(second["fact"] - first["fact"]), 0, 12) / 6,
        np.sign(mentions[None, :] - mentions[:, None]),
        mentions[None, :] - mentions[:, None] == 1,
        cells & (second["row"] - first["row"] == 1),
        dated & (first["year"] == second["year"]),
        np.sign(second["year"] - first["year"]) * dated,
        np.clip(np.abs(second["year"] - first["year"]), 0, 6) * dated / 3,
        np.sign(ratio),
        np.clip(ratio, -6, 6) / 2,
        np.clip(np.abs(ratio), 0, 3),
        scales / 3,
        np.clip(ratio + scales, -6, 6) / 2,
        same("percent"),
        same("fractional"),
        same("negative"),
        np.equal.outer(labels, labels),
        adds * 3,
        adds.T * 3,
        (asked_at[None, :] - asked_at[:, None]) * np.outer(asked_at > 0, asked_at > 0),
        np.equal.outer(headers, headers),
        is_part,
        is_part.T,
    )
    return np.stack(columns, axis=-1, dtype=np.float32)
