"""Joins neighbouring items into the things that they name together, as `Data Center revenue`.

A word that is not understood stays in its phrase, so that `online sales` is never taken for sales.
"""

from dataclasses import replace

from finreason.ask.parsing.items import Item, Vocabulary
from finreason.rules.finance.measures import Term
from finreason.rules.finance.wording import words_of

_NOISE = frozenset({"segment", "division", "region", "category", "reportable", "geography", "unit"})
_BEFORE_A_VERB = frozenset({"i", "we", "you", "to", "please", "can", "could", "should", "d", "ll"})
_ARTICLES = frozenset({"the", "its", "their", "our", "a", "an", "total", "consolidated"})
_OPERATORS = frozenset(
    """plus minus divided divide dividing multiplied multiply multiplying times x against subtract
    combine deduct added adding relative excluding former latter second""".split()  # noqa: SIM905
)


def join_phrases(items: list[Item], vocabulary: Vocabulary) -> list[Item]:
    items = [replace(own, kind="word") if own.text in _OPERATORS else own for own in items]
    joined: list[Item] = []
    place = 0
    while place < len(items):
        end = place
        while end < len(items) and _continues(items[place:end], items[end], joined):
            end += 1
        run = items[place:end]
        joined.append(_phrase(run, vocabulary) if run else items[place])
        place = max(end, place + 1)
    return _with_modifiers(joined, vocabulary)


def _continues(run: list[Item], item: Item, before: list[Item]) -> bool:
    if item.kind == "thing" or (item.kind == "unknown" and item.is_name):
        return True
    if item.kind != "unknown" or item.text.endswith("ly"):
        return False
    if run:
        return not item.text.endswith(("ed", "ing")) or not any(own.term for own in run)
    return not (before and before[-1].text in _BEFORE_A_VERB)


def _phrase(run: list[Item], vocabulary: Vocabulary) -> Item:
    if len(run) == 1 and run[0].term:
        return run[0]
    text = " ".join(own.term.text if own.term else own.printed for own in run)
    named = [own.term for own in run if own.term and own.term.name]
    words = words_of(text) - vocabulary.company
    if len({own.name for own in named}) == 1 and len(named) == len(run):
        term = named[0]
    elif named:
        term = Term(text, named[-1].name, words, words - named[-1].words - _NOISE)
    else:
        term = Term(text, None, (words - _NOISE) or words, (words - _NOISE) or words)
    is_name = any(own.is_name for own in run)
    if any(own.term for own in run):
        return Item("thing", "thing", text, term, is_name=is_name)
    return Item("unknown", text.lower(), text, term, is_name=is_name)


def narrowed(term: Term, by: Term) -> Term:
    """Revenue, by Gaming."""
    return term._replace(
        text=f"{by.text} {term.text}",
        words=term.words | by.words,
        qualifiers=term.qualifiers | (by.words - _NOISE),
    )


def _with_modifiers(items: list[Item], vocabulary: Vocabulary) -> list[Item]:
    """`Revenue from licensing`, `sales in China`, and `AMD's 2024 revenue`."""
    joined: list[Item] = []
    for item in items:
        tail = len(joined)
        while tail and (joined[tail - 1].text in _ARTICLES or joined[tail - 1].kind == "period"):
            tail -= 1
        last, head = (joined[tail - n] if tail >= n else None for n in (1, 2))
        if (
            item.kind == "thing"
            and item.term
            and last
            and last.term
            and _is_owner(last, joined[tail:])
        ):
            joined[tail - 1] = replace(item, term=narrowed(item.term, last.term))
        elif item.term and last and head and head.term and _modifies(head, last.text, item):
            term = _combined(head.term, item.term, vocabulary)
            joined[tail - 2] = replace(head, kind="thing", term=term)
            del joined[tail - 1]
        else:
            joined.append(item)
    return joined


def _is_owner(item: Item, between: list[Item]) -> bool:
    is_headline = item.printed[:1].isupper() and all(own.period for own in between)
    is_owner = item.is_name or item.kind == "thing" or is_headline
    return bool(item.term and not item.term.name and is_owner)


def _modifies(head: Item, link: str, item: Item) -> bool:
    assert head.term is not None
    assert item.term is not None
    if item.term.name:
        is_line = head.term.name is None and head.kind == "thing" and not head.is_name
        return (link in ("of", "on") and is_line) or (link == "within" and not head.term.name)
    if head.kind != "thing" and item.kind != "thing":
        return False
    is_place = link in ("in", "for", "at", "on", "within")
    return link in ("of", "from", "under") or (is_place and (item.is_name or item.kind == "thing"))


def _combined(head: Term, other: Term, vocabulary: Vocabulary) -> Term:
    if other.name:
        return vocabulary.term(f"{head.text} {other.text}") or narrowed(other, head)
    return narrowed(head, other)
