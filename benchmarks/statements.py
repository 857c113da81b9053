"""How many printed lines `finreason statements` gives, in order and with the right values.

python benchmarks/statements.py COPIES FILING...

The key is read from each tagged filing's HTML without our reader: the rows of its three
statements, with the sign that each figure is printed with. COPIES is what filing_copies.py wrote.
"""

import argparse
import re
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import lxml.html
from filing_copies import name_of

from finreason.ask.tables.companies import read_filings
from finreason.ask.tables.statements import company_statements
from finreason.core.errors import InputError
from finreason.documents.reading import read_content

# A statement is the first table that has most of its tags, with any that continue it.
MARKS = {
    "income": {"IncomeTaxExpenseBenefit", "EarningsPerShareDiluted", "NetIncomeLoss", "ProfitLoss"},
    "balance": {"Assets", "LiabilitiesAndStockholdersEquity", "AssetsCurrent"},
    "cash flow": {
        "NetCashProvidedByUsedInOperatingActivities",
        "NetCashProvidedByUsedInInvestingActivities",
        "NetCashProvidedByUsedInFinancingActivities",
    },
}
FIGURE = "ix:nonfraction"


def names_in(table):
    return {tag.get("name").partition(":")[2] for tag in table.iter(FIGURE)}


def printed_rows(table):
    """Each row that has a figure other than a dash: its label and its values, in full."""
    for row in table.iter("tr"):
        cells = [cell for cell in row if cell.text_content().strip()]
        has_label = cells and re.search("[A-Za-z]", cells[0].text_content())
        values = [value_of(cell, tag) for cell in cells[bool(has_label) :] for tag in first(cell)]
        if any(values):
            yield " ".join(cells[0].text_content().split()) if has_label else "", values


def first(cell):
    return list(cell.iter(FIGURE))[:1]


def value_of(cell, tag):
    digits = re.sub(r"[^\d.]", "", tag.text_content()) or "0"
    return float(f"{digits}e{tag.get('scale', 0)}") * (-1 if "(" in cell.text_content() else 1)


def answer_key(path):
    tables = [
        own for own in lxml.html.fromstring(read_content(path)).iter("table") if names_in(own)
    ]
    key = {}
    for kind, marks in MARKS.items():
        sizeable = [own for own in tables if len(names_in(own)) > 6]
        chosen = [
            max(sizeable, key=lambda own: min(len(names_in(own) & marks), 3 - (kind != "income")))
        ]
        for following in tables[tables.index(chosen[0]) + 1 :][:1]:
            if kind != "income" and names_in(following) & marks - names_in(chosen[0]):
                chosen.append(following)
        key[kind] = [row for table in chosen for row in printed_rows(table)]
    return key


def compared(values):
    return tuple(sorted(round(value, 4) for value in values if value))


def letters(label):
    return re.sub("[^a-z]", "", label.lower())


def score(key, path):
    """A line is right if it has the key's values and label, and follows the line before it."""
    counts, misses = Counter(), []
    try:
        [(_, filing)] = read_filings([path])
        found = {own.kind: own for own in company_statements([(path.name, filing)])}
    except InputError:
        found = {}
    for kind, rows in key.items():
        lines, columns = (found[kind].lines, found[kind].columns) if kind in found else ([], [])
        ours = [
            compared(own.cells[row].value for own in columns if row in own.cells) for row in lines
        ]
        blocks = SequenceMatcher(None, [compared(v) for _, v in rows], ours, autojunk=False)
        pairs = {a + n: b + n for a, b, size in blocks.get_matching_blocks() for n in range(size)}
        for place, (label, values) in enumerate(rows):
            given = letters(lines[pairs[place]].latest.first.label) if place in pairs else None
            is_named = given is not None and (given in letters(label) or letters(label) in given)
            is_right = is_named and (given or not label)
            counts.update(lines=1, right=bool(is_right))
            misses += [] if is_right else [f"{kind}: {label[:60]} {values} ({given})"]
        counts["extra"] += sum(map(bool, ours)) - len(pairs)
        counts.update(columns=len(columns), adding_up=sum(not own.failures for own in columns))
        misses += [f"{kind}: {own.period} {own.remarks}" for own in columns if own.failures][:1]
    return counts, misses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copies", type=Path)
    parser.add_argument("filings", type=Path, nargs="+")
    parser.add_argument("--forms", nargs="+", default=["tagged", "stripped", "pdf"])
    arguments = parser.parse_args()
    totals = {form: Counter() for form in arguments.forms}
    for path in arguments.filings:
        key, stem = answer_key(path), arguments.copies / name_of(path)
        copies = {"tagged": path, "stripped": f"{stem}.stripped.html", "pdf": f"{stem}.pdf"}
        for form in arguments.forms:
            counts, misses = score(key, Path(copies[form]))
            totals[form] += counts
            print(f"{stem.name}, {form}: {counts['right']} of {counts['lines']}", flush=True)
            print("".join(f"    {miss}\n" for miss in misses[:8]), end="")
    for form, counts in totals.items():
        print(
            f"{form}: {counts['right'] / counts['lines']:.1%} of {counts['lines']} lines; "
            f"{counts['extra']} other lines; "
            f"{counts['adding_up']} of {counts['columns']} columns add up"
        )


if __name__ == "__main__":
    main()
