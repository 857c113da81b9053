"""Proposes the queries that a question may mean, each with the words that it leaves unused."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
import json

from finreason.ask.reading.arithmetic import MOST_OPERANDS, Chart
from finreason.ask.reading.definitions import with_definitions
from finreason.ask.reading.drafts import Draft, Weights, best
from finreason.ask.reading.grammar import Grammar
from finreason.ask.reading.layout import NAME, Layout, tokens_of
from finreason.ask.reading.terms import Terms
from finreason.ask.reading.words import NUMBER
from finreason.rules.queries.tree import Query, Text, call

_WIDTH = 24
_RANKS = {"second": 2, "2nd": 2, "third": 3, "3rd": 3}
_FALLS_DUE = re.compile(r"\b(?:maturit|ladder|due\b|repayment schedule)", re.IGNORECASE)


def drafts_of(layout: Layout, terms: Terms, weights: Weights) -> list[Draft]:
    """Every operand and period of the layout is in each."""
    grammar, operands = Grammar(layout, weights), layout.operands
    if not any(layout.words[own].kind == NAME for own in operands) or len(operands) > MOST_OPERANDS:
        return []
    found = []
    for rest, group, rank, features in _sets(layout):
        main, defined = with_definitions(layout, rest, terms, weights)
        cores = list(map(grammar.started, Chart(layout, main, terms, weights, defined=defined).drafts()))
        if len(layout.times) > 1 and len(main) > 1:
            dated = Chart(layout, main, terms, weights, own_times=True, defined=defined).drafts()
            cores += [own.then("", own.query, ["own periods", f"own periods {len(grammar.periods)} {len(main)}"], weights) for own in dated]
        cores = [own.then("", own.query, features, weights) for own in cores]
        found += grammar.drafts(cores, group, rank)
    return best((own.then("", own.query, _leftovers(layout, own), weights) for own in found), _WIDTH)


def _sets(layout: Layout) -> Iterator[tuple[list[int], Query | None, int, list[str]]]:
    """The operands of the calculation, the set that it ranges over, a rank, and the evidence."""
    words, operands = layout.words, layout.operands
    yield operands, None, 0, []
    if layout.near_cues.isdisjoint({"which", "list", "top", "bottom", "count", "average"}):
        return
    rank = next((_RANKS[own.text.lower()] for own in layout.near if "rank" in own.cues), 0)
    for place in operands:
        beside = [own for own in words[max(0, place - 1) : place + 2] if own.cues & {"top", "bottom", "which"}]
        if words[place].kind == NUMBER and beside and str(words[place].meaning).isdigit():
            rank, operands = int(str(words[place].meaning)), [own for own in operands if own != place]
    if not 0 < len(operands) <= 4:
        return
    falls_due = "list" in layout.near_cues and _FALLS_DUE.search(layout.text)
    yield operands, call("maturities" if falls_due else "parts"), rank, [f"group unnamed {len(operands)}", f"group unnamed {bool(falls_due)}"]
    for place in operands if len(operands) > 1 else ():
        if words[place].kind == NAME:
            before, after = ["^", "^", *tokens_of(words[:place])], [*tokens_of(words[place + 1 :]), "$"]
            features = ["group", f"group after {before[-1]}", f"group after {before[-2:]}", f"group before {after[0]}", f"group is {words[place].text.lower().split()[-1].rstrip('s')}"]
            yield [own for own in operands if own != place], call("parts", Text(words[place].text)), rank, features


def _leftovers(layout: Layout, draft: Draft) -> list[str]:
    unused = [own for own in layout.near if own.cues and own.cues.isdisjoint(draft.explained)]
    kinds = sorted({kind for own in unused for kind in own.cues})
    return ["a reading", *(f"unused {kind}" for kind in kinds), *(f"unused word {own.text.lower()}" for own in unused)]
