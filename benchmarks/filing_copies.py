"""Copies of tagged filings without their tags: NAME.stripped.html, and two PDFs printed from it.

python benchmarks/filing_copies.py OUT FILING...

NAME.pdf has one column. NAME.columns.pdf flows through two on a wide page, and starts a column
where the filing starts a page. A file that has no inline XBRL is passed over. Printing needs
Chromium on the PATH.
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
_PAGE_BREAK = re.compile(rb"(?:page-)?break-(before|after)\s*:\s*(?:always|page)")
_BODY = re.compile(rb"<body\b[^>]*>", re.IGNORECASE)
# Not on the body itself, whose columns Chromium does not carry over pages.
_TWO_COLUMNS = rb'\g<0><style>@page {size: 17in 11in}</style><div style="columns: 2; gap: 0.5in">'


def name_of(filing: Path) -> str:
    return filing.name.partition(".")[0]


def strip_tags(html: bytes) -> bytes:
    for pattern in (_HEADER, _ELEMENT, _NAMESPACE, _COMMENT):
        html = pattern.sub(b"", html)
    return html


def print_to_pdf(html: bytes, pdf: Path) -> None:
    with tempfile.TemporaryDirectory() as profile:
        page = Path(profile, "page.html")
        page.write_bytes(html)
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
        name, stripped = name_of(filing), strip_tags(html)
        (out / f"{name}.stripped.html").write_bytes(stripped)
        in_columns = _BODY.sub(_TWO_COLUMNS, _PAGE_BREAK.sub(rb"break-\1:column", stripped))
        for suffix, page in (("pdf", stripped), ("columns.pdf", in_columns)):
            if not (pdf := out / f"{name}.{suffix}").exists():
                print_to_pdf(page, pdf)
        print(name, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
