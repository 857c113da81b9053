"""Copies of tagged filings without their tags: NAME.stripped.html, and NAME.pdf printed from it.

python benchmarks/filing_copies.py OUT FILING...

A file that has no inline XBRL is passed over. Printing needs Chromium on the PATH.
"""

import gzip
import re
import subprocess
import sys
import tempfile
from pathlib import Path

_HEADER = re.compile(rb"<ix:header\b.*?</ix:header>", re.DOTALL | re.IGNORECASE)
_ELEMENT = re.compile(rb"</?ix:[^>]*>", re.IGNORECASE)
_NAMESPACE = re.compile(rb"""\sxmlns:[\w-]+=("[^"]*"|'[^']*')""")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)


def name_of(filing: Path) -> str:
    return filing.name.partition(".")[0]


def strip_tags(html: bytes) -> bytes:
    for pattern in (_HEADER, _ELEMENT, _NAMESPACE, _COMMENT):
        html = pattern.sub(b"", html)
    return html


def print_to_pdf(page: Path, pdf: Path) -> None:
    with tempfile.TemporaryDirectory() as profile:
        command = [
            *("chromium", "--headless", "--no-sandbox", "--no-pdf-header-footer"),
            *("--disable-background-networking", "--disable-pdf-tagging"),
            *(f"--user-data-dir={profile}", f"--print-to-pdf={pdf}", page.resolve().as_uri()),
        ]
        subprocess.run(command, check=True, capture_output=True)


def main(out: Path, filings: list[Path]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for filing in filings:
        data = filing.read_bytes()
        html = gzip.decompress(data) if filing.suffix == ".gz" else data
        if not _HEADER.search(html):
            continue
        page, pdf = out / f"{name_of(filing)}.stripped.html", out / f"{name_of(filing)}.pdf"
        page.write_bytes(strip_tags(html))
        if not pdf.exists():
            print_to_pdf(page, pdf)
        print(page, pdf, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
