"""What a question asks for, once its role, its purpose and its advice are set aside."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from finreason.ask.parsing.definitions import Definitions, Sentence, key_of, take_definitions
from finreason.ask.parsing.formulas import ARITHMETIC, as_text, find_formulas
from finreason.ask.parsing.items import Item, Vocabulary, read_items
from finreason.ask.parsing.operations import Operation, asks_for_a_share, read_operation
from finreason.ask.parsing.phrases import join_phrases
from finreason.ask.parsing.presentation import Presentation, read_presentation
from finreason.ask.parsing.rewording import reworded
from finreason.core.periods import Period
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.measures import Formula, Term, formula_text, terms_of
from finreason.rules.finance.wording import words_of

_ASKS = re.compile(
    r"(?:^|[,:-] |\b(?:and|then|please|so|but|just) )(?:what|whats|how|by (?:how|what)|at what"
    r"|which|calculate|compute|give|tell|find|state|work out|determine|pull|get|report|provide|show"
    r"|express|derive|run|identify|confirm|grab|quote|extract|look up|fetch|divide|take|average"
    r"|add up|sum)\b"
    r"|\? $|\b(?:can|could|would) you\b|\b(?:curious|wondering) (?:what|how|if|whether)\b"
)
_WISHES = re.compile(
    r"\b(?:i|we)(?: \w+){0,2} (?:need|want|like|love)\b|^meaning |^(?:just )?(?:need|check) "
)
_REFERS_BACK = re.compile(r"\b(?:work|calculate|compute|derive|figure|get) (?:it|this|that) ")
_BETWEEN_PERIODS = re.compile(  # how to get a period that is not printed, which we know
    r"(?:subtract|remov)\w* (?:the )?~ (?:\w+ )?from (?:the )?~ (?:total )?|(?<== )(?:the )?~ "
    r"(?:\w+ )?(?:minus|less"
    r"|-) (?:the )?~ "
)
_RESTATES = re.compile(r"(?<=@ , )(?:that is|i\.e\.|namely|in other words) ")
_ASIDE = re.compile(
    r"(?:^|(?<=[,(:] ))(?:and |but |so )?(?:ignor(?:e|ing)|leav(?:e|ing) (?:out|aside)|do not"
    r"|don t|not|disregard|exclude|no need|without|no|excluding)(?= |_)"
    r"|(?<= )(?:rather than|instead of|but not|because|(?:and )?(?:we |please )?(?:do not|don t"
    r"|ignore)"
    r"|leaving (?:aside|out)|which (?:excludes|is not|leaves out)|keeping(?= @ out)|with no"
    r"|take care not|leaving(?= (?:\S+ ){1,3}(?:out"
    r"|alone|aside))|so @ (?=stays? out))\b"
)
_CARRIES_ON = re.compile(
    r"(?:then |now |next |finally |, )*(?:divide|multiply) "
    r"(?:it |that |this |the (?:result|sum|total) )?by "
    r"|as a (?:percent\w*|share|%) of "
)
_COMPARES = re.compile(r"\b(?:than|exceed\w*|cover\w*|difference|of (?:\w+ |~ ){0,3}@) ")
_VERBS = {
    "net_income": re.compile(r"\b(?:earn|earned|lose|lost) "),
    "revenue": re.compile(r"\b(?:(?:bring|brought|pull|pulled|take|took) in|sell|sold) "),
    "employees": re.compile(r"\bemploy(?:ed|s)? |\bwork(?:ed)? (?:at|for) "),
}
_THAT_SEGMENT = re.compile(
    r"\b(?:(?:that|this) (?:segment|division|unit|region)|that (?:market|business))"
)
_ABOUT_A_PART = words_of("margins profits business")
_FORECAST = re.compile(r"\b(?:guid(?:e|ed|ing)|(?<!i )(?<!we )expects? to|project(?:ed|ing)) ")
_PRONOUNS = ("it", "its", "they", "their", "there")
_ORDER = {"first": 0, "former": 0, "second": 1, "latter": 1}
_BEFORE_AN_OPERAND = ("by", "over", "plus", "less", "minus", "x", "times")


@dataclass(frozen=True)
class Request:
    subjects: tuple[Formula, ...]  # one, or the two that are compared, and any that narrow them
    operation: Operation
    periods: tuple[Period, ...]
    presentation: Presentation
    definitions: Definitions
    binding: tuple[Formula, ...]  # the question's formulas, all of which the answer must use
    is_unread: bool  # it has arithmetic, or points at a segment, that was not understood
    text: str  # of the sentences that ask, as `as_text` writes it


def read_request(question: str, vocabulary: Vocabulary) -> Request:
    presentation, rest = read_presentation(reworded(question))
    items = join_phrases(read_items(rest, vocabulary), vocabulary)
    items = _with_variables(items)
    definitions: Definitions = {}
    sentences: list[Sentence] = []
    for own in _split(items):
        own = _without_asides(_with_known(own, definitions, sentences))
        asks = _ASKS.search(as_text(own)) or _WISHES.search(as_text(own))
        sentences.append(take_definitions(own, bool(asks), definitions))
    used = {key_of(term) for formula in definitions.values() for term in terms_of(formula)}
    main = max(
        sentences, key=lambda own: _weight(own, definitions, used), default=Sentence([], False)
    )
    asking = [
        own for own in sentences if own is main or (own.asks and (own.defined or not own.things))
    ]
    text = "".join(as_text(sentence.items) for sentence in asking)
    periods = [period for sentence in asking for period in sentence.periods]
    if not any(period.year for period in periods):
        periods += [period for own in sentences if own not in asking for period in own.periods]
    subjects = _subjects(main, sentences, definitions, used)
    # A name elsewhere in the sentence is a part of the company, or another company.
    naming = [own for own in sentences if own is main or (own.asks and _verb_of(own))]
    names = [
        item.term
        for own in naming
        for item in own.items
        if item.kind == "unknown" and item.is_name and item.term
    ]
    names += _segments_referred_to(main, sentences, vocabulary)
    if _FORECAST.search(as_text(main.items)):
        names.append(Term("expected", None, words_of("expected"), words_of("expected")))
    subjects += [name for name in names if name not in subjects]
    operation = read_operation(
        text, reworded(question).lower(), presentation, len(subjects), periods
    )
    averages = any("average(" in formula_text(formula) for formula in definitions.values())
    is_two_dates = not operation.years and len({own.year for own in periods} - {None}) == 2
    if operation.kind == "average" and averages and is_two_dates:  # the formula's, said again
        operation = Operation("value")
    changes = [formula_text(formula).count("change(") for formula in definitions.values()]
    if operation.kind in ("change", "growth") and max(changes, default=0) > 1:
        operation = Operation("value")
    if operation.threshold == "#":
        numbers = [own.text for s in asking for own in s.items if own.kind == "number"]
        operation = operation._replace(threshold=numbers[-1])
    dated = tuple(dict.fromkeys(periods))
    binding = tuple(formula for own in sentences for formula in own.binding)
    is_unread = any(ARITHMETIC.search(as_text(own.items)) for own in sentences)
    is_unread |= any(own.follows_a_list for own in sentences)
    if operation.kind in ("change", "growth", "compound"):  # they are often spelt out
        is_unread = any(item.text in ("+", "plus") for own in sentences for item in own.items)
    is_unread |= bool(_THAT_SEGMENT.search(text)) and len(subjects) == 1
    return Request(
        tuple(subjects), operation, dated, presentation, definitions, binding, is_unread, text
    )


def _split(items: list[Item]) -> list[list[Item]]:
    sentences: list[list[Item]] = [[]]
    for place, item in enumerate(items):
        ends = item.kind == "mark" and item.text in ".?!;"
        if not (ends and _CARRIES_ON.match(as_text(items[place + 1 : place + 9]))):
            sentences[-1].append(item)
            sentences += [[]] if ends else []
    return [own for own in sentences if own]


def _with_variables(items: list[Item]) -> list[Item]:
    """In `D / (D + E), where D is debt`, the letters are things."""
    letters = {
        item.printed
        for item, after in pairwise(items)
        if re.fullmatch(r"[A-HJ-Zb-z]\d?", item.printed) and after.text in ("is", "=")
    }
    return [
        Item("thing", "thing", term=Term(own.printed, None, frozenset({own.printed})))
        if own.printed in letters
        else own
        for own in items
    ]


def _with_known(items: list[Item], definitions: Definitions, earlier: list[Sentence]) -> list[Item]:
    """A name that was defined is a thing, and so is `the former`."""
    defined = [term for sentence in earlier for term in sentence.defined]
    known = []
    for before, item in zip([None, *items], items, strict=False):
        if item.kind == "unknown" and item.term and key_of(item.term) in definitions:
            item = replace(item, kind="thing")
        elif item.text in _ORDER and before and before.text == "the" and len(defined) > 1:
            item = Item("thing", "thing", term=defined[_ORDER[item.text]])
        known.append(item)
    return known


def _without_asides(items: list[Item]) -> list[Item]:
    """Without what is to be left out, and without brackets that only gloss the word before."""
    while aside := _ASIDE.search(as_text(items)):
        start = as_text(items).count(" ", 0, aside.start())
        ends = (n for n, own in enumerate(items) if n > start and own.text in (")", ",", ".", "?"))
        items = items[:start] + items[next(ends, len(items)) :]
    if not find_formulas(items) and (between := _BETWEEN_PERIODS.search(as_text(items))):
        start, end = (as_text(items).count(" ", 0, place) for place in between.span())
        items = items[:start] + items[end:]
    if restated := _RESTATES.search(as_text(items)):
        start = as_text(items).count(" ", 0, restated.start())
        if not find_formulas(items[start:]):
            items = items[:start] + [own for own in items[start:] if own.period or own.text == "?"]
    kept: list[Item] = []
    for item in items:
        opened = [n for n, own in enumerate(kept) if own.text == "("] if item.text == ")" else []
        if opened and opened[-1] and _is_gloss(kept[opened[-1] - 1], kept[opened[-1] + 1 :]):
            kept[opened[-1] :] = [own for own in kept[opened[-1] :] if own.period]
        else:
            kept.append(item)
    return kept


def _is_gloss(before: Item, inside: list[Item]) -> bool:
    follows_word = before.kind != "mark" and before.text not in _BEFORE_AN_OPERAND
    return follows_word and not find_formulas(inside) and all(own.text != ")" for own in inside)


def _weight(sentence: Sentence, definitions: Definitions, used: set[object]) -> float:
    """The sentence that weighs most names the subject."""
    things = [own for own in sentence.things if key_of(own) not in used or not sentence.defined]
    text = as_text(sentence.items)
    is_direct = _ASKS.search(text) and not (_REFERS_BACK.search(text) and not sentence.formulas)
    has_verb = _verb_of(sentence)
    if not things and not (sentence.asks and (has_verb or any(i.term for i in sentence.items))):
        return 0
    signs = (
        (1, things or has_verb),
        (3 if is_direct else 2, sentence.asks),
        (2, any(own.name or key_of(own) in definitions for own in things)),
        (1, any(own.name and own.name not in concepts() for own in things)),
        (2.5, things and (sentence.defined or sentence.binding)),
        (4, things and text.startswith("meaning")),
        (1.5, any(own.year for own in sentence.periods)),
        (0.5, any(own.text == "its" for own in sentence.items)),
    )
    return sum(weight for weight, sign in signs if sign)


def _subjects(
    main: Sentence, sentences: list[Sentence], definitions: Definitions, used: set[object]
) -> list[Formula]:
    things: list[Term] = list({key_of(own): own for own in main.things}.values())
    if any(own.name and own.name not in concepts() for own in things):
        things = [own for own in things if own.name or own.words != {"income"}]  # `using profit`
    things = [own for own in things if not (own in main.defined and key_of(own) in used)] or things
    unnamed = [
        formula
        for own in sentences
        for formula in own.formulas
        if own is main or formula in own.binding or not (main.defined or main.binding)
    ]
    unnamed.sort(key=lambda own: (any(own in s.binding for s in sentences), own in main.formulas))
    defined = [own for s in sentences for own in s.defined if key_of(own) not in used]
    compares = len(things) > 1 and _COMPARES.search(as_text(main.items))
    if unnamed and not (compares and main.formulas):
        formula = unnamed[-1]
        measures = [own for own in things if own.name and own.name not in concepts()]
        if not measures or key_of(measures[0]) in {*definitions, *map(key_of, terms_of(formula))}:
            return [formula]
        definitions[key_of(measures[0])] = formula
        return [measures[0]]
    if own_defined := [own for own in things if key_of(own) in definitions]:
        is_wider = things[0].name and things[0].name not in concepts()  # as EBITDA margin is
        things = things if compares else things[:1] if is_wider else own_defined[:1]
        if len(things) == 1 and asks_for_a_share(as_text(main.items)):
            things += [own for own in defined[-1:] if key_of(own) != key_of(things[0])]
    elif defined and not any(own.name and own.name not in concepts() for own in things):
        things = defined[-1:]
    return [
        *(
            _with_verb(_without_cash(things), main)
            or [own.term for own in main.items if own.term][:3]
        )
    ]


def _without_cash(things: list[Term]) -> list[Term]:
    """In `how much cash went on buybacks`, the cash is not the balance."""
    flows = [own for own in things if own.name in concepts() and own.name != "cash"]
    is_flow = (
        len(things) == 2 and flows and concepts()[flows[0].name or ""].statement == "cash flow"
    )
    return [own for own in things if not (is_flow and own.text.lower() == "cash")]


def _with_verb(things: list[Term], main: Sentence) -> list[Term]:
    """`What did it earn?`"""
    name = _verb_of(main)
    is_a_part = name == "net_income" and len(things) == 1 and things[0].text.istitle()
    is_a_part = is_a_part and not things[0].name
    if not name or (any(own.term for own in main.items) and not is_a_part):
        return things
    return [Term(concepts()[name].title, name, words_of(concepts()[name].title)), *things]


def _verb_of(sentence: Sentence) -> str | None:
    text = as_text(sentence.items)
    return next((name for name, verb in _VERBS.items() if verb.search(text)), None)


def _segments_referred_to(
    main: Sentence, sentences: list[Sentence], vocabulary: Vocabulary
) -> list[Term]:
    """`Express had a bad year. What was its revenue?`"""
    has_pronoun = any(own.printed.lower() in _PRONOUNS for own in main.items)
    names_the_company = any(
        own.text == "its" and own.printed.lower() != "its" and after.kind != "word"
        for own, after in pairwise(main.items)
    )
    is_whole = names_the_company or re.search("consolidated|total|overall", as_text(main.items))
    is_whole = None if asks_for_a_share(as_text(main.items)) else is_whole
    refers = _THAT_SEGMENT.search(as_text(main.items)) or (has_pronoun and not is_whole)
    if not refers or any(term.qualifiers for term in main.things):
        return []
    earlier = (term for own in sentences[: sentences.index(main)] for term in own.things)
    names = (
        term._replace(words=term.words - _ABOUT_A_PART, qualifiers=term.words - _ABOUT_A_PART)
        for term in earlier
        if not term.name and not term.text.islower()
    )
    return [term for term in names if vocabulary.is_sold(term.words)][-1:]
