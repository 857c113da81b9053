"""MetaRuleGPT's speed, always from a cold cache: python benchmarks/arithmetic_speed.py"""

import time
from random import Random

from finreason.models.metarule.storage import load_model
from finreason.registry.models import find_model
from finreason.rules.arithmetic.expressions import solve
from finreason.rules.arithmetic.problems import PAPER_SETS, generate_cases, whole_number
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.reference import exact_answer
from finreason.rules.arithmetic.sheet import Sheet
from finreason.rules.arithmetic.syntax import parse_problem

ONE_CALL_SAMPLE = 20


def seconds_to_solve(formatter, problems):
    started = time.perf_counter()
    answers = list(formatter.solve_all(problems))
    seconds = time.perf_counter() - started
    assert answers == [exact_answer(problem) for problem in problems]
    return seconds


def seconds_with_a_call_for_each_window(rewrite, problem):
    started = time.perf_counter()
    work, outputs = solve(Sheet("network"), parse_problem(problem), None), None
    try:
        while True:
            outputs = {window: rewrite([window])[0] for window in work.send(outputs)}
    except StopIteration:
        return time.perf_counter() - started


def main():
    rewrite = load_model(find_model(None, "arithmetic")).rewrite
    problems = [case.problem for case in generate_cases(0, PAPER_SETS)]
    batched = seconds_to_solve(RefeedFormatter(rewrite), problems)
    print(f"The {len(problems):,} cases: {batched:.1f} s (target: 15 s)")
    sample = Random(0).sample(problems, ONE_CALL_SAMPLE)
    each = sum(seconds_with_a_call_for_each_window(rewrite, problem) for problem in sample)
    unbatched = each * len(problems) / len(sample)
    print(
        f"One call for each window, scaled up from {len(sample)} cases: {unbatched:,.0f} s, "
        f"or {unbatched / batched:,.0f} times as long (target: 100)"
    )

    random = Random(0)
    long_problems = {
        "1,000-digit sum": f"{whole_number(random, 1000)}+{whole_number(random, 1000)}",
        "1,000 nines plus 1": f"{'9' * 1000}+1",
        "200-digit product": f"{whole_number(random, 200)}*{whole_number(random, 200)}",
        "200 by 100-digit quotient": f"{whole_number(random, 200)}/{whole_number(random, 100)}",
    }
    for name, problem in long_problems.items():
        for alignment, target in (("network", 5), ("formatter", 0.2)):
            seconds = seconds_to_solve(RefeedFormatter(rewrite, alignment), [problem])
            note = f" (target: {target} s)" if "+" in problem else ""
            print(f"{name}, the {alignment} aligning: {seconds:.2f} s{note}")


if __name__ == "__main__":
    main()
