"""How long the workbench takes on filings that are already read, and what it finds on PDF pages.

python benchmarks/workbench.py --statements FILE... --peers FILE... --page PDF --located PDF...

Each part is optional. Commands are timed from start to exit, and the page's requests over HTTP.
"""

import argparse
import random
import re
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from finreason.ask.tables.companies import by_company, read_filings
from finreason.documents.pdf_pages import draw_page
from finreason.workbench.evidence import facts_on_page

FINREASON = [sys.executable, "-m", "finreason"]
MEASURES = (
    "revenue, revenue growth, gross margin, operating margin, net margin, free cash flow, "
    "return on equity, ROIC, current ratio, debt to equity, DSO, effective tax rate"
)
QUESTIONS = (
    "What was the operating margin?",
    "How fast did revenue grow?",
    "What was net income for each of the last three years?",
    "How many employees does it have?",
    "What is capital expenditure as a share of operating cash flow?",
    "How much debt falls due next year?",
    "What was the return on equity?",
    "What were the dividends paid per share?",
)
REPEATS, PAGES_SAMPLED = 3, 10


def time_command(name, paths, *options):
    filings = read_filings(paths)
    seconds, before = [], resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(REPEATS):
            start = time.perf_counter()
            command = [*FINREASON, name, *paths, *options, "--out", f"{folder}/out.xlsx"]
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    print(
        f"{name}: {len(paths)} filings of {len(by_company(filings))} companies to a workbook in "
        f"{statistics.median(seconds):.2f} s ({used / REPEATS:.2f} s of CPU)"
    )


def time_page(pdf):
    command = [*FINREASON, "serve", pdf, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            with httpx.Client(base_url=f"{address}/api", timeout=600, trust_env=False) as client:
                time_requests(client)
        finally:
            server.send_signal(signal.SIGINT)


def time_requests(client):
    file = client.get("files").json()["files"][0]["id"]
    client.post("open", json={"files": [file]}).raise_for_status()
    time.sleep(5)  # as the user types the first question
    answers, evidence, pages = [], [], 0
    for question in QUESTIONS:
        reply = client.post("ask", json={"files": [file], "question": question}).raise_for_status()
        answers.append(reply.elapsed.total_seconds())
        for figure in (reply.json()["operands"] or reply.json()["nearest"])[:1]:
            fact = client.get(f"files/{file}/facts/{figure['fact']}").raise_for_status()
            page = client.get(f"files/{file}/pages/{figure['page']}").raise_for_status()
            evidence.append((fact.elapsed + page.elapsed).total_seconds())
            pages = page.json()["pages"]
    for name, seconds in (("an answer", answers), (f"its evidence, of {pages} pages", evidence)):
        print(f"{name}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def count_located(paths):
    """Whether a figure gets a box, not whether it is the right one of several alike."""
    found = total = 0
    for path, filing in read_filings(paths):
        numbers = sorted({fact.page for fact in filing.facts if fact.page})
        for number in random.Random(0).sample(numbers, min(PAGES_SAMPLED, len(numbers))):
            facts = facts_on_page(filing, number)
            found, total = found + len(draw_page(path, number, facts).boxes), total + len(facts)
    print(f"located: {found:,} of {total:,} figures ({found / total:.1%}) in {len(paths)} PDFs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--statements", "--peers", "--located"):
        parser.add_argument(name, type=Path, nargs="+")
    parser.add_argument("--page", type=Path)
    arguments = parser.parse_args()
    if arguments.statements:
        time_command("statements", arguments.statements)
    if arguments.peers:
        time_command("peers", arguments.peers, "--measures", MEASURES)
    if arguments.page:
        time_page(arguments.page)
    if arguments.located:
        count_located(arguments.located)


if __name__ == "__main__":
    main()
