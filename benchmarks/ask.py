"""`ask` on labelled questions about whole filings.

    python benchmarks/ask.py FILINGS QUESTIONS.jsonl... [--split test] [--misses]

A row has `report` (relative to FILINGS), `question`, `answer` (in full; a label; an object from
label to number; or null to expect a decline), and maybe `kind` and `rounding`. With no files, it
asks all of those in finreason/sources/filing_questions. Rows whose report is absent are left out.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

import finreason
from finreason.ask.answer import Answer
from finreason.ask.marking import in_full, is_right
from finreason.ask.open_reports import open_reports
from finreason.core.report_example import ReportExample
from finreason.sources.filing_questions.loading import FOLDER, pinned_filings
from finreason.sources.report_questions import read_report_questions

COPIES = {"stripped": ".stripped.html", "pdf": ".pdf"}
CONFIDENCES = (0.95, 0.9, 0.8, 0.7, 0.5, 0)
SHORT = 20  # words


class Asked(NamedTuple):
    example: ReportExample
    answer: Answer
    groups: dict[str, str]
    seconds: float

    @property
    def is_right(self):
        return is_right(in_full(self.answer), self.example)


def examples_in(files, splits):
    pins = pinned_filings()
    for path in files:
        found = read_report_questions(path)
        if found.left_out:
            raise SystemExit(f"{path}, {': '.join(found.left_out[0])}")
        for example, _ in found.examples:
            pin = pins.get(example.page_id)
            if not splits or (pin and pin.split in splits):
                yield path.name, example


def report_of(example, arguments):
    if not arguments.copies:
        return arguments.filings / example.page_id
    return arguments.copies / (
        Path(example.page_id).name.partition(".")[0] + COPIES[arguments.form]
    )


def ask_all(arguments):
    reasoner = finreason.Reasoner.load(
        arguments.model, filings_model=arguments.filings_model, threshold=arguments.threshold
    )
    files = arguments.questions or sorted(FOLDER.glob("*.jsonl"))
    for file, example in sorted(
        examples_in(files, arguments.split), key=lambda own: own[1].page_id
    ):
        if not (report := report_of(example, arguments)).exists():
            continue
        filing = open_reports(report, None, None).filings[0][1]
        started = time.process_time()
        answer = reasoner.ask(report, example.question.text)
        layout = "tagged" if filing.is_tagged else filing.format
        groups = {
            "file": file,
            "kind of question": example.kind or "other",
            "length": "short" if len(example.question.text.split()) <= SHORT else "long",
            "kind of document": f"{filing.form or 'other'}, {layout}",
            "report": example.page_id,
        }
        yield Asked(example, answer, groups, time.process_time() - started)


def share(results):
    right = sum(own.is_right for own in results)
    return f"{right:4} of {len(results):<4}{f'{right / len(results):.1%}' if results else '':>7}"


def show(name, results):
    answerable = [own for own in results if own.example.answer is not None]
    given = [own for own in results if own.answer.answer is not None]
    others = [own for own in results if own.example.answer is None]
    print(f"{name:44}{share(answerable)}   {share(given)}   {share(others)}")


def show_miss(result):
    example, answer = result.example, result.answer
    said = (
        f"WRONG at {answer.confidence}: {in_full(answer)}" if answer.confidence else answer.reason
    )
    print(f"{example.id}: {example.question.text}")
    print(f"  wanted {example.answer}; {said}\n  {answer.query}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("filings", type=Path)
    parser.add_argument("questions", nargs="*", type=Path)
    parser.add_argument("--split", nargs="+", help="only these companies: train, dev or test")
    parser.add_argument("--model", help="the FinQA model; default: the champion")
    parser.add_argument("--filings-model", help="the finder and judge; default: the champion")
    parser.add_argument("--threshold", type=float, help="default: the judge's")
    parser.add_argument("--copies", type=Path, help="ask of what filing_copies.py wrote there")
    parser.add_argument("--form", choices=COPIES, default="pdf", help="of the copies")
    parser.add_argument("--misses", action="store_true", help="show each that is not right")
    arguments = parser.parse_args()
    if not (results := list(ask_all(arguments))):
        parser.error("None of the questions' reports is in that folder.")
    for result in results if arguments.misses else ():
        if not result.is_right:
            show_miss(result)
    print(f"{'':44}{'Answerable, right':22}{'Given, right':22}Unanswerable, declined")
    show("All", results)
    for heading in results[0].groups:
        groups = defaultdict(list)
        for result in results:
            groups[result.groups[heading]].append(result)
        print(f"By {heading}")
        for name in sorted(groups):
            show(f"  {name}", groups[name])
    print("By confidence")
    for low, high in zip(CONFIDENCES, (2, *CONFIDENCES), strict=False):
        given = [
            own for own in results if own.answer.confidence and low <= own.answer.confidence < high
        ]
        print(f"  {f'{low} to {min(high, 1)}':64}{share(given)}")
    print(f"Median CPU time for a question: {1000 * median(own.seconds for own in results):.0f} ms")


if __name__ == "__main__":
    main()
