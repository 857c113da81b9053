"""The queries that one tagging of a question allows, each with its evidence."""

import re
from collections.abc import Iterator
from itertools import pairwise

from finreason.ask.reading.arithmetic import MOST_OPERANDS, Chart
from finreason.ask.reading.drafts import Draft, Weights, best
from finreason.ask.reading.grammar import Grammar
from finreason.ask.reading.layout import NAME, Layout, tokens_of
from finreason.ask.reading.terms import Terms
from finreason.ask.reading.words import NUMBER, PLAIN
from finreason.rules.queries.tree import Name, Query, Text, call

_WIDTH = 20
_RANKS = {"second": 2, "2nd": 2, "runner": 2, "third": 3, "3rd": 3}
_FALLS_DUE = re.compile(r"(?i)\b(?:maturit|ladder|due\b|repayment|future|principal|minimum)")
_OF_SETS = frozenset({"which", "list", "top", "bottom", "count", "average", "per"})
_MOST_IN_A_SET = 4
_OF_A_PART = Draft(Name("revenue"))  # what `which segment grew` is about
_PARTS_OF_A_COMPANY = re.compile(
    r"(?:segment|division|region|geograph|product|channel|market|business|countr|brand|platform)"
    r"\w*(?: \w+)?$"
)


def drafts_of(layout: Layout, terms: Terms, weights: Weights, breadth: int = 1) -> list[Draft]:
    """Every operand and period of the layout is in each. `breadth` widens the search."""
    grammar, operands = Grammar(layout, weights, breadth), layout.operands
    if not any(layout.words[own].kind == NAME for own in operands) or len(operands) > MOST_OPERANDS:
        return []
    found = []
    for rest, group, rank, features in _sets(layout, terms):
        cores = Chart(layout, rest, terms, weights, breadth).drafts() if rest else [_OF_A_PART]
        cores = list(map(grammar.started, cores))
        if len(layout.times) > 1 and len(rest) > 1:
            evidence = ["own periods", f"own periods {len(grammar.periods)} {len(rest)}"]
            dated = Chart(layout, rest, terms, weights, breadth, own_times=True).drafts()
            cores += [own.then("", own.query, evidence, weights) for own in dated]
        cores = [own.then("", own.query, features, weights) for own in cores]
        found += grammar.drafts(cores, group, rank)
    return best(
        (own.then("", own.query, _leftovers(layout, own), weights) for own in found),
        _WIDTH * breadth,
    )


def _sets(layout: Layout, terms: Terms) -> Iterator[tuple[list[int], Query | None, int, list[str]]]:
    """The operands of the calculation, the set that it ranges over, a rank, and the evidence."""
    words, operands = layout.words, layout.operands
    yield operands, None, 0, []
    if (layout.near_cues | layout.implied).isdisjoint(_OF_SETS):
        return
    rank = max(
        (_RANKS.get(own.text.lower(), 0) for own in layout.near if "rank" in own.cues), default=0
    )
    for place in operands:
        beside = words[max(0, place - 1) : place + 2]
        is_rank = any(own.cues & {"top", "bottom", "which"} for own in beside)
        if words[place].kind == NUMBER and is_rank and str(words[place].meaning).isdigit():
            rank = int(str(words[place].meaning))
            operands = [own for own in operands if own != place]
    yield from _named_sets(layout, terms, operands, rank)
    if not 0 < len(operands) <= _MOST_IN_A_SET:
        return
    falls_due = bool(_FALLS_DUE.search(layout.text)) and not layout.cues.isdisjoint(
        {"list", "period_group"}
    )
    falls_due |= "ladder" in layout.implied
    features = [f"group unnamed {len(operands)}", f"group unnamed {falls_due}"]
    is_named = any(
        a.text == "by" and b.kind == PLAIN and not b.cues for a, b in pairwise(layout.near)
    )
    if falls_due or not is_named:
        yield operands, call("maturities" if falls_due else "parts"), rank, features
    is_alone = len(operands) == 1 and "which" in layout.near_cues
    if is_alone and _PARTS_OF_A_COMPANY.search(words[operands[0]].text):
        yield [], call("parts", Text(words[operands[0]].text)), rank, ["group", "group alone"]
    for place in operands if len(operands) > 1 else ():
        if words[place].kind == NAME:
            before = ["^", "^", *tokens_of(words[:place])]
            after = [*tokens_of(words[place + 1 :]), "$"]
            noun = words[place].text.lower().split()[-1].rstrip("s")
            features = ["group", f"group after {before[-1]}", f"group after {before[-2:]}"]
            features += [f"group before {after[0]}", f"group is {noun}"]
            group = call("parts", Text(words[place].text))
            group = call("maturities") if _FALLS_DUE.match(noun) else group
            yield [own for own in operands if own != place], group, rank, features


def _named_sets(
    layout: Layout, terms: Terms, operands: list[int], rank: int
) -> Iterator[tuple[list[int], Query | None, int, list[str]]]:
    """`Which of Marine, Rail and Air shrank` ranges over the parts that it lists."""
    words, runs = layout.words, [operands[:1]]
    for before, place in pairwise(operands):
        between = {own.text.lower() for own in words[before + 1 : place]} - {"the"}
        is_listed = between and between <= {",", "and", "or"}
        runs += [] if is_listed and words[before].kind == words[place].kind == NAME else [[]]
        runs[-1].append(place)
    for run in runs if (layout.near_cues | layout.implied) & {"which", "count"} else ():
        rest = [own for own in operands if own not in run]
        are_parts = len(run) > 1 and not any(terms.known(words[own].text) for own in run)
        if are_parts and (rest or layout.near_cues & {"rise", "fall", "growth"}):
            features = ["named set", f"named set {min(len(run), 3)} {min(len(rest), 2)}"]
            yield rest, call("among", *(Text(words[own].text) for own in run)), rank, features


def _leftovers(layout: Layout, draft: Draft) -> list[str]:
    unused = [own for own in layout.near if own.cues and own.cues.isdisjoint(draft.explained)]
    kinds = sorted({kind for own in unused for kind in own.cues})
    return [
        "a reading",
        *(f"unused {kind}" for kind in kinds),
        *(f"unused word {own.text.lower()}" for own in unused),
    ]
