"""MetaRuleGPT against floats on gold programs: python benchmarks/arithmetic_solver.py FINQA_FOLDER

Every dev and test program is run by both engines, and every disagreement is listed with its cause.
"""

import argparse
import math
import sys
from collections import Counter
from fractions import Fraction

from finreason.registry.solvers import open_engine
from finreason.rules.programs.language import ProgramError
from finreason.rules.programs.scorer import gold_program
from finreason.rules.programs.solver import PLACES, FloatEngine, ProgramSolver, official_rows
from finreason.sources.finqa import fetch_finqa, read_examples

UNEXPLAINED = "unexplained"


class ExactEngine(FloatEngine):
    """Python's fractions, unrounded: the referee between the two engines."""

    def read(self, literal):
        return Fraction(literal.removesuffix("%")) / (100 if literal.endswith("%") else 1)

    def rounded(self, value, places):
        return value


def solve(example, engine):
    try:
        rows = official_rows(example.question.page.table)
        return ProgramSolver(rows, engine).solve(gold_program(example))
    except ProgramError as error:
        return error


def cause(example, by_network):
    if isinstance(by_network, ProgramError):
        return "fractional power" if "fractional power" in str(by_network) else UNEXPLAINED
    exact = solve(example, ExactEngine())
    if not isinstance(exact, Fraction):
        return UNEXPLAINED
    scaled = abs(exact) * 10**PLACES
    if by_network != math.copysign(int(scaled + Fraction(1, 2)) / 10**PLACES, exact):
        return UNEXPLAINED
    return "float rounding tie" if scaled.denominator == 2 else "float precision"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("finqa", help="A folder or mirror of FinQA.")
    paths = fetch_finqa(parser.parse_args().finqa)
    examples = [example for split in ("dev", "test") for example in read_examples(paths[split])]
    engine, causes = open_engine("metarule"), Counter()
    for example in examples:
        by_floats, by_network = solve(example, FloatEngine()), solve(example, engine)
        if by_floats != by_network:
            causes[why := cause(example, by_network)] += 1
            print(f"{why}: {example.id}: {example.gold.program}")
            print(f"  floats: {by_floats}; MetaRuleGPT: {by_network}")
    agreed = len(examples) - causes.total()
    print(f"{agreed:,} of {len(examples):,} agree. Exceptions: {dict(causes)}")
    print(f"Unexplained: {causes[UNEXPLAINED]}")
    sys.exit(bool(causes[UNEXPLAINED]))


if __name__ == "__main__":
    main()
