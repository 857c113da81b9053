"""The time and memory that reading takes: python benchmarks/reading_speed.py FILING.html FILING.pdf

Each real filing is repeated until it is 4 MB or 500 pages long, and then ten times that. A long
ledger follows. Every reading is by a new process, and its start is counted.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import pypdfium2 as pdfium

from finreason.documents.reading import read_content

HTML_BYTES, PDF_PAGES, LEDGER_ROWS = 4_000_000, 500, 100_000
READ = """
import sys, time, pathlib
from finreason.registry.filings import ReportFile
start = time.perf_counter()
ReportFile(pathlib.Path(sys.argv[1])).filing()
print(time.perf_counter() - start)
"""


def save_html(source, times, path):
    page = read_content(source)
    start, end = re.search(rb"(?i)<body[^>]*>", page).end(), page.lower().rindex(b"</body>")
    copies = max(1, round(HTML_BYTES / len(page))) * times
    path.write_bytes(page[:start] + page[start:end] * copies + page[end:])
    return f"{path.stat().st_size / 1e6:.1f} MB of HTML"


def save_pdf(source, times, path):
    original, repeated = pdfium.PdfDocument(source), pdfium.PdfDocument.new()
    repeated.import_pages(original, [page % len(original) for page in range(PDF_PAGES * times)])
    repeated.save(path)
    return f"{len(repeated):,} pages of PDF"


def save_ledger(path):
    """Invented entries, each with a date, an account, a memo, an amount and a balance."""
    draw, balance = random.Random(0), 0.0
    lines = ["Date,Account,Description,Debit,Credit,Balance"]
    for number in range(LEDGER_ROWS):
        day = date(2024, 1, 1) + timedelta(365 * number // LEDGER_ROWS)
        account = draw.choice(["4000 Sales", "5100 Rent", "5200 Payroll", "1200 Receivables"])
        balance += (amount := round(draw.uniform(-9000, 9000), 2))
        sides = f"{amount}," if amount > 0 else f",{-amount}"
        lines.append(f"{day},{account},Invoice {10_000 + number},{sides},{balance:.2f}")
    path.write_text("\n".join(lines))
    return f"A ledger of {LEDGER_ROWS:,} rows"


def read(path, home):
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-c", READ, path],
        env=os.environ | {"FINREASON_HOME": home},
        stdout=subprocess.PIPE,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{path} could not be read.")
    megabytes = usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**3)
    return (
        f"{time.perf_counter() - start:.2f} s ({usage.ru_utime + usage.ru_stime:.2f} s of CPU; "
        f"{float(process.stdout.read()):.2f} s after the imports), {megabytes:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("html", type=Path)
    parser.add_argument("pdf", type=Path)
    arguments = parser.parse_args()
    for suffix, save in (("html", save_html), ("pdf", save_pdf)):
        for times in (1, 10):
            with tempfile.TemporaryDirectory() as home:
                size = save(getattr(arguments, suffix), times, path := Path(home, f"a.{suffix}"))
                print(f"{size}: {read(path, home)}\n    again: {read(path, home)}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        size = save_ledger(path := Path(home, "a.csv"))
        print(f"{size}: {read(path, home)}\n    again: {read(path, home)}")


if __name__ == "__main__":
    main()
