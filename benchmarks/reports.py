"""The speed of reading and asking: python benchmarks/reports.py [--model M] [--only reading]"""

import argparse
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

import finreason

PAGES = 200
EXAMPLE = Path(__file__).parents[1] / "docs/examples/alder-annual-report.md"
QUESTION = "What was the percentage change in net sales from 2024 to 2025?"
ITEMS = ("sales", "wages", "rent", "freight", "royalties", "utilities", "insurance", "repairs")
SYLLABLES = ("ba", "do", "fi", "gu", "ka", "lo", "mi", "nu", "pa", "ro", "su", "ti", "vo")
REGIONS = ["".join(name).title() for name in itertools.product(SYLLABLES, repeat=3)]


def make_pages(count):
    """Each page has 25 sentences and a table, about a region of its own."""
    amount = random.Random(0).randint
    for region in REGIONS[:count]:
        sentences = [
            f"In 2025 the {item} of our {region} branch number {n} were ${amount(11, 99)} million."
            for n, item in zip(range(25), itertools.cycle(ITEMS))
        ]
        rows = [
            [f"{region} {item}", *(f"{amount(1000, 9999):,}" for _ in range(3))] for item in ITEMS
        ]
        yield sentences, [["(in millions)", "2025", "2024", "2023"], *rows]


def save_pdf(pages, path):
    canvas = Canvas(str(path))
    for sentences, rows in pages:
        for line, sentence in enumerate(sentences):
            canvas.drawString(50, 800 - 14 * line, sentence)
        for line, row in enumerate(rows):
            for column, cell in enumerate(row):
                canvas.drawString(50 + 140 * column, 400 - 16 * line, cell)
        canvas.showPage()
    canvas.save()


def save_html(pages, path):
    with path.open("w") as file:
        for sentences, rows in pages:
            body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
            file.write(f"<p>{' '.join(sentences)}</p><table>{body}</table>")


def run(*arguments):
    """The seconds and the peak megabytes of one `finreason` command."""
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("finreason"), *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    megabytes = usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**3)
    return time.perf_counter() - start, megabytes


def measure_reading(folder):
    for suffix, save in (("pdf", save_pdf), ("html", save_html)):
        costs = []
        for count in (PAGES, 10 * PAGES):
            save(make_pages(count), path := folder / f"{count}.{suffix}")
            costs.append(run("read", path, "--json"))
        (seconds, memory), (more_seconds, more_memory) = costs
        print(
            f"Reading {PAGES} pages of {suffix}: {seconds:.1f} s, {memory:.0f} MB; ten times the "
            f"pages take {more_seconds / seconds:.1f} times the time and "
            f"{more_memory / memory:.1f} times the memory"
        )


def median_seconds(reasoner, path, questions):
    """Of each question after the first, which reads the report."""
    seconds, answers = [], []
    for question in questions:
        start = time.perf_counter()
        answers.append(reasoner.ask(path, question))
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), answers


def measure_asking(folder, model):
    seconds, _ = run("ask", EXAMPLE, QUESTION, *(["--model", model] if model else []))
    print(f"`finreason ask` from cold: {seconds:.1f} s")
    reasoner = finreason.Reasoner.load(model)
    seconds, _ = median_seconds(reasoner, EXAMPLE, [QUESTION] * 11)
    print(f"A question on one page: {seconds * 1000:.0f} ms")
    save_pdf(make_pages(PAGES), path := folder / "long.pdf")
    regions = REGIONS[:PAGES:10]
    questions = [QUESTION.replace("net sales", f"{region} wages") for region in regions]
    seconds, answers = median_seconds(reasoner, path, questions)
    found = sum(
        any(f"{region} wages" in operand.source for operand in answer.operands)
        for region, answer in zip(regions, answers, strict=True)
    )
    print(
        f"A further question on {PAGES} pages: {seconds * 1000:.0f} ms; "
        f"{found} of {len(regions)} answers cite the right row"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: the champion")
    parser.add_argument("--only", choices=["reading", "asking"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "asking":
            measure_reading(Path(folder))
        if arguments.only != "reading":
            measure_asking(Path(folder), arguments.model)


if __name__ == "__main__":
    main()
