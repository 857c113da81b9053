"""The speed of asking: python benchmarks/asking_speed.py [--filing FILE]"""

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

PAGES = 500
MEASURES = ("revenue", "current ratio", "ROE", "growth in EBITDA", "DSO", "capex", "net debt")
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


def cold_seconds(path, question):
    """A new process, on a file that was read before."""
    command = [Path(sys.executable).with_name("finreason"), "ask", path, question]
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def median_seconds(reasoner, path, questions):
    """Of each question after the first, which reads the report."""
    seconds, answers = [], []
    for question in questions:
        start = time.perf_counter()
        answers.append(reasoner.ask(path, question))
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), answers


def measure(name, path, questions):
    seconds, answers = median_seconds(finreason.Reasoner.load(), path, questions)
    answered = sum(answer.answer is not None for answer in answers)
    print(f"{name}: a further question takes {seconds * 1000:.0f} ms ({answered} answered)")
    print(f"{name}: from cold, {cold_seconds(path, questions[0]):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filing", type=Path, help="a real annual report")
    filing = parser.parse_args().filing
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FINREASON_HOME"] = folder
        save_pdf(make_pages(PAGES), path := Path(folder, "long.pdf"))
        regions = REGIONS[:PAGES:25]
        questions = [QUESTION.replace("net sales", f"{region} wages") for region in regions]
        measure(f"{PAGES} generated pages", path, questions)
        if filing:
            measure(filing.name, filing, [f"What was the {name}?" for name in MEASURES])


if __name__ == "__main__":
    main()
