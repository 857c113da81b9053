"""How long scoring takes: python benchmarks/scoring.py GOLD PREDICTIONS"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from finreason.rules.programs.language import MAX_STEPS
from finreason.sources.finqa import read_examples
from finreason.stages.scoring.predictions import score_file

REPEATS = 3


def report(title, predictions, gold):
    """The best of a few readings, each from the two files to the counts."""
    readings = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        score = score_file(None, predictions, gold)
        readings.append(time.perf_counter() - started)
    print(
        f"{title}: {score.n - score.missing:,} in {min(readings):.2f} s; "
        f"{score.exe_correct} right by execution, {score.prog_correct} by program"
    )


def tower(program):
    """The gold program, squared again and again: symbolic algebra would never finish it."""
    steps = range(program.count("(") - 1, MAX_STEPS - 1)
    return ", ".join([program, *(f"multiply(#{step}, #{step})" for step in steps)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="FinQA's test.json or test.json.gz")
    parser.add_argument("predictions", type=Path, help="a submission for it")
    arguments = parser.parse_args()
    report("Submitted programs", arguments.predictions, arguments.gold)
    with tempfile.TemporaryDirectory() as folder:
        towers = Path(folder, "towers.json")
        examples = read_examples(arguments.gold)
        towers.write_text(json.dumps({e.id: tower(e.gold.program) for e in examples}))
        report(f"Programs of {MAX_STEPS} steps", towers, arguments.gold)


if __name__ == "__main__":
    main()
