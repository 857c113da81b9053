"""Follow-ups, on ConvFinQA's conversations: python benchmarks/conversations.py DATA [--tuning]

DATA holds convfinqa/train_part.jsonl.gz and finqa/train.json.gz. A third of the pages is set
aside by the hash of its name. Each turn is given the earlier turns' right answers, as queries.
"""

import argparse
import gzip
import json
import math
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import finreason
from finreason.ask.calculation import SYMBOLS
from finreason.ask.executing.pins import pin_of
from finreason.ask.open_reports import open_reports
from finreason.rules.programs.language import operand_literal, parse_program, referenced_step
from finreason.rules.queries.printer import query_text


def is_right(answer, gold):
    """ConvFinQA writes 12.5% as 12.5 or as 0.125, and drops the sign of a figure in brackets."""
    if not isinstance(answer.answer, float) or gold in ("yes", "no"):
        return answer.answer == gold
    is_figure = len(answer.operands) == 1
    given = [answer.answer, answer.value, *[100 * answer.value] * (answer.unit == "%")]
    given += [-own for own in given] * is_figure
    return any(math.isclose(own, float(gold), rel_tol=5e-3, abs_tol=1e-5) for own in given)


def gold_query(program, index):
    """A turn's program, with each of its numbers as the cell that prints it."""

    def leaf(text):
        literal = operand_literal(text).rstrip("%")
        for cited in index.cited if not text.startswith("const") else ():
            printed = cited.fact.value * (
                100 if cited.fact.unit == "percent" else 1 / cited.fact.scale
            )
            if math.isclose(abs(printed), abs(float(literal))):
                return query_text(pin_of(cited, index))
        return f"({literal})"

    if "(" not in program:
        return leaf(program)
    steps = []
    for operator, *sides in parse_program(program):
        texts = (
            leaf(own) if (step := referenced_step(own)) is None else steps[step] for own in sides
        )
        steps.append(f"({f' {SYMBOLS[operator]} '.join(texts)})")
    return steps[-1]


def converse(reasoner, path, dialogue):
    """Gives each turn's question, answer, label, and whether it is right."""
    earlier, index = [], open_reports(path, None, None).index
    for question, program, gold in zip(
        *(dialogue[own] for own in ("conv_questions", "turn_program", "executed_answers")),
        strict=True,
    ):
        try:
            answer = reasoner.ask(path, question, earlier=earlier)
        except finreason.InputError:  # an earlier turn's program is no query
            answer = reasoner.ask(path, question)
        yield question, answer, gold, is_right(answer, gold)
        if is_right(answer, gold):
            earlier.append(answer)
        elif "table_" not in program:
            earlier.append(gold_query(program, index))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="the other pages, with each miss")
    parser.add_argument("--limit", type=int, help="of conversations")
    arguments = parser.parse_args()
    with gzip.open(arguments.data / "finqa/train.json.gz") as file:
        pages = {own["filename"]: own for own in json.load(file)}
    with gzip.open(arguments.data / "convfinqa/train_part.jsonl.gz") as file:
        rows = [json.loads(line) for line in file]
    rows = [
        own for own in rows if bool(zlib.crc32(own["filename"].encode()) % 3) == arguments.tuning
    ]
    rows = [own for own in rows if own["filename"] in pages][: arguments.limit]
    reasoner, counts = finreason.Reasoner.load(threshold=0), Counter()
    threshold = finreason.Reasoner.load().threshold
    with tempfile.TemporaryDirectory() as folder:
        for number, row in enumerate(rows):
            page = {
                name: pages[row["filename"]][name] for name in ("pre_text", "table", "post_text")
            }
            (path := Path(folder) / f"{number}.json").write_text(json.dumps([page]))
            for turn, (question, answer, gold, right) in enumerate(
                converse(reasoner, path, row["dialogue"])
            ):
                is_given = (answer.confidence or 0) >= threshold
                counted = {"asked": 1, "given": is_given, "right": right and is_given, "any": right}
                for name in ("all", "later" if turn else "first"):
                    counts.update({(name, key): count for key, count in counted.items()})
                if arguments.tuning:
                    miss = (
                        ""
                        if right
                        else f"\n   not {gold}: {answer.reason or answer.answer} {answer.query}"
                    )
                    print(f"{turn} {question}{miss}")
    for name in ("all", "first", "later"):
        asked, right, given = (counts[name, own] for own in ("asked", "right", "given"))
        print(f"{name} turns: {right} of {asked} right ({right / asked:.1%}); {given} answered")
        print(f"  with no threshold: {counts[name, 'any']} ({counts[name, 'any'] / asked:.1%})")


if __name__ == "__main__":
    main()
