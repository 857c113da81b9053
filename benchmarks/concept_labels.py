"""The concept model on wordings that it has never seen: python benchmarks/concept_labels.py FOLDER

FOLDER holds a list of labels. A tenth of its wordings are held out, and a model learns the rest.
"""

import sys
import zlib
from pathlib import Path

from finreason.models.concepts.model import ConceptModel
from finreason.models.concepts.training import ConceptTrainer, distinct_wordings
from finreason.rules.finance.wording import words_of
from finreason.stages.training.concepts import listed_rows


def is_held_out(own):
    return zlib.crc32(" ".join(sorted(words_of(own.row.label))).encode()) % 10 == 0


def main(folder):
    rows = list(listed_rows(folder))
    model = ConceptModel(ConceptTrainer([own for own in rows if not is_held_out(own)]).fit(set()))
    held_out = distinct_wordings(filter(is_held_out, rows))
    pairs = [(own.concept, model.concept_of(own.row)[0]) for own in held_out]
    for name, chosen in (
        ("that are a concept get it", [true == given for true, given in pairs if true]),
        ("that are none get none", [not given for true, given in pairs if not true]),
        ("given a concept have it", [true == given for true, given in pairs if given]),
    ):
        print(f"{sum(chosen) / len(chosen):.1%} of {len(chosen):,} wordings {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
