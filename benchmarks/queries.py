"""Executes the queries in queries.txt: python benchmarks/queries.py dev.jsonl notes.jsonl

No question is read, so this measures the language, the executor, the finder and the facts.
"""

import argparse
import json
import math
from collections import Counter
from pathlib import Path

from finreason.ask.executing.answering import answer_query
from finreason.ask.executing.executor import Executor
from finreason.ask.executing.fact_index import FactIndex
from finreason.registry.filings import ReportFile
from finreason.rules.finance.wording import words_of
from finreason.rules.programs.solver import FloatEngine
from finreason.rules.queries.measures import standard_measures
from finreason.rules.queries.parser import parse_query

TOLERANCE = 0.005


def read_queries():
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines if not line.startswith("#"))


def is_right(given, gold, rounding=0):
    if isinstance(given, dict) and isinstance(gold, dict):
        pairs = zip(sorted(given.values()), sorted(gold.values()), strict=False)
        return len(given) == len(gold) and all(is_right(*pair) for pair in pairs)
    if isinstance(given, str) and isinstance(gold, str):
        return words_of(given) == words_of(gold)
    if isinstance(given, float) and isinstance(gold, int | float):
        return math.isclose(given, gold, rel_tol=TOLERANCE, abs_tol=rounding)
    return given == gold


def measure(path, queries, shows_misses):
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    counts, report = Counter(), None
    for row in (row for row in rows if row["id"] in queries):
        kind = "unanswerable" if row["answer"] is None else "answerable"
        counts[kind] += 1
        if queries[row["id"]] == "-":
            continue
        if report != (report := path.parent / row["report"]):
            index = FactIndex([(report.name, ReportFile(report).filing())])
            executor = Executor(index, standard_measures())
        answer = answer_query(executor, parse_query(queries[row["id"]]), FloatEngine())
        right = is_right(answer.value, row["answer"], row.get("rounding") or 0)
        given = answer.value is not None
        counts.update({f"{kind} right": right, "given": given, "given right": given and right})
        counts["expressed"] += kind == "answerable"
        if shows_misses and not right:
            got = f"{answer.value} = {answer.formula}" if given else answer.reason
            print(f"{row['id']} {answer.query}\n    {got}\n    expected {row['answer']}")
    shares = [f"expressed {counts['expressed']} of {counts['answerable']}"]
    shares += [
        f"{kind} right {counts[f'{kind} right']} of {counts[kind]}"
        for kind in ("answerable", "given", "unanswerable")
    ]
    print(f"{path.name}: {', '.join(shares)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="show each query that is not right")
    arguments = parser.parse_args()
    for path in arguments.files:
        measure(path, read_queries(), arguments.misses)


if __name__ == "__main__":
    main()
