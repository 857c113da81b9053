"""A page being written, which remembers where each figure stands so that questions can cite it."""

import random
import re
from dataclasses import dataclass, field

from finreason.core.page import Page
from finreason.rules.questions import vocabulary


@dataclass(frozen=True)
class PlacedFigure:
    name: str
    literal: str  # as a program writes it
    place: int | str  # its row's number, or its sentence


@dataclass(frozen=True)
class Series:
    """One measure over consecutive years."""

    name: str
    by_year: dict[int, PlacedFigure]
    row: int | None = None  # where the series is a whole row, which a table operator can name


@dataclass(frozen=True)
class Breakdown:
    """Parts and their total. `when` reads like `in 2019`."""

    parts: list[PlacedFigure]
    total: PlacedFigure
    when: str


@dataclass(frozen=True)
class Pair:
    """Two figures that belong together, such as a principal and its rate."""

    first: PlacedFigure
    second: PlacedFigure


class SampleQuestion:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.company = (
            f"{rng.choice(vocabulary.COMPANY_NAMES)} {rng.choice(vocabulary.COMPANY_KINDS)}"
        )
        self.year = rng.randint(2004, 2025)
        self.unit = rng.choice(vocabulary.UNITS)
        self.places = rng.choice((0, 1)) if self.unit == "million" else 0
        self.is_tokenized = rng.random() < 0.6  # as FinQA's pages are; the rest are as printed
        self.caption = ""
        self.rows: list[list[str]] = []
        self.sentences: list[str] = []
        self.subjects = Subjects()

    def amounts(self, count: int) -> list[float]:
        """Plausible amounts for one measure in consecutive years, oldest first."""
        amount = 10 ** self.rng.uniform(1.8, 3.8) * (60 if self.unit == "thousand" else 1)
        amounts = []
        for _ in range(count):
            amounts.append(round(amount, self.places))
            amount *= 1 + self.rng.choice((-0.7, 1, 1)) * self.rng.uniform(0.03, 0.25)
        return amounts

    def add_row(
        self, label: str, values: list[float], name: str = "", currency: bool = False
    ) -> list[PlacedFigure]:
        self.rows.append([label, *(self._cell(value, currency) for value in values)])
        row = len(self.rows) - 1
        return [PlacedFigure(name or label.lower(), f"{v:.{self.places}f}", row) for v in values]

    def _cell(self, value: float, currency: bool) -> str:
        digits = f"{abs(value):,.{self.places}f}"
        if value < 0:
            digits = f"-{digits} ({digits})" if self.is_tokenized else f"({digits})"
        return f"${digits}" if currency else digits

    def styled(self, text: str) -> str:
        """Text in the page's house style."""
        if not self.is_tokenized:
            return text
        text = re.sub(r"(?<=\d),(?=\d{3})", "", text.lower())
        text = re.sub(r"([$(),:]|\.$)", r" \1 ", text)
        return " ".join(re.sub(r"([\d.]+)%", r"\1% ( \1 % )", text).split())

    def finish(self) -> tuple[Page, dict[int | str, str]]:
        """The page, and the fact key of each place on it."""
        sentences = list(dict.fromkeys(self.sentences))
        self.rng.shuffle(sentences)
        cut = self.rng.randint(0, len(sentences))
        sentences.insert(cut, self.caption)
        keys: dict[int | str, str] = {text: f"text_{i}" for i, text in enumerate(sentences)}
        keys |= {row: f"table_{row}" for row in range(len(self.rows))}
        prose = tuple(map(self.styled, sentences))
        table = tuple(tuple(map(self.styled, row)) for row in self.rows)
        return Page(prose[: cut + 1], table, prose[cut + 1 :]), keys


@dataclass
class Subjects:
    """What a page can be asked about."""

    series: list[Series] = field(default_factory=list)
    breakdowns: list[Breakdown] = field(default_factory=list)
    investments: list[Series] = field(default_factory=list)  # each starts at 100
    balances: list[Pair] = field(default_factory=list)  # opening and closing
    grants: list[Pair] = field(default_factory=list)  # shares and their price
    borrowings: list[Pair] = field(default_factory=list)  # principal and rate
