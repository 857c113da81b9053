"""What 100 corrections on two software companies do for three others, and for everything else.

    FINREASON_FILINGS=FOLDER python benchmarks/corrections.py

It works in a temporary home, as a team would: it adds the corrections, runs the pipeline on them,
and asks again with whichever model is then champion. The gate's table has the other results.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from finreason.ask.marking import in_full, is_right
from finreason.ask.reasoner import Reasoner
from finreason.sources.filing_questions.loading import shipped_questions
from finreason.sources.report_questions import read_report_questions
from finreason.stages.data.corrections import add_correction

QUESTIONS = Path(__file__).with_name("software_questions")


def software_questions(name, paths):
    found = read_report_questions(QUESTIONS / f"{name}.jsonl").examples
    return [own.about(paths[own.page_id]) for own, _ in found]


def show_score(examples):
    reasoner = Reasoner.load()
    given = [in_full(reasoner.ask(own.question.report, own.question.text)) for own in examples]
    right = list(map(is_right, given, examples))
    wrong = sum(answer is not None and not own for answer, own in zip(given, right, strict=True))
    print(
        f"{reasoner.filings_model_id}, on other software companies: {sum(right)} of {len(right)} "
        f"right, and {wrong} wrong answers",
        flush=True,
    )


def main():
    ours = shipped_questions().splits
    paths = {own.page_id: own.question.report for split in ours.values() for own in split}
    others = software_questions("other_companies", paths)
    show_score(others)
    for own in software_questions("corrections", paths):
        add_correction(own.question.report, own.question.text, own.answer)
    command = [sys.executable, "-m", "finreason", "run", "--dataset", "corrections"]
    subprocess.run(command, check=True)
    show_score(others)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FINREASON_HOME"] = home
        main()
