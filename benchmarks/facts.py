"""How well facts are read, with a filing's own tags as the answer key.

python benchmarks/facts.py COPIES FILING... [--forms stripped pdf] [--misses 3]

COPIES is what filing_copies.py wrote. There are two scores: the twelve main concepts of the
primary statements, and every tagged figure. The champion concept model reads, or with --shipped the
one in the package; its manifest lists the companies that it was trained on.
"""

import argparse
import random
from collections import Counter, defaultdict
from pathlib import Path

from filing_copies import name_of
from lxml import etree
from tagged_figures import faults, lined_up, printed_figures

from finreason.documents.facts.filing import read_filing
from finreason.documents.reading import parse_document, read_content
from finreason.models.concepts.model import ConceptModel
from finreason.models.families import SHIPPED
from finreason.registry.models import find_model

FORMS = {"tagged": None, "stripped": "stripped.html", "pdf": "pdf", "columns": "columns.pdf"}
FIELDS = ("found", "value", "unit", "period", "dimension")
RESTRICTED = "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"
INCLUDING = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
# Written out here, and read without our reader, so that the key does not share its mistakes.
TAGS = {
    "revenue": ["Revenues", "RevenueFromContractWithCustomerExcludingAssessedTax"],
    "operating_income": ["OperatingIncomeLoss"],
    "net_income": ["NetIncomeLoss", "ProfitLoss"],
    "income_tax": ["IncomeTaxExpenseBenefit"],
    "eps_diluted": ["EarningsPerShareDiluted"],
    "cash": ["CashAndCashEquivalentsAtCarryingValue", "Cash", RESTRICTED],
    "current_assets": ["AssetsCurrent"],
    "total_assets": ["Assets"],
    "current_liabilities": ["LiabilitiesCurrent"],
    "equity": ["StockholdersEquity", INCLUDING],
    "operating_cash_flow": ["NetCashProvidedByUsedInOperatingActivities"],
    "capex": ["PaymentsToAcquirePropertyPlantAndEquipment", "PaymentsToAcquireProductiveAssets"],
}
MINORITY = {"MinorityInterest", "NetIncomeLossAttributableToNoncontrollingInterest"}
# A statement is the first table with the most different tags, of those that hold one of these.
STATEMENTS = {
    "income": (
        {"IncomeTaxExpenseBenefit", "EarningsPerShareDiluted", "OperatingIncomeLoss"},
        list(TAGS)[:5],
    ),
    "balance": ({"Assets", "LiabilitiesAndStockholdersEquity"}, list(TAGS)[5:10]),
    "cash flow": ({"NetCashProvidedByUsedInOperatingActivities"}, list(TAGS)[10:]),
}


def open_document(path):
    return parse_document(path, read_content(path))


def answer_key(html):
    contexts = {
        own.get("id"): next(own.iter("xbrli:enddate", "xbrli:instant")).text.strip()
        for own in html.iter("xbrli:context")
        if next(own.iter("xbrli:segment"), None) is None
    }
    tables = [
        [(tag.get("name").partition(":")[2], tag) for tag in table.iter("ix:nonfraction")]
        for table in html.iter("table")
    ]
    key = set()
    for marks, names in STATEMENTS.values():
        chosen = [
            max(holding, key=lambda table: len({name for name, _ in table}))
            for mark in marks
            if (holding := [table for table in tables if any(name == mark for name, _ in table)])
        ]
        tags = [own for table in chosen for own in table if own[1].get("contextref") in contexts]
        for concept in names:
            best = next((name for name in TAGS[concept] if name in dict(tags)), None)
            if best in ("ProfitLoss", INCLUDING) and MINORITY & dict(tags).keys():
                continue  # the total is not the parent's
            key |= {
                (concept, contexts[tag.get("contextref")], value_of(tag))
                for name, tag in tags
                if name == best and value_of(tag)
            }
    return key


def value_of(tag):
    digits = "".join(c for c in "".join(tag.itertext()) if c.isdigit() or c == ".")
    return round(float(f"{tag.get('sign', '')}{digits or 0}e{tag.get('scale', 0)}"), 2)


