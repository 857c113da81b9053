"""The retriever: one set of trees scores every number as an operand, a second scores every fact.

It is our own. The RMMANR paper takes its facts from FinQANet's BERT retriever.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from finreason.core.example import Question
from finreason.core.page import Page
from finreason.models.boosting import Booster, score_blocks
from finreason.models.retriever.evidence import Evidence
from finreason.models.retriever.features import PageIndex, PageReading, fact_features
from finreason.models.retriever.words import Lexicon

_LEXICON, _NUMBER_TREES, _FACT_TREES = "lexicon.json", "numbers.txt", "facts.txt"


@dataclass(frozen=True)
class Retriever:
    lexicon: Lexicon
    number_trees: Booster
    fact_trees: Booster

    def retrieve(self, questions: Sequence[Question]) -> list[Evidence]:
        readings = read_pages(questions, self.lexicon)
        numbers = score_blocks(self.number_trees, [r.number_features for r in readings])
        facts = score_blocks(self.fact_trees, list(map(fact_features, readings, numbers)))
        return list(map(Evidence, readings, numbers, facts))

    def save(self, folder: Path) -> None:
        (folder / _LEXICON).write_text(self.lexicon.model_dump_json(), encoding="utf-8")
        self.number_trees.save_model(folder / _NUMBER_TREES)
        self.fact_trees.save_model(folder / _FACT_TREES)

    @classmethod
    def load(cls, folder: Path) -> "Retriever":
        return cls(
            Lexicon.model_validate_json((folder / _LEXICON).read_bytes()),
            Booster(model_file=folder / _NUMBER_TREES),
            Booster(model_file=folder / _FACT_TREES),
        )


def read_pages(questions: Sequence[Question], lexicon: Lexicon) -> list[PageReading]:
    """Each page is indexed once, and its index dropped when its questions are done."""
    by_page: dict[Page, list[int]] = {}
    for position, question in enumerate(questions):
        by_page.setdefault(question.page, []).append(position)
    readings: dict[int, PageReading] = {}
    for page, positions in by_page.items():
        index = PageIndex(page, lexicon)
        readings |= {position: index.read(questions[position]) for position in positions}
    return [readings[position] for position in range(len(questions))]
