"""MetaRuleGPT's speed, from a cold cache."""

import time
from random import Random

from finreason.models.metarule.storage import load_model
from finreason.registry.models import find_arithmetic_model
from finreason.rules.arithmetic.calculator import Calculator
from finreason.rules.arithmetic.problems import PAPER_SETS, generate_cases, whole_number
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.reference import exact_answer


def seconds_to_solve(problems):
    model = load_model(find_arithmetic_model(None))
    calculator = Calculator(RefeedFormatter(model.rewrite))
    started = time.perf_counter()
    answers = list(calculator.solve_all(problems))
    seconds = time.perf_counter() - started
    assert answers == [exact_answer(problem) for problem in problems]
    return seconds


def main():
    random = Random(0)

    def problem(left, symbol, right):
        return [f"{whole_number(random, left)}{symbol}{whole_number(random, right)}"]

    works = {
        "The paper's 8,000 cases": [case.problem for case in generate_cases(0, PAPER_SETS)],
        "A 200-digit sum": problem(200, "+", 200),
        "A 1,000-digit sum": problem(1000, "+", 1000),
        "A 2,000-digit sum": problem(2000, "+", 2000),
        "A 200-digit product": problem(200, "*", 200),
        "A 200 by 100-digit quotient": problem(200, "/", 100),
    }
    for name, problems in works.items():
        print(f"{name}: {seconds_to_solve(problems):.2f} s", flush=True)


if __name__ == "__main__":
    main()
