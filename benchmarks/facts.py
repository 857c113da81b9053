"""How well facts are read, with a filing's own tags as the answer key.

python benchmarks/facts.py COPIES FILING...

COPIES is what filing_copies.py wrote. Each company is read by a concept model that never saw it,
or with --shipped by the one in the package.
"""

import argparse
from collections import Counter
from pathlib import Path

from filing_copies import name_of

from finreason.documents.facts.filing import read_filing, tagged_rows
from finreason.documents.reading import parse_document, read_content
from finreason.models.concepts.model import ConceptModel
from finreason.models.concepts.training import TaggedRow, fit, folds
from finreason.registry.models import find_model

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
        and not fact.segment
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copies", type=Path)
    parser.add_argument("filings", type=Path, nargs="+")
    parser.add_argument("--shipped", action="store_true")
    arguments = parser.parse_args()
    documents = {path: own for path in arguments.filings if (own := open_document(path)).tags}
    labelled = {path: tagged_rows(document) for path, document in documents.items()}
    rows = [TaggedRow(company, *row) for company, own in labelled.values() for row in own]
    counts = Counter()
    for fold in folds(rows):
        if arguments.shipped:
            model = ConceptModel.load(find_model(None, "concepts"))
        else:
            model = ConceptModel(fit([row for row in rows if row.company not in fold]))
        for path in (path for path, (company, _) in labelled.items() if company in fold):
            key, stem = answer_key(documents[path].html), arguments.copies / name_of(path)
            copies = {"tagged": path, "stripped": f"{stem}.stripped.html", "PDF": f"{stem}.pdf"}
            for form, copy in copies.items():
                document = documents.get(copy) or open_document(Path(copy))
                found = found_in(read_filing(document, model.concept_of))
                counts.update({(form, "right"): len(found & key), (form, "key"): len(key)})
                counts[form, "found"] += len(found)
                if found != key:
                    print(f"{stem.name}, {form}: wrong {sorted(found - key)[:6]}")
                    print(f"    missed {sorted(key - found)[:6]}")
    for form in ("tagged", "stripped", "PDF"):
        right, found, key = (counts[form, name] for name in ("right", "found", "key"))
        print(
            f"{form}: precision {right / found:.1%} of {found}, recall {right / key:.1%} of {key}"
        )


if __name__ == "__main__":
    main()