def found_in(filing):
    return {
        (fact.concept, str(fact.period_end), round(fact.value, 2))
        for fact in filing.facts
        if fact.statement in STATEMENTS
        and fact.concept in STATEMENTS[fact.statement][1]
        and fact.value
        and not (fact.segment or fact.derivation)
        and (fact.is_default_basis or fact.entity == "predecessor")
    }


def score_concepts(name, form, key, filing, counts):
    found = found_in(filing)
    counts.update(right=len(found & key), key=len(key), found=len(found))
    if found != key:
        print(f"{name}, {form}: wrong {sorted(found - key)[:6]}")
        print(f"    missed {sorted(key - found)[:6]}")


def score_figures(name, figures, filing, counts, misses):
    for tag, facts in lined_up(figures, filing.facts):
        wrong, fact = faults(tag, facts)
        place = "tables" if tag.is_in_table else "prose"
        passed = [field for field in FIELDS if fact and field not in wrong]
        passed += ["all but dimension"] * (wrong.keys() <= {"dimension"}) + ["all"] * (not wrong)
        for group in (name, place, "every figure"):
            counts[group].update(["figures", *passed])
        for field, cause in wrong.items():
            misses[f"{place}, {field}: {cause}"].append((name, tag, fact))


def show_figures(counts, misses, examples):
    columns = (*FIELDS[:-1], "all but dimension", "dimension", "all")
    print(f"{'':26} figures  " + "  ".join(f"{column:>6}" for column in columns))
    totals = ("tables", "prose", "every figure")
    for group in (*(own for own in counts if own not in totals), *totals):
        own = counts[group]
        shares = (f"{own[c] / (own['figures'] or 1):{max(len(c), 6)}.1%}" for c in columns)
        print(f"{group:26} {own['figures']:7}  " + "  ".join(shares))
    for cause, missed in sorted(misses.items(), key=lambda own: -len(own[1]))[:30]:
        print(f"{len(missed):6} {cause}")
        for name, tag, fact in random.Random(0).sample(missed, min(examples, len(missed))):
            print(f"\t{name} {tag.name[:60]} {tag.value} {tag.start}..{tag.end} {tag.members}")
            if fact is None:
                print(f"\t\tafter: {tag.before[-120:]}")
                continue
            where = (fact.title, fact.section, fact.label, fact.column, fact.sentence[:300])
            read = f"{fact.printed} as {fact.value} {fact.unit}, {fact.months}m {fact.period_end}"
            print(f"\t\t{fact.place}: {read} | {' | '.join(where)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copies", type=Path)
    parser.add_argument("filings", type=Path, nargs="+")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--misses", type=int, default=0, help="examples to show of each cause")
    parser.add_argument("--shipped", action="store_true")
    arguments = parser.parse_args()
    folder = SHIPPED["concepts"] if arguments.shipped else find_model(None, "concepts")
    model = ConceptModel.load(folder)
    scores = {f: (Counter(), defaultdict(Counter), defaultdict(list)) for f in arguments.forms}
    for path in arguments.filings:
        content, name = read_content(path), name_of(path)
        if b"nonFraction" not in content:
            continue
        key = answer_key(etree.HTML(content))
        parser = etree.XMLParser(recover=True, huge_tree=True, remove_comments=True)
        figures = printed_figures(etree.XML(content, parser))
        for form, (concepts, counts, misses) in scores.items():
            copy = arguments.copies / f"{name}.{FORMS[form]}" if FORMS[form] else path
            filing = read_filing(open_document(copy), model.concept_of)
            if key:  # which only US-GAAP tags give
                score_concepts(name, form, key, filing, concepts)
            if FORMS[form]:
                score_figures(name, figures, filing, counts, misses)
    for form, (concepts, counts, misses) in scores.items():
        right, found, key = (concepts[name] for name in ("right", "found", "key"))
        print(
            f"\n{form}: the twelve concepts have precision {right / (found or 1):.1%} of {found}, "
            f"recall {right / (key or 1):.1%} of {key}"
        )
        if counts:
            show_figures(counts, misses, arguments.misses)


if __name__ == "__main__":
    main()
