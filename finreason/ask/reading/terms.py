"""What the words of a name may be: a concept, a measure, either with a part, or for the finder."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice, product

from finreason.core.basis import DEFAULT_BASIS, find_basis
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import Words, word_of
from finreason.rules.queries.functions import BASES, DAYS, forms_of
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.tree import Call, Infix, Name, Query, Text, call, nodes_of, rewritten

MOST_VARIANTS = 4

_TOKEN = re.compile(r"[^\W_]+(?:[&/'.-][^\W_]+)*")
_LINKS = frozenset({"of", "for", "from", "in", "on", "at", "to", "the", "its", "their", "s", "total", "and"})
_NAMES_A_PART = frozenset({"segment", "division", "region", "business", "category", "unit"})


@lru_cache(maxsize=2**14)
def key_of(text: str) -> Words:
    """Alike for two spellings of one name. Unlike a label's words, it drops no bracket or number."""
    plain = re.sub(r"\b(non|pre)[- ]", r"\1", text.lower().replace(" & ", " and "))
    plain = re.sub(r"\((?:loss|deficit|expense|benefit|used in)(?:e?s)?\)|'s\b", "", plain)
    plain = re.sub(r"is(ation|ed)\b", r"iz\1", plain).replace("%", " percent ")
    return frozenset(filter(None, map(word_of, re.findall(r"[^\W_]+(?:&[^\W_]+)?", plain))))


class Terms:
    def __init__(self, measures: Mapping[str, Measure]) -> None:
        self.measures = measures
        self._names: dict[Words, str] = {}
        self._spelt: dict[str, str] = {}
        for own in (*reversed(concepts().values()), *measures.values()):
            for name in own.names:
                self._names[key_of(name)] = self._spelt[name.lower()] = own.name
        self._names.pop(frozenset(), None)

    def known(self, text: str) -> str | None:
        """The concept or the measure that has just this name."""
        name = self._spelt.get(text.lower()) or self._names.get(key_of(text))
        # The order of words matters in `sales tax` and `debt to equity`.
        return name

    def is_ratio(self, text: str) -> bool:
        measure = self.measures.get(self.known(text) or "")
        return bool(measure and measure.names)

    def variants(self, query: Query) -> list[Query]:
        """The query with its names made out, the likeliest way first."""
        return list(dict.fromkeys(self._variants(query)))[:MOST_VARIANTS]

    def _variants(self, query: Query) -> list[Query]:
        match query:
            case Text(words):
                return self._figures(words)
            case Call("of", (Text(head), Text(part))):
                if self.known(part) and not self.known(head):
                    head, part = part, head
                whole = Text(f"{head} {part}")
                named = [Name(name) for name in [self.known(whole.words)] if name]
                return [*named, *self._parts(self._figures(head)[0], part), whole]
            case Infix(symbol, left, right):
                pairs = _likeliest([self._variants(left), self._variants(right)])
                plain = [Infix(symbol, *pair) for pair in pairs]
                return [plain[0], *self._with_shared_head(query), *plain[1:]]
            case Call(function, arguments):
                roles = forms_of(query)[0][1]
                options = [
                    self._variants(own) if role in ("figure", "any", "list", "condition") else [own]
                    for role, own in zip(roles, arguments, strict=True)
                ]
                return [Call(function, chosen) for chosen in _likeliest(options)]
        return [query]

    def _figures(self, words: str) -> list[Query]:
        if name := self.known(words):
            return [Name(name), Text(words)]
        if words.lower() in ("days", "days in the year", "days in the period"):
            return [Name(DAYS)]
        bases, rest = without_basis(words)
        if rest != words and (name := self.known(rest)):
            return [call("basis", Name(name), *bases) if bases else Name(name), Text(words)]
        if split := self._split(rest):
            figure = call("of", Name(split[0]), split[1])
            return [Text(words), call("basis", figure, *bases) if bases else figure]
        return [Text(words)]

    def _parts(self, figure: Query, part: str) -> list[Query]:
        bases, rest = without_basis(part)
        narrowed = call("of", figure, _bare(rest)) if _bare(rest) else figure
        return [call("basis", narrowed, *bases) if bases else narrowed]

    def _split(self, words: str) -> tuple[str, str] | None:
        """`Americas operating margin` and `revenue from licensing`, as a term and a part."""
        spans = [own.span() for own in _TOKEN.finditer(words)]
        for size in range(len(spans) - 1, 0, -1):
            for term, rest in (
                (words[spans[-size][0] :], words[: spans[-size][0]]),
                (words[: spans[size - 1][1]], words[spans[size - 1][1] :]),
            ):
                is_linked = words.endswith(term) or rest.split()[0] in _LINKS or not rest.islower()
                if (name := self.known(term)) and is_linked and _bare(rest):
                    return name, _bare(rest)
        return None

    def _with_shared_head(self, query: Infix) -> list[Query]:
        """Beside `revenue` or `Mac revenue`, `Services` is the revenue of Services."""
        for part, other in ((query.left, query.right), (query.right, query.left)):
            if not isinstance(part, Text) or self.known(part.words) or self._split(part.words):
                continue
            whole = self._variants(other)[0]
            split = self._split(other.words) if isinstance(other, Text) and not self.known(other.words) else None
            is_within = (query.symbol == "/" and part is query.left) or (query.symbol == "-" and part is query.right)
            if not isinstance(other, Text) and not (isinstance(other, Call) and other.function == "of"):
                continue
            heads = [whole] if is_within else []
            heads += [Name(split[0])] if split else []
            sides = [(self._parts(head, part.words)[0], whole) for head in heads]
            return [Infix(query.symbol, *(own if part is query.left else own[::-1])) for own in sides]
        return []

    def defined(self, query: Query, name: str, formula: Query) -> Query:
        """The query with the question's own formula for a term, inside our measures too."""

        def inlined(node: Query, depth: int = 0) -> Query:
            if node == Name(name):
                return formula
            measure = self.measures.get(node.name) if isinstance(node, Name) else None
            if measure and measure.names and Name(name) in nodes_of(measure.formula):
                own = rewritten(measure.formula, lambda inner: formula if inner == Name(name) else inner)
                return call("percent", own) if measure.unit == "%" else own
            return node

        return rewritten(query, inlined)


def _likeliest(options: list[list[Query]]) -> list[tuple[Query, ...]]:
    """Every first choice; then those that depart from it least."""
    places = islice(product(*(range(len(own)) for own in options)), 64)
    chosen = sorted(places, key=sum)[:MOST_VARIANTS]
    return [tuple(own[place] for own, place in zip(options, row, strict=True)) for row in chosen]


def _bare(part: str) -> str:
    words = part.strip(" ,:()-").split()
    while words and words[0].lower() in _LINKS:
        words.pop(0)
    while words and words[-1].lower() in _LINKS | (_NAMES_A_PART if len(words) > 1 else set()):
        words.pop()
    return " ".join(words).removesuffix("'s")


def without_basis(words: str) -> tuple[list[str], str]:
    """The bases that the words name, but for the usual one, and the rest of the words."""
    bases, rest = [], words
    for phrase in reversed(find_basis(words)):
        value = f"class {phrase.value}" if phrase.field == "share_class" else phrase.value
        if phrase.value == getattr(DEFAULT_BASIS, phrase.field):
            bases += ["actual"] if phrase.value == "actual" else []
        elif value in BASES or len(value) == len("class A"):
            bases.append(value)
        else:
            continue
        rest = rest[: phrase.start] + rest[phrase.end :]
    return bases, " ".join(rest.split())
