import json

import pytest

from finreason.core.errors import InputError
from finreason.documents.reading import MAX_TEXT_BYTES, read_report

SEC_HTML = """<?xml version="1.0" encoding="utf-8"?>
<html><head><title>10-K 999</title><style>td {width: 5px}</style></head><body>
<div style="display:none"><ix:header>777</ix:header></div>
<div><span>Net sales grew by $132.5 million</span><sup>1</sup><span> in 2025.</span></div>
<table>
<tr><td style="width:1%"></td><td></td><td></td><td></td><td></td><td></td><td></td><td></td></tr>
<tr><td colspan="2" rowspan="2"></td><td colspan="6">(In millions)</td></tr>
<tr><td colspan="3"><b>2025</b></td><td colspan="3"><b>2024</b></td></tr>
<tr><td colspan="2"><div>Net<br>sales<span style="position:relative;top:-3pt">2</span></div></td>
  <td>$</td><td><ix:nonFraction>1,452.5</ix:nonFraction>&#160;</td><td></td>
  <td>$</td><td>1,320</td><td><sup>(3)</sup></td></tr>
<tr><td></td><td>Other income</td>
  <td colspan="2">(<ix:nonFraction>1,021</ix:nonFraction></td><td>)</td>
  <td colspan="2">&#8212;</td><td></td></tr>
<tr><td colspan="2">Margin</td><td colspan="2">12.5</td><td>%</td>
  <td colspan="2">(3</td><td>)%</td></tr>
</table>
<table><tr><td>(3)</td><td>Restated.</td></tr></table>
<div>47</div>
</body></html>"""

ALIGNED = """Net sales grew by
$132.5 million in 2025.

                            2025        2024
                       ---------    --------
Net sales ..........   $ 1,452.5    $  1,320
Other income              (1,021)         --

Margin                      12.5%       (3)%

Nothing else changed.
"""
ROWS = [
    ["Item", "2025", "2024"],
    ["Net sales", "1452.5", "1320"],
    ["Other income", "(1021)", "-"],
    ["Margin", "12.5%", "-3%"],
]
PROSE = "Net sales grew by $132.5 million in 2025."


def delimited(delimiter, edge=""):
    return "\n".join(edge + delimiter.join(row) + edge for row in ROWS)


MARKDOWN = f"# Results\n\n{PROSE}[^1]\n\n" + delimited(" | ", "|").replace("\n", "\n|-|-|-|\n", 1)
FILES = {
    "sec.htm": SEC_HTML,
    "export.xls": SEC_HTML,
    "framed.html": f"<table><tr><td>{SEC_HTML.partition('<body>')[2]}</td></tr></table>",
    "old.html": f"<pre>{ALIGNED}</pre>",
    "aligned.txt": ALIGNED,
    "copied.txt": f"{PROSE}\n" + delimited(" ").replace("1452", "$ 1,452").replace("1320", "1,320"),
    "report.md": MARKDOWN.replace("Margin", "**Margin**"),
    "coloured.md": MARKDOWN.replace("Margin", "\x1b[32mMargin\x1b[0m"),
    "no-rule.md": f"{PROSE}\n\n{delimited(' | ', '|')}",
    "fenced.md": f"{PROSE}\n\n```\n{delimited(',')}\n```",
    "report.tsv": f"{PROSE}\n" + delimited("\t"),
    **{
        f"{i}.txt": f"{PROSE}\n{delimited(d)}\nThat is all, for now."
        for i, d in enumerate([",", ";", "\t", " | ", ", "])
    },
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_quantities(read, cells, clean, name):
    assert cells(FILES[name], name) == clean
    prose = [f for f in read(FILES[name], name).figures() if f.row is None]
    assert [(f.value, str(f.unit)) for f in prose] == [(132.5, "$ million")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["sec.htm", "report.tsv"])
def test_encodings(cells, clean, name, encoding):
    assert cells(FILES[name].replace("$", "€").encode(encoding), name) == clean


def test_html_may_declare_its_encoding(cells):
    html = '<meta charset="koi8-r"><table><tr><td>Выручка<td>5</table>'
    assert cells(html.encode("koi8-r"), "a.html") == {("Выручка", ""): 5}


def test_dates_marks_and_references_in_prose_are_not_quantities(read):
    text = "(1) On March 3, 2025 sales (2) rose 4% to $9.5m. See Note 12 (4/1/25). It was $(7)."
    assert [figure.value for figure in read(text, "a.txt").figures()] == [0.04, 9.5, -7]


def test_finqa_pages_are_kept_as_they_are(read):
    page = {
        "pre_text": ["sales ( in millions ) :"],
        "table": [["", "2025", "2024"], ["sales", "$ -5 ( 5 )", "8% ( 8 % )"]],
        "post_text": ["costs were $ 3 ."],
    }
    report = read(json.dumps([page, page]), "a.json")
    assert [[list(row) for row in each.table] for each in report.pages] == [page["table"]]
    assert [(f.value, f.column) for f in report.figures()] == [
        (-5, "2025"),
        (0.08, "2024"),
        (3, None),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.pdf", b"\xef\xbb\xbf \n", "empty"),
        ("a.md", b"# Results for 2025\n\nAll is well.", "no numbers"),
        ("a.csv", b"Item,2025,2024", "no numbers"),
        ("a.txt", bytes(range(256)), "not a text file|not windows-1252 text"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0 locked", "encrypted"),
        ("a.pdf", b"%PDF-1.7 cut short", "damaged"),
        ("a.docx", b"PK\x03\x04", "Save it as PDF"),
        ("a.json", b'{"sales": 5}', "not in FinQA's layout"),
        ("a.json", b'[{"table": ', "not valid JSON"),
        ("a.csv", b"1," * 1001, "over 1,000 columns"),
        ("a.csv", (b"1," * 999 + b"1\n") * 1001, "1,000,000 filled cells"),
        ("a.html", b"<div>" * 3000 + b"5 and 6", "nested"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*({cause})"):
        read(content, name)


def test_a_file_past_the_limit_is_refused(read):
    with pytest.raises(InputError, match="limit of 20 MB"):
        read(b"1" * (MAX_TEXT_BYTES + 1))


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_report(tmp_path)
