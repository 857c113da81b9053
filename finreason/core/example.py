"""Questions and their labels. A model is handed a Question, so it cannot see a label or an id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from finreason.core.page import Page

Answer = float | str
"""A number, or "yes" or "no"."""

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")


@dataclass(frozen=True)
class Question:
    text: str
    page: Page


@dataclass(frozen=True)
class Gold:
    program: str  # as its labellers wrote it: `subtract(153.7, 139.9), divide(#0, 139.9)`
    answer: Answer
    fact_keys: tuple[str, ...] = ()  # often absent, and a key need not name a real fact


@dataclass(frozen=True)
class Example:
    id: str
    page_id: str
    question: Question
    gold: Gold


@dataclass(frozen=True)
class Dataset:
    name: str  # `finqa`, `tatqa`, `sample`, or a name that the user gave
    content_hash: str
    splits: Mapping[Split, tuple[Example, ...]]
    is_official: bool = False  # its authors' own bytes, at the pinned commit
    mixed_from: tuple["Dataset", ...] = ()

    @property
    def parts(self) -> tuple["Dataset", ...]:
        return self.mixed_from or (self,)

    def first_to_train_on(self, count: int | None) -> list[tuple[str, Example]]:
        """Each with the name of the part that it is from."""
        return _interleaved(self.parts, "train")[:count]


def names_in(datasets: str) -> list[str]:
    """Several datasets are named as `finqa,tatqa`, in any order."""
    return sorted({name.strip() for name in datasets.split(",")} - {""})


def mixture(parts: Sequence[Dataset]) -> Dataset:
    """Datasets to train on as one. Its name and its hash list theirs, in the same order."""
    if len(parts) == 1:
        return parts[0]
    return Dataset(
        ",".join(part.name for part in parts),
        ",".join(part.content_hash for part in parts),
        {split: tuple(own for _, own in _interleaved(parts, split)) for split in SPLITS},
        all(part.is_official for part in parts),
        tuple(parts),
    )


def _interleaved(parts: Sequence[Dataset], split: Split) -> list[tuple[str, Example]]:
    """So that a profile which takes only the first questions takes some of each."""
    placed = [
        (at / len(part.splits[split]), part.name, example)
        for part in parts
        for at, example in enumerate(part.splits[split])
    ]
    return [(name, example) for _, name, example in sorted(placed, key=lambda own: own[0])]
