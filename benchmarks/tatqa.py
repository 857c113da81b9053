"""Reading and asking, on TAT-QA's real tables: python benchmarks/tatqa.py DEV.json [--model M]"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from tatqa_reports import SAVERS, load_contexts

import finreason
from finreason.documents.reading import read_report

TOLERANCE = 0.011
CONFIDENCE_BANDS = ((0.8, 1.01), (0.5, 0.8), (0, 0.5))


def table_quantities(path):
    return [(f.value, f.row, f.column) for f in read_report(path).figures() if f.row is not None]


def compare_formats(contexts, folder):
    differing = []
    for number, context in enumerate(contexts):
        found = []
        for suffix, save in SAVERS.items():
            save(context, folder / f"{number}.{suffix}")
            found.append(table_quantities(folder / f"{number}.{suffix}"))
        if not found[0] or any(other != found[0] for other in found):
            differing.append(number)
    same = len(contexts) - len(differing)
    print(f"Same table quantities in {', '.join(SAVERS)}: {same} of {len(contexts)}")
    if differing:
        print(f"  They differ, or are missing, in tables {differing}")


def is_right(answer, question):
    if not isinstance(answer, float):
        return False
    printed = answer * 100 if question["scale"] == "percent" else answer
    return abs(printed - float(question["answer"])) <= TOLERANCE


def measure_accuracy(contexts, folder, reasoner):
    """The reasoner has no threshold, so that the answers under the judge's are counted too."""
    asked, right, declined = Counter(), Counter(), 0
    threshold = finreason.Reasoner.load().threshold
    for number, context in enumerate(contexts):
        SAVERS["md"](context, path := folder / f"{number}.md")
        for question in context["questions"]:
            if question["answer_type"] != "arithmetic":
                continue
            result = reasoner.ask(path, question["question"])
            groups = ["all", "odd tables" if number % 2 else "even tables"]
            if result.answer is not None and result.confidence >= threshold:
                groups.append(f"answered at the judge's threshold of {threshold}")
            groups += [
                f"confidence {low} to {min(high, 1)}"
                for low, high in CONFIDENCE_BANDS
                if result.answer is not None and low <= result.confidence < high
            ]
            asked.update(groups)
            right.update(groups * is_right(result.answer, question))
            declined += result.answer is None
    print(f"Arithmetic questions answered by {reasoner.model_id} ({declined} declined):")
    for group in sorted(asked):
        print(f"  {group}: {right[group]} of {asked[group]}, {right[group] / asked[group]:.1%}")


def measure_declining(contexts, folder, reasoner):
    """Ask each table's first arithmetic question of an unrelated table, which seldom can answer."""
    declined = []
    for number, context in enumerate(contexts):
        other = folder / f"{(number + len(contexts) // 2) % len(contexts)}.md"
        questions = [q for q in context["questions"] if q["answer_type"] == "arithmetic"]
        declined += [reasoner.ask(other, q["question"]).answer is None for q in questions[:1]]
    print(f"Asked of the wrong report: {sum(declined)} of {len(declined)} declined")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", help="TAT-QA's dev.json")
    parser.add_argument("--model", help="default: the champion")
    parser.add_argument("--only", choices=["formats", "accuracy"])
    arguments = parser.parse_args()
    contexts = load_contexts(arguments.dev)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "accuracy":
            compare_formats(contexts, Path(folder))
        if arguments.only != "formats":
            reasoner = finreason.Reasoner.load(arguments.model, threshold=0)
            measure_accuracy(contexts, Path(folder), reasoner)
            measure_declining(contexts, Path(folder), finreason.Reasoner.load(arguments.model))


if __name__ == "__main__":
    main()
