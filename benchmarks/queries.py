"""Executes the labelled queries of the project's questions: python benchmarks/queries.py FOLDER

No question is read, so this measures the language, the executor, the finder and the facts.
"""

import argparse
import time
from collections import Counter, defaultdict
from functools import lru_cache

from finreason.ask.executing.answering import answer_query
from finreason.ask.executing.executor import Executor
from finreason.ask.marking import in_full, is_right
from finreason.ask.open_reports import open_reports
from finreason.rules.programs.solver import FloatEngine
from finreason.rules.queries.measures import standard_measures
from finreason.rules.queries.parser import parse_query
from finreason.sources.filing_questions.loading import FOLDER, shipped_questions, written_questions
from finreason.sources.report_questions import read_report_questions

FILES = ("statements", "notes")


@lru_cache(maxsize=1)
def executor_of(report):
    return Executor(open_reports(report, None, None).index, standard_measures())


def count(example, shows_misses):
    kind = "unanswerable" if example.answer is None else "answerable"
    if not example.query:
        return {kind: 1}
    executor, query = executor_of(example.question.report), parse_query(example.query)
    answer = answer_query(executor, query, FloatEngine())
    started = time.process_time()
    answer_query(executor, query, FloatEngine())
    seconds = time.process_time() - started
    right, given = is_right(in_full(answer), example), answer.answer is not None
    if shows_misses and not right:
        got = f"{answer.value} = {answer.formula}" if given else answer.reason
        print(f"{example.id} {example.query}\n    {got}\n    expected {example.answer}")
    return {
        **{kind: 1, f"{kind} right": right, "expressed": kind == "answerable"},
        **{"given": given, "given right": given and right, "seconds": seconds, "run": 1},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="that holds the filings; else they are fetched")
    parser.add_argument("--files", nargs="+", default=FILES, help="of questions, without .jsonl")
    parser.add_argument("--splits", nargs="+", default=("train", "dev"))
    parser.add_argument("--misses", action="store_true", help="show each query that is not right")
    arguments = parser.parse_args()
    files = {
        example.id: name
        for name in arguments.files
        for example, _ in read_report_questions(FOLDER / f"{name}.jsonl").examples
    }
    totals = defaultdict(Counter)
    splits = shipped_questions(arguments.folder, arguments.splits).splits
    paths = {own.page_id: own.question.report for split in splits.values() for own in split}
    for own in sorted(written_questions(), key=lambda own: own.page_id):
        if own.id in files and own.page_id in paths:
            totals[files[own.id]].update(count(own.about(paths[own.page_id]), arguments.misses))
    for name, counts in totals.items():
        shares = ", ".join(
            f"{kind} right {counts[f'{kind} right']} of {counts[kind]}"
            for kind in ("answerable", "given", "unanswerable")
        )
        milliseconds = 1000 * counts["seconds"] / max(counts["run"], 1)
        print(
            f"{name}: expressed {counts['expressed']} of {counts['answerable']}, {shares}, "
            f"{milliseconds:.1f} ms of CPU a query when asked again"
        )


if __name__ == "__main__":
    main()
