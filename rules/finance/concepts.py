"""The standard names of a filing's figures. concepts.toml is the table, and explains its fields."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from finreason.core.report_facts import Statement
from finreason.rules.finance.wording import Words, words_of

TABLE = Path(__file__).with_suffix(".toml")


@dataclass(frozen=True)
class Concept:
    name: str
    names: tuple[str, ...]
    tags: tuple[str, ...]  # with their prefix, the best first
    statement: Statement | None = None
    is_balance: bool = False
    unit: Literal["money", "shares", "per share", "percent", "count"] = "money"
    sign: Literal["positive", "cost", "signed"] = "signed"
    pattern: str | None = None
    unless: str | None = None

    def looks_like(self, label: str) -> bool:
        return bool(self.pattern and re.search(self.pattern, _bare(label))) and self.allows(label)

    def allows(self, label: str) -> bool:
        return not (self.unless and re.search(self.unless, _bare(label)))

    @property
    def title(self) -> str:
        return self.names[0]


def _bare(label: str) -> str:
    """`net income`, from `Net Income (Loss):`."""
    return " ".join(re.sub(r"\([^()]*\)|/", " ", label[:300].lower()).split()).strip(" :,")


@cache
def concepts() -> dict[str, Concept]:
    return {
        name: Concept(
            name,
            tuple(row["names"]),
            (
                *(f"us-gaap:{tag}" for tag in row.get("us-gaap", ())),
                *(f"ifrs-full:{tag}" for tag in row.get("ifrs", ())),
                *(f"core:{tag}" for tag in row.get("frc", ())),
                *(f"dei:{tag}" for tag in row.get("dei", ())),
            ),
            row.get("statement"),
            row.get("balance", row.get("statement") == "balance"),
            row.get("unit", "money"),
            row.get("sign", "signed"),
            row.get("pattern"),
            row.get("unless"),
        )
        for name, row in tomllib.loads(TABLE.read_text(encoding="utf-8")).items()
    }


@cache
def concepts_by_tag() -> dict[str, Concept]:
    return {tag: concept for concept in concepts().values() for tag in concept.tags}


@cache
def concepts_by_name() -> dict[Words, Concept]:
    """Where two concepts' names have the same words, the earlier has them."""
    return {words_of(name): own for own in reversed(concepts().values()) for name in own.names}
