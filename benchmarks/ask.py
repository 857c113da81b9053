"""`ask` on files of questions about whole filings: python benchmarks/ask.py FILE.jsonl...

A row has `report`, `question`, `answer` (in full; null to expect a decline) and maybe `rounding`.
"""

import argparse
import json
import math
from collections import Counter, defaultdict
from pathlib import Path

import finreason
from finreason.core.units import SCALE_FACTORS

TOLERANCE = 0.005
COPIES = {"stripped": ".stripped.html", "pdf": ".pdf"}


def is_right(answer, row):
    given, gold = answer.answer, row["answer"]
    if not isinstance(given, float) or not isinstance(gold, int | float):
        return given == gold
    given *= math.prod(SCALE_FACTORS.get(word, 1) for word in (answer.unit or "").split())
    return abs(given - gold) <= max(TOLERANCE * abs(gold), 1.00001 * (row.get("rounding") or 0))


def answers(reasoner, path, copies, form):
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for row in sorted(rows, key=lambda row: row["report"]):
        report = path.parent / row["report"]
        copy = copies and copies / (report.name.partition(".")[0] + COPIES.get(form, ".pdf"))
        if form and not copy.exists():
            continue
        try:
            yield row, reasoner.ask(copy if form in COPIES else report, row["question"])
        except finreason.InputError:
            yield row, argparse.Namespace(answer=None)


def show(name, pairs):
    counts = Counter()
    for row, answer in pairs:
        right, given = is_right(answer, row), answer.answer is not None
        counts.update({"given": given, "given right": given and right})
        kind = "unanswerable" if row["answer"] is None else "answerable"
        counts.update({kind: 1, f"{kind} right": right})
        if given and answer.confidence >= 0.9:
            counts.update({"confident": 1, "confident right": right})
    parts = (
        f"{kind} {counts[f'{kind} right']} of {counts[kind]}"
        f" ({counts[f'{kind} right'] / max(counts[kind], 1):.1%})"
        for kind in ("answerable", "given", "unanswerable", "confident")
    )
    print(f"{name}: {', '.join(parts)}")


def write_reliability(pairs):
    from finreason.ask.answer import RELIABILITY

    counts = defaultdict(lambda: [0, 0])
    for row, answer in pairs:
        if answer.answer is not None and answer.path != "model":
            counts[answer.path][0] += is_right(answer, row)
            counts[answer.path][1] += 1
    lines = (f"  {json.dumps(path)}: {counts[path]}" for path in sorted(counts))
    RELIABILITY.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--copies", type=Path, help="what filing_copies.py wrote")
    parser.add_argument(
        "--calibrate", action="store_true", help="set confidences: use only unseen questions"
    )
    arguments = parser.parse_args()
    reasoner, everything = finreason.Reasoner.load(), []
    for path in arguments.files:
        for form in (None, "tagged", *COPIES) if arguments.copies else (None,):
            pairs = list(answers(reasoner, path, arguments.copies, form))
            show(f"{path.name}, {form or 'as filed'}", pairs)
            everything += pairs if form != "tagged" else []
    if arguments.calibrate:
        write_reliability(everything)


if __name__ == "__main__":
    main()
