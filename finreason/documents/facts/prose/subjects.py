"""What each amount of a sentence is, in the sentence's own words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finreason.core.periods import Period
from finreason.core.report_facts import PER_SHARE, PERCENT
from finreason.documents.facts.prose.amounts import ABOUT, LINKING, Amount

_RANGE = (
    r"(?:(?:with)?in (?:the|a) range (?:of|from|between) |between |rang\w+ (?:of|from|between) )"
)
_RISE = r"increas\w+|rose|grew|grow|growth|up|improved|higher|expanded"
_FALL = r"decreas\w+|fell|declin\w+|down|reduction|lower|contracted"
_LEVEL = re.compile(
    r"(?:\b(?:(?:is |are )?(?:now )?(?:expected|projected|anticipated|estimated|forecast) to \w+"
    r"|w(?:as|ere|ill be)|is|are|of|totall?(?:ed|ing)|totals?|amount(?:ed|ing|s) to|reached"
    rf"|stood at|came to|to be|(?:{_RISE}|{_FALL}|guidance) to)[,:]? {_RANGE}?"
    rf"|: |\b{_RANGE}){ABOUT}$",
    re.IGNORECASE,
)
_CHANGE = re.compile(
    rf"(?:\b(?:was|were|is|are|an?) )*\b(?:(?P<rise>{_RISE})|{_FALL})"
    rf"(?: by| of)? {_RANGE}?{ABOUT}$",
    re.IGNORECASE,
)
_CHANGE_AFTER = re.compile(
    rf" (?:(?P<rise>increase|higher|growth)|decrease|decline|reduction|lower)\b(?: in (?:our )?"
    rf"(?P<thing>(?:(?!{LINKING}|and an?\b)[A-Za-z][\w&-]* ?){{1,7}}))?",
    re.IGNORECASE,
)
_HAD = re.compile(
    r"\b(?P<verb>had|have|has|employ(?:ed|s)?|operat(?:ed|es?)|recorded|recogni[sz]ed|incurred"
    rf"|paid|spent|repurchased|generated|reported|invested|with|were|and|,) {ABOUT}$"
)
_THING = re.compile(
    rf" (?:(?:of|in|on|for|(?:relat\w+|attributable) to|associated with) (?:our |its |the )?)?"
    rf"((?:(?!{LINKING})[A-Za-z][\w&-]* ?){{1,7}})"
)
_SHARE_OF = re.compile(rf" of (?:our |its |the )?((?:(?!{LINKING})[A-Za-z][\w&-]* ?){{1,5}})")
_PER = re.compile(r" per (?:basic |diluted |common |ordinary )*[a-z]+", re.IGNORECASE)
_RESTATED = re.compile(rf"[ ,]*(?:\(?or |\(|representing |equivalent to ){ABOUT}", re.IGNORECASE)
_COMPARED = re.compile(
    r"\b(?:compar\w+ (?:to|with)|versus|vs\.?|against|(?:up|down) from)\b"
    r"(?!.*(?:[,;]|due to|driven|because))|\( ?(?:: ?)+$",
    re.IGNORECASE,
)
_AGAIN = re.compile(rf"(?:\b(?:and|to|with|versus|vs\.?|against|from)|[,:;]) {ABOUT}$", re.I)
_NAMES_ANEW = re.compile(r"\w{4}(?!.*(?:\band|,|compared (?:to|with)(?: an?)?) *$)")
_INCLUDING = re.compile(rf"\bincluding (?:an? )?{ABOUT}$")
_FROM = re.compile(rf"\bfrom {ABOUT}$")
_TO = re.compile(rf"(?<!due )(?<!related )(?<!able )(?<!compared )\bto {ABOUT}$", re.IGNORECASE)
_ASIDE = re.compile(
    r", (?:which|included|including|primarily|classified|net)\b[^,]*,|\([^()]*\)"
    r"|,? (?:are |is |were )?(?:charged to expense|expensed)\b.*"
    r"|(?<=\w) (?:included|recorded|classified) (?:with)?in .*"
)
_CLAUSE = re.compile(
    r"^.*(?:[;:\u2022]|, (?:and |while |with |but )?(?!general|plant|net\b|respec)"
    r"|\d\S* (?:\w+illion )?(?:and|while) |\b(?:that|which|and had|compared (?:to|with)) )"
)
_FILLER = re.compile(
    r"^(?:(?:there|in|for|as of|at|during|the|our|its|we|(?:company|group)(?:['\u2019]s)?"
    r"|had|recorded|recogni[sz]ed|incurred|reported|a|an|and|ended|amount of|now|currently|expects?"
    r"|anticipates?|raises|initiates|maintains|reiterates|updates|delivered|generated|of"
    r"|first)\b ?)+"
    r"|(?: \b(?:in|for|as of|as at|at|during|the|ended|and|was|were|of|is|are|to|first|guidance"
    r"|by|an?|from|with|on)\b)+$",
    re.IGNORECASE,
)
_OWNER = re.compile(
    r"((?:(?!We|The|Company|Group|As|In|At)[A-Z]\w+ )+)(?:had|has|employ\w+) (?:\w+ ){0,2}$"
)
_BETWEEN_PERIODS = re.compile(r"(?<=\0)(?:,|,? and)(?: fiscal)? (?=\0)")
_ITEMS = re.compile(r", (?:and )?| and ")
_ITEMS_AFTER = re.compile(
    r" (?:for|in|of|from|to|at|on) (?:the |our )?([^\d;]{3,150}?),? respectively"
)
_LONGEST_SUBJECT = 14
_LONGEST_GAP = 8  # words, between an amount and the one that it is compared with


class Subject(NamedTuple):
    label: str
    is_exact: bool = False  # the amount is this very thing, and no change in it or part of it
    is_compared: bool = False  # it is the earlier amount that another is set against
    is_restated: bool = False  # it says the amount before it in another way: `$5, or 3%`


def subjects_of(
    text: str, groups: Sequence[Sequence[Amount]], periods: Sequence[Period]
) -> Iterator[Subject]:
    """One for each group."""
    undated = _without_periods(text, periods)
    levels: dict[str, Subject] = {}  # the last of each kind
    topic, last, has_moved = "", Subject(""), False
    for place, group in enumerate(groups):
        first, kind = group[0], group[0].kind
        before = _spaced(undated[groups[place - 1][-1].end if place else 0 : first.start])
        lead = _spaced(undated[max(0, first.start - 250) : first.start])
        after = undated[group[-1].end : group[-1].end + 120].replace("\0", "|")
        is_near = place > 0 and len(before.split()) <= _LONGEST_GAP
        is_compared = bool(_COMPARED.search(before)) or (has_moved and bool(_FROM.search(before)))
        if place and _RESTATED.fullmatch(before):
            last = _restated(last, topic, kind, after)
        elif change := _CHANGE.search(before) or _CHANGE_AFTER.match(after):
            named = change.groupdict().get("thing") or ""
            if change.re is _CHANGE and _NAMES_ANEW.search(before[: change.start()]):
                named = _subject(lead[: len(lead) - len(change[0])])
            topic, has_moved = named.strip() or topic, True
            label = f"{topic} {'increase' if change['rise'] else 'decrease'}".strip()
            last = Subject(label, is_compared=is_compared)
        elif place and _INCLUDING.search(before):
            part = _named(before, lead, after).label
            last = Subject(f"{topic} {part}".strip(), is_compared=last.is_compared)
        elif is_near and has_moved and not is_compared and _reaches(before):
            last = levels[kind] = Subject(topic, bool(topic))
        elif (is_near or is_compared) and kind in levels and _repeats(before, after, is_compared):
            last = levels[kind]._replace(is_compared=is_compared or bool(_FROM.search(before)))
        else:
            last = _named(before, lead, after)._replace(is_compared=is_compared)
            if moved := re.search(rf"\b(?:{_RISE}|{_FALL}) (?:to|(from)) {ABOUT}$", lead):
                label = _subject(lead[: moved.start()])
                last, has_moved = Subject(label, bool(label), bool(moved[1])), True
            topic, levels[kind] = last.label, last
        if (per := _PER.match(after)) and " per " not in f"{last.label} ".lower():
            last = levels[kind] = last._replace(label=f"{last.label}{per[0]}".strip())
        yield last


def listed_labels(text: str, group: Sequence[Amount], label: str) -> list[str] | None:
    """A label for each amount, as in `sales and profit were $9 and $2, respectively`."""
    if (items := _ITEMS_AFTER.match(text, group[-1].end)) and len(
        names := _ITEMS.split(items[1])
    ) == len(group):
        is_named = label and not items[1].startswith(label)
        return [f"{label}, {name}" if is_named else name for name in names]
    lead = text[max(0, group[0].start - 250) : group[0].start]
    level = _LEVEL.search(lead) or _CHANGE.search(lead)
    names = (
        _ITEMS.split(_FILLER.sub("", lead[: level.start()].strip()))[-len(group) :] if level else []
    )
    if not level or len(names) != len(group) or "respectively" not in text[group[-1].end :]:
        return None
    head = names[-1].partition(" ")[2]  # of `basic and diluted EPS`, which both share
    names = [name if " " in name else f"{name} {head}".strip() for name in names]
    change = label.rpartition(" ")[2] if level.re is _CHANGE else ""
    return [f"{_subject(name)} {change}".strip() for name in names]


def _without_periods(text: str, periods: Sequence[Period]) -> str:
    """As long as it was."""
    for start, end in {period.span for period in periods}:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return _BETWEEN_PERIODS.sub(lambda gap: "\0" * len(gap[0]), text)


def _spaced(text: str) -> str:
    return re.sub(r"[\0 ]+", " ", text)


def _restated(last: Subject, topic: str, kind: str, after: str) -> Subject:
    whole = _SHARE_OF.match(after) if kind == PERCENT else None
    label = f"{topic} as a percentage of {whole[1]}".strip() if whole else last.label
    return Subject(label, last.is_exact and kind == PER_SHARE, last.is_compared, True)


def _reaches(before: str) -> bool:
    """`rose 4% to $9`, but not `rose 4%, with profit rising to $9`."""
    return bool(_TO.search(before)) and not re.search(rf"\w{{4}} (?:{_RISE}|{_FALL}) to", before)


def _repeats(before: str, after: str, is_compared: bool) -> bool:
    """`and $4 million in 2023`, but not `and $4 million of goodwill`."""
    thing = _THING.match(after)
    is_another = thing and _FILLER.sub("", thing[1].strip()) and not is_compared
    return bool(_AGAIN.search(before)) and not is_another


def _named(before: str, lead: str, after: str) -> Subject:
    if level := _LEVEL.search(before):
        subject = _subject(lead[: len(lead) - len(level[0])])
        if subject and subject.lower() != "there":
            is_plain = len(subject.split()) <= _LONGEST_SUBJECT and not re.search(r"\d", subject)
            return Subject(_last_words(subject), is_plain)
    had, thing = _HAD.search(before), _THING.match(after)
    name = _FILLER.sub("", re.sub(r" and\b(?: had.*)?$", "", thing[1].strip())) if thing else ""
    if had and name:
        verb = had["verb"] if had["verb"] in ("paid", "repurchased", "spent") else ""
        owner = _OWNER.search(lead[-80:])
        return Subject(" ".join(filter(None, (owner and owner[1].strip(), name, verb))), True)
    clause = _subject(re.sub(rf"{ABOUT}$", "", before).strip(" (,"))
    return Subject(_last_words(f"{clause} {name}".strip()))


def _subject(words: str) -> str:
    clause = _CLAUSE.sub("", _ASIDE.sub("", words).strip(" ,:"))
    return _FILLER.sub("", clause.strip()).strip(" ,()")


def _last_words(text: str) -> str:
    return " ".join(text.split()[-_LONGEST_SUBJECT:])
