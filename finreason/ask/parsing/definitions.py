"""Takes the definitions out of a question's sentences."""

import re
from dataclasses import dataclass, field, replace

from finreason.ask.parsing.formulas import as_text, find_formulas
from finreason.ask.parsing.items import Item
from finreason.core.periods import Period
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.measures import Binary, Call, Formula, Number, Term, terms_of

Definitions = dict[object, Formula]
"""By a measure's name, or else by its words."""

_DEFINES = re.compile(
    r"(?:\S+ ){0,8}?(?:=|:|\(|,|-|is|are|as|be|means?|meaning|equals?|being|using|i\.e\.) "
    r"(?:[a-z~'_,(]+ ){0,8}$"
)
_IS = (
    r"(?:here |, )*(?:=|means?|meaning|(?:is )?defined as|(?:taken )?as|to be|is|being|comprises"
    r"|consists of) "
)
_PLAINLY_DEFINES = re.compile(rf"{_IS}(?:\w+ |\( ){{0,3}}$")
_SYNONYM = re.compile(rf"@ {_IS}(?:the |just |its |total |reported |gaap )*@ ")
_STAND_IN = re.compile(r"(?:(?<=use )|(?<=using ))(?:the |total )*@ (?:for|as) (?:the )?@ ")
_NAMED_AFTER = re.compile(r"as (?:the )?@ ")
_ASKS_FIRST = re.compile(
    r"\b(?:what|much|percent\w*|share|slice|(?:pro)?portion|fraction) (?:\S+ ){0,5}$"
)
_REDEFINABLE = ("total_debt", "effective_tax_rate")


@dataclass(eq=False)
class Sentence:
    items: list[Item]
    asks: bool
    formulas: list[Formula] = field(default_factory=list)  # those that define no name
    defined: list[Term] = field(default_factory=list)
    binding: list[Formula] = field(default_factory=list)  # formulas that cannot be mere prose
    follows_a_list: bool = False  # as `b over c` does in `a and b over c`, which is unclear

    @property
    def things(self) -> list[Term]:
        return [own.term for own in self.items if own.kind == "thing" and own.term]

    @property
    def periods(self) -> list[Period]:
        return [own.period for own in self.items if own.period]


def key_of(term: Term) -> object:
    return term.name if term.name and not term.qualifiers else term.words


def take_definitions(items: list[Item], asks: bool, definitions: Definitions) -> Sentence:
    """Each formula goes to the name that it defines, or stays as one thing in its sentence."""
    sentence, place, inner = Sentence([], asks), 0, list[Item]()
    for found in find_formulas(items):
        lead, formula = items[place : found.start], _without_hundred(found.formula)
        opens = "( " if items[found.start].text == "(" else ""
        is_glossed = opens and lead and lead[-1].term and lead[-1].term.name in concepts()
        if is_glossed and items[found.end - 1].text != ")":  # `debt (a plus b) over equity`
            lead = lead[:-1]
        name, end = _name_before(lead, opens, formula), found.end
        if after := _NAMED_AFTER.match(as_text(items[end : end + 3])):
            end += after[0].count(" ")
            name = items[end - 1]
            lead = [*lead, name]
        if not name and (whole := _averaged_whole(formula, as_text(lead[-5:]))):
            formula = whole
        elif _starts_with_call(formula):  # its `average` or `change` is no operation on the whole
            lead = lead[:-6] + [own for own in lead[-6:] if own.kind != "word" or own.text == "how"]
        is_listed = [own.kind for own in lead[-2:-1]] in (["thing"], ["unknown"]) and not place
        is_listed = is_listed and lead[-1].text == "and" and lead[-2] is not name
        lead = lead[:-6] + [own for own in lead[-6:] if not own.text.startswith("divid")]
        sentence.items += [replace(own, kind="thing") if own is name else own for own in lead]
        if name and name.term:
            definitions[key_of(name.term)] = formula
            sentence.defined.append(name.term)
        else:
            unnamed = Term("", None, frozenset({str(len(definitions))}))
            definitions[unnamed.words] = formula
            sentence.formulas.append(formula)
            sentence.items.append(Item("thing", "thing", term=unnamed))
        sentence.follows_a_list |= bool(is_listed)
        sentence.binding += [formula] * found.is_explicit
        inner += [own for own in items[found.start : found.end] if own.period]
        place = end
    sentence.items += items[place:]
    if not any(period.year for period in sentence.periods):
        inner.sort(key=lambda own: (own.period and own.period.year) or 0)
        is_pooled = re.search(r"\b(?:sum|combined|cumulative) ", as_text(items))
        sentence.items += inner if is_pooled else inner[-1:]
    _take_synonyms(sentence, definitions)
    return sentence


def _starts_with_call(formula: Formula) -> bool:
    if isinstance(formula, Binary):
        return _starts_with_call(formula.left)
    return isinstance(formula, Call)


def _averaged_whole(formula: Formula, before: str) -> Formula | None:
    """`The three-year average of capex over revenue` averages the ratio."""
    match formula:
        case Binary(symbol, Call("average", Term(name=name) as first), right):
            is_flow = name in concepts() and not concepts()[name or ""].is_balance
            return Binary(symbol, first, right) if is_flow or "year average" in before else None
    return None


def _name_before(lead: list[Item], opens: str, formula: Formula) -> Item | None:
    """The thing that a formula defines: a measure, or a name that the question makes up."""
    for place, item in reversed(list(enumerate(lead))):
        if item.term is None:
            continue
        between = as_text(lead[place + 1 :]) + opens
        is_concept = item.term.name in concepts() and item.term.name not in _REDEFINABLE
        is_measure = item.term.name is not None and not is_concept
        if is_concept and key_of(item.term) in map(key_of, terms_of(formula)):
            return None
        if _PLAINLY_DEFINES.match(between.replace("~ ", "")):
            return item
        if _DEFINES.match(between) and (is_measure or between.startswith("( ")):
            return item
        if item.kind == "thing":
            break
    return None


def _take_synonyms(sentence: Sentence, definitions: Definitions) -> None:
    """`Take EBIT as operating income`, and `use operating income for EBIT`."""
    for pattern in (_STAND_IN, _SYNONYM):
        text = as_text(sentence.items)
        for match in reversed(list(pattern.finditer(text))):
            first, end = text.count(" ", 0, match.start()), text.count(" ", 0, match.end())
            things = [own for own in sentence.items[first:end] if own.kind == "thing"]
            name, meaning = things[::-1] if pattern is _STAND_IN else things
            if not (name.term and meaning.term and name.term.text):
                continue
            sentence.follows_a_list |= bool(
                re.match(r"and (?:\w+ )?@ (?!is|as|=)", text[match.end() :])
            )
            if key_of(name.term) == key_of(meaning.term):
                sentence.items[first:end] = [name]
            elif not _ASKS_FIRST.search(text[: match.start()]):
                definitions[key_of(name.term)] = meaning.term
                sentence.items[first:end] = [name]
                sentence.defined.append(name.term)


def _without_hundred(formula: Formula) -> Formula:
    match formula:
        case Binary("*", left, Number("100")):
            return left
    return formula
