"""The reader on marked questions that it was not trained on: python benchmarks/wordings.py

No filing is consulted, so this is the reader before the judge. A query means the right thing when
it agrees with the marked one on made-up figures.
"""

import argparse
from collections import Counter
from pathlib import Path

from finreason.ask.reading.proposing import MOST_READINGS, Reader, Setting
from finreason.ask.reading.training import marked_questions
from finreason.ask.reading.words import read_words
from finreason.registry.models import find_model
from finreason.rules.queries.measures import standard_measures
from finreason.rules.queries.tree import QueryError

SHORT = 20  # words


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="default: the set-aside questions")
    parser.add_argument("--filings-model")
    arguments = parser.parse_args()
    reader = Reader.load(find_model(arguments.filings_model, "filings"), standard_measures())
    counts = {"short": Counter(), "long": Counter()}
    for question in marked_questions(
        arguments.file.resolve() if arguments.file else "set-aside.txt"
    ):
        if question.notation == "words":
            continue
        own = counts["short" if len(question.text.split()) <= SHORT else "long"]
        own["asked"] += 1
        try:
            means = question.meaning()
        except (QueryError, TypeError):
            continue  # the language has no query for it, which counts as wrong
        parses = reader.parses(
            question.text, read_words(question.text, question.company), Setting()
        )
        right = [means(parse.query) for parse in parses[:MOST_READINGS]]
        own.update({"first": any(right[:1]), "among": any(right)})
    for length, own in counts.items():
        first, among = (
            f"{own[name]} ({own[name] / max(own['asked'], 1):.1%})" for name in ("first", "among")
        )
        print(
            f"{own['asked']} {length} questions: right first {first}, among those proposed {among}"
        )


if __name__ == "__main__":
    main()
