"""Questions and their labels. A model is handed a Question, so it cannot see a label or an id."""

from collections.abc import Mapping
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
    name: str  # `finqa`, `sample`, or a name that the user gave
    content_hash: str
    splits: Mapping[Split, tuple[Example, ...]]
    is_official: bool = False  # FinQA's own bytes, at the pinned commit
