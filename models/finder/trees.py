"""Boosted trees that score a list's candidates against `none`, whose score is 0.

LightGBM fits them. They are kept and run as plain arrays, since it takes a second to import.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from finreason.models.finder.vectors import Floats

_START = -4.0  # every candidate's score before the first tree


class RankedList(NamedTuple):
    rows: Floats  # of features, one for each candidate
    is_right: NDArray[np.bool_]  # with none right, `none` is
    weight: float = 1.0


class Trees(NamedTuple):
    """The nodes of all trees, in parallel arrays. A leaf is both of its own children."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: Floats
    children: NDArray[np.int32]
    value: Floats

    @classmethod
    def load(cls, path: Path) -> "Trees":
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        save_file(self._asdict(), path)

    def scores(self, rows: Floats) -> Floats:
        nodes = np.broadcast_to(self.roots, (len(rows), len(self.roots)))
        while True:
            goes_right = np.take_along_axis(rows, self.feature[nodes], 1) > self.threshold[nodes]
            nodes, last = self.children[nodes, goes_right.view(np.int8)], nodes
            if np.array_equal(nodes, last):
                return np.asarray(self.value[nodes].sum(1) + _START, np.float32)

    def then(self, more: "Trees") -> "Trees":
        shift = np.int32(len(self.value))
        more = more._replace(roots=more.roots + shift, children=more.children + shift)
        return Trees(*map(np.concatenate, zip(self, more, strict=True)))


def probabilities(scores: Floats) -> NDArray[np.float64]:
    """What they leave of 1 is the probability of `none`."""
    odds = np.exp(np.minimum(scores.astype(np.float64), 50))
    return np.asarray(odds / (1 + odds.sum()))


def fit_trees(
    lists: Sequence[RankedList], count: int, settings: Mapping[str, Any], base: Trees | None = None
) -> Trees:
    """Maximises the probability of each list's right candidates together."""
    from finreason.models.boosting import lightgbm

    sizes = np.array([len(own.rows) for own in lists])
    starts, is_right = np.cumsum(sizes) - sizes, np.concatenate([own.is_right for own in lists])
    weights = np.repeat([own.weight for own in lists], sizes)
    start = np.concatenate([base.scores(own.rows) for own in lists]) if base else _START

    def slopes(scores: NDArray[Any], _: object) -> tuple[NDArray[Any], NDArray[Any]]:
        odds = np.exp(np.clip(scores + start, -40, 40))
        given = odds / (1 + np.add.reduceat(odds, starts)).repeat(sizes)
        due = odds * is_right / (1e-30 + np.add.reduceat(odds * is_right, starts)).repeat(sizes)
        return weights * (given - due), weights * np.maximum(given * (1 - given), 1e-6)

    fixed = {"objective": slopes, "deterministic": True, "force_col_wise": True, "verbosity": -1}
    rows = lightgbm.Dataset(np.concatenate([own.rows for own in lists]), is_right)
    booster = lightgbm.train({**settings, **fixed, "feature_pre_filter": False}, rows, count)
    fitted = _as_arrays([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]])
    return base.then(fitted) if base else fitted


def _as_arrays(trees: list[dict[str, Any]]) -> Trees:
    nodes: list[list[float]] = []

    def add(node: dict[str, Any]) -> int:
        place = len(nodes)
        split = node.get("split_feature", 0), node.get("threshold", 0)
        nodes.append([*split, place, place, node.get("leaf_value", 0)])
        if "left_child" in node:
            nodes[place][2:4] = add(node["left_child"]), add(node["right_child"])
        return place

    roots = np.array([add(tree) for tree in trees], np.int32)
    table = np.array(nodes)
    feature, children = table[:, 0].astype(np.int32), table[:, 2:4].astype(np.int32)
    return Trees(roots, feature, table[:, 1].astype("f"), children, table[:, 4].astype("f"))
