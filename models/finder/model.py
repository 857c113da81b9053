"""A trained finder, and its files in a checkpoint."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from finreason.models.finder.features import Needs, features_of
from finreason.models.finder.glossary import GlossaryEntry
from finreason.models.finder.network import FinderNetwork
from finreason.models.finder.shortlist import Shortlist
from finreason.models.finder.vectors import Floats, WordVectors

NETWORK, WORDS = "finder.safetensors", "finder.json"


@dataclass(frozen=True)
class FinderModel:
    vectors: WordVectors
    network: FinderNetwork
    features: tuple[str, ...]  # in the order that the network takes them
    needs: Needs
    glossary: tuple[GlossaryEntry, ...] = ()

    @staticmethod
    def load(folder: Path) -> "FinderModel":
        return _load(folder, (folder / NETWORK).stat().st_mtime_ns)

    def save(self, folder: Path) -> None:
        self.vectors.save(folder)
        self.network.save(folder / NETWORK)
        words = {"features": self.features, "needs": self.needs, "glossary": self.glossary}
        (folder / WORDS).write_text(json.dumps(words), encoding="utf-8")

    def probabilities(self, shortlist: Shortlist) -> NDArray[np.float64]:
        return self.network.probabilities(rows_of(shortlist, self.needs, self.features))


def rows_of(shortlist: Shortlist, needs: Needs, names: tuple[str, ...]) -> Floats:
    features = features_of(shortlist, needs)
    return np.array([features[name] for name in names], np.float32).T


@lru_cache(maxsize=6)
def _load(folder: Path, _saved_at: int) -> FinderModel:
    words = json.loads((folder / WORDS).read_bytes())
    glossary = [GlossaryEntry(tuple(a), tuple(b), is_whole) for a, b, is_whole in words["glossary"]]
    network, names = FinderNetwork.load(folder / NETWORK), tuple(words["features"])
    return FinderModel(WordVectors.load(folder), network, names, words["needs"], tuple(glossary))
