"""The `sample` dataset: invented reports and questions, for tests and for when FinQA is away."""

import itertools
import random
from collections.abc import Iterator, Mapping
from types import MappingProxyType

from finreason.core.example import SPLITS, Dataset, Example, Gold, Question, Split
from finreason.core.files import content_hash
from finreason.rules.programs.language import parse_program
from finreason.rules.programs.solver import ProgramSolver, official_rows
from finreason.rules.questions.pages import draft_page
from finreason.rules.questions.templates import draw_template

SIZES: Mapping[Split, int] = MappingProxyType({"train": 2000, "dev": 300, "test": 300})


def sample_dataset(seed: int = 0, sizes: Mapping[Split, int] = SIZES) -> Dataset:
    """The same seed gives the same examples, and a smaller split is the start of a larger one."""
    splits = {
        split: tuple(itertools.islice(_examples(seed, split), sizes[split])) for split in SPLITS
    }
    return Dataset("sample", content_hash(repr(splits)), splits)


def _examples(seed: int, split: Split) -> Iterator[Example]:
    for number in itertools.count():
        page_id = f"sample/{split}/page_{number}"
        yield from _page_examples(random.Random(f"{seed} {page_id}"), page_id)


def _page_examples(rng: random.Random, page_id: str) -> Iterator[Example]:
    draft = draft_page(rng)
    page, fact_keys = draft.finish()
    solver = ProgramSolver(official_rows(page.table))
    templates = [draw_template(draft) for _ in range(rng.randint(2, 4))]
    by_program = {t.program.format(*(f.literal for f in t.figures)): t for t in templates}
    for number, (program, template) in enumerate(by_program.items(), 1):
        text = rng.choice(template.wordings)
        keys = tuple(dict.fromkeys(fact_keys[figure.place] for figure in template.figures))
        gold = Gold(program, solver.solve(parse_program(program)), keys)
        yield Example(f"{page_id}-{number}", page_id, Question(draft.styled(text), page), gold)
