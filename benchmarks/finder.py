"""How often the finder's first choice is right, on companies that it was not trained on.

    python benchmarks/finder.py FOLDER_OF_FILINGS [--split test] [--model ID]

It is asked each question that wants one printed figure, less its period and its company.
"""

import argparse
import statistics
import time

from finreason.ask.finding.finder import FigureFinder
from finreason.ask.finding.lessons import is_same_figure, right_facts, wanted_by
from finreason.models.finder.shortlist import shortlist_for
from finreason.registry.models import find_model
from finreason.sources.filing_questions.loading import shipped_questions
from finreason.stages.data.filing_questions import by_report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filings")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    model, split = find_model(arguments.model, "filings"), arguments.split
    found, by_words, absent, seconds = [], [], [], []
    for filing, _, examples in by_report(
        shipped_questions(arguments.filings, [split]).splits[split]
    ):
        finder = FigureFinder([("", filing)], model)
        for example in examples:
            right = right_facts(example, filing)
            if not right and example.answer is not None:
                continue
            wanted = wanted_by(example, filing, right, lambda *_: [])[0]
            started = time.process_time()
            first = next(iter(finder.find(wanted).figures), None)
            seconds.append(time.process_time() - started)
            chance = first.probability if first else 0
            if not right:
                absent.append(chance)
                continue
            shortlist = shortlist_for(wanted, finder.vocabulary)
            for results, chosen in (
                (found, first),
                (by_words, shortlist and shortlist.candidates[0]),
            ):
                is_right = bool(chosen) and any(is_same_figure(own, chosen.fact) for own in right)
                results.append((chance, is_right))
    sure = [is_right for chance, is_right in found if chance >= 0.8]
    print(f"first choice right: {sum(own for _, own in found)} of {len(found)}")
    print(f"by shared words alone: {sum(own for _, own in by_words)} of {len(by_words)}")
    print(f"right at a probability of 0.8 or more: {sum(sure)} of {len(sure)}")
    print(f"not in the filing, and under 0.5: {sum(own < 0.5 for own in absent)} of {len(absent)}")
    print(f"median CPU time for a name: {1e3 * statistics.median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
