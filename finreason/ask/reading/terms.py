"""What the words of a name may be: a concept, a measure, either with a part, or for the finder."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import islice, product

from finreason.ask.reading.cues import find_cues
from finreason.core.basis import DEFAULT_BASIS, find_basis
from finreason.rules.finance.concepts import Concept, concepts, concepts_by_name
from finreason.rules.finance.wording import Words, word_of, words_of
from finreason.rules.queries.functions import BASES, DAYS, forms_of
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.tree import Call, Infix, Name, Query, Text, call, nodes_of

MOST_VARIANTS = 3

Labels = Collection[tuple[str, ...]]
"""The spelling of each of a filing's rows, and of each word in them."""

_HOLD_FIGURES = ("figure", "any", "list", "condition")
_BASIS_CUES = frozenset({"guidance", "parent", "whole", "high", "low", "midpoint"})
_OF_A_FORECAST = frozenset({"guidance", "forecast", "budget", "high", "low", "midpoint"})
_HAVE_PARTS = ("revenue", "goodwill", "capex", "employees", "ebitda")
_SPENT_ON = re.compile(
    r"(?:cash )?(?:spen[dt]|spending|pa(?:y|id)(?: out)?|payments) (?:on|for|in) "
)
_AS_A_NOUN = dict.fromkeys(("earn", "earned", "profitable"), "net earnings")
_AT_THE_CLOSE = re.compile(r"(?:(?:year|period|quarter)[- ]end|closing|ending) ")
# `Revenue - cost of revenue` has the words of one name, and is none.
_A_SYMBOL = re.compile(r"[=\u2212\u00d7]| [+*] |^(\w+) - .* \1$", re.IGNORECASE)
_BOTH_TERMS = re.compile(r"(current|short-term) (?:and|plus) (non-?current|long-term) (.+)")
_TOKEN = re.compile(r"[^\W_]+(?:[&/'.-][^\W_]+)*")
_LINKS = frozenset(
    {"of", "for", "from", "in", "on", "at", "to", "the", "its", "their", "s", "total", "and"}
)
_BY_FUNCTION = (
    "cost_of_revenue",
    "research_and_development",
    "sales_and_marketing",
    "general_and_administrative",
    "sga",
)
_BY_NATURE = ("stock_compensation", "depreciation", "amortization", "depreciation_and_amortization")
_KINDS = words_of(
    """segment division region business category unit type kind class line product service group
    country geography geographic geographical area market component item part operating reportable
    major main end source stream bucket asset expense cost revenue each jurisdiction"""
)
_NAMES_A_PART = frozenset({"segment", "division", "region", "business", "category", "unit"})


@lru_cache(maxsize=2**14)
def spelling_of(text: str) -> tuple[str, ...]:
    """Alike for two spellings of one name. Unlike a label's words, it keeps brackets and numbers.

    The order of the words counts only in names like `debt to equity`.
    """
    plain = re.sub(r"\b(non|pre)[- ]", r"\1", text.lower().replace(" & ", " and "))
    plain = re.sub(r"\((?:loss|deficit|expense|benefit|used in)(?:e?s)?\)|'s\b", "", plain)
    plain = re.sub(r"is(ation|ed)\b", r"iz\1", plain).replace("%", " percent ")
    plain = re.sub(r"percent +margin|margin +percent(?:age)?", "margin", plain)
    words = [*filter(None, map(word_of, re.findall(r"[^\W_]+(?:&[^\W_]+)?", plain)))]
    return tuple(words if "to" in words[1:-1] else sorted(words))


def joined_spelling(text: str) -> tuple[str, ...]:
    """It tells `sales and marketing`, which is one name, from `marketing sales`."""
    return (*spelling_of(text), *["and"] * bool(re.search(r" (?:and|&) ", text)))


@lru_cache(maxsize=2**14)
def key_of(text: str) -> Words:
    return frozenset(spelling_of(text))


class Terms:
    def __init__(self, measures: Mapping[str, Measure]) -> None:
        self.measures = measures
        self._names: dict[tuple[str, ...], str] = {}
        self._spelt: dict[str, str] = {}
        named: list[Concept | Measure] = [*reversed(concepts().values()), *measures.values()]
        for own in named:
            for name in own.names:
                self._names[spelling_of(name)] = self._spelt[name.lower()] = own.name
        self._names.pop((), None)
        self.spellings = {joined_spelling(name) for own in named for name in own.names}

    def known(self, text: str) -> str | None:
        """The concept or the measure that has just this name."""
        if _A_SYMBOL.search(text):
            return None
        return self._spelt.get(text.lower()) or self._names.get(spelling_of(text))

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
            case Call("of", (head, Text(part))) if joined := _joined(head):
                return self._narrowed(joined, part)
            case Infix("/", Text(ratio), Text(other)) if self._is_made_of(ratio, other):
                return self._figures(ratio)
            case Infix("-", Text(whole), Text(cost)) if (
                self.known(whole) in _BY_FUNCTION and self.known(cost) in _BY_NATURE
            ):
                return [Infix("-", self._figures(whole)[0], Text(f"{whole} {cost}"))]
            case Call("by", (figure, Call("parts", (Text(kind),)))) if within := _part_in(kind):
                listed = [call("by", own, call("parts", kind)) for own in self._variants(figure)]
                narrowed = call("by", call("of", listed[0].arguments[0], within), call("parts"))
                return [listed[0], narrowed, *listed[1:]]
            case Infix(symbol, left, right):
                pairs = _likeliest([self._variants(left), self._variants(right)])
                plain = [Infix(symbol, *pair) for pair in pairs]
                shared = self._with_shared_head(query)
                names = [self.known(_joined(own)) or _joined(own) for own in (left, right)]
                if "revenue" in names and any(own.istitle() for own in names):
                    return [*shared, *plain]
                return [plain[0], *shared, *plain[1:]]
            case Call(function, arguments):
                options = [
                    self._variants(own) if role in _HOLD_FIGURES else [own]
                    for role, own in zip(forms_of(query)[0][1], arguments, strict=True)
                ]
                return [Call(function, chosen) for chosen in _likeliest(options)]
        return [query]

    def _is_made_of(self, ratio: str, figure: str) -> bool:
        """`Return on equity, on closing equity` mentions an input, and divides by nothing."""
        measure = self.measures.get(self.known(ratio) or "")
        inputs = nodes_of(measure.formula) if measure and measure.unit != "money" else ()
        return Name(self.known(figure) or "") in inputs

    def _narrowed(self, head: str, part: str) -> list[Query]:
        if self.known(part) and not self.known(head):
            head, part = part, head
        wholes = [f"{head} {part}", f"{part} {head}"]
        if named := [
            own for own in wholes if self.known(without_basis(own)[1]) or _SPENT_ON.match(own)
        ]:
            return self._figures(named[0])
        apart = self._part(self._figures(head)[0], part)
        return (
            [apart, Text(wholes[0])]
            if self.known(without_basis(head)[1])
            else [Text(wholes[0]), apart]
        )

    def _named(self, words: str) -> Query | None:
        """In the question's own words where they may be one statement line's among several."""
        if not (name := self.known(words)):
            return None
        concept = concepts_by_name().get(words_of(words))
        is_worded = concept and concept.name == name and key_of(words) != key_of(concept.title)
        return Text(words) if is_worded and "(" not in words else Name(name)

    def _figures(self, words: str) -> list[Query]:
        words = _AS_A_NOUN.get(words, words)
        if (closing := _AT_THE_CLOSE.match(words)) and self.known(words[closing.end() :]):
            words = words[closing.end() :]
        if (spent := _SPENT_ON.match(words)) and (flow := self._outlay(words[spent.end() :])):
            return [Name(flow)]
        if named := self._named(words):
            return [named]
        if both := _BOTH_TERMS.fullmatch(words):
            sides = (self._figures(f"{term} {both[3]}")[0] for term in both.groups()[:2])
            return [Infix("+", *sides)]
        if words.lower() in ("days", "days in the year", "days in the period"):
            return [Name(DAYS)]
        bases, rest = without_basis(words.replace("% margin", "margin"))

        def based(figure: Query) -> Query:
            return call("basis", figure, *bases) if bases else figure

        if named := self._named(rest):
            return [based(named), Text(words)]
        is_ahead = rest and not _OF_A_FORECAST.isdisjoint(bases)
        found: list[Query] = [based(Text(rest)), Text(words)] if is_ahead else [Text(words)]
        if split := self.split(rest):
            found.append(based(call("of", Name(split[0]), split[1])))
        if rest.endswith(" margin") and (named := self._named(rest.removesuffix(" margin"))):
            found.insert(0, call("percent", Infix("/", based(named), Name("revenue"))))
        return found

    def _outlay(self, thing: str) -> str | None:
        """What is spent on a balance is its purchases."""
        found = (concepts().get(self.known(own) or "") for own in (thing, f"purchases of {thing}"))
        flows = (own for own in found if own and not own.is_balance and own.sign != "signed")
        return next((own.name for own in flows if own.name != "revenue"), None)

    def _part(self, figure: Query, part: str) -> Query:
        bases, rest = without_basis(part)
        narrowed = call("of", figure, bare(rest)) if bare(rest) else figure
        return call("basis", narrowed, *bases) if bases else narrowed

    def split(self, words: str) -> tuple[str, str] | None:
        """`Americas operating margin` and `revenue from licensing`, as a term and a part."""
        spans = [own.span() for own in _TOKEN.finditer(words)]
        for size in range(len(spans) - 1, 0, -1):
            for term, rest in (
                (words[spans[-size][0] :], words[: spans[-size][0]]),
                (words[: spans[size - 1][1]], words[spans[size - 1][1] :]),
            ):
                # `Deferred tax assets` is no part of the assets, as `cloud revenue` is of revenue.
                leads = words.endswith(term) and (size > 1 or self.known(term) in _HAVE_PARTS)
                is_linked = leads or rest.split()[0] in _LINKS or not rest.islower()
                if (name := self.known(term)) and is_linked and bare(rest):
                    return name, bare(rest)
        return None

    def _with_shared_head(self, query: Infix) -> list[Query]:
        """Beside `revenue` or `Mac revenue`, `Services` is the revenue of Services."""
        for part, other in ((query.left, query.right), (query.right, query.left)):
            if (
                not isinstance(part, Text)
                or self.known(part.words)
                or not (words := _joined(other))
            ):
                continue
            is_within = (
                part is (query.left if query.symbol == "/" else query.right)
                and query.symbol in "/-"
            )
            whole = self._variants(other)[0]
            sides: list[tuple[Query, Query]]
            if own := self.split(part.words):  # `Europe's revenue as a share of the total`
                is_total = is_within and not key_of(words)
                sides = [(call("of", Name(own[0]), own[1]), Name(own[0]))] * is_total
            else:
                split = None if self.known(words) else self.split(words)
                heads = [whole] * is_within + ([Name(split[0])] if split else [])
                sides = [(self._part(head, part.words), whole) for head in heads]
            if sides:
                return [
                    Infix(query.symbol, *(own if part is query.left else own[::-1]))
                    for own in sides
                ]
        return []


def _part_in(kind: str) -> str:
    """`Software`, of `Software category`: its parts may be meant."""
    words = kind.split()
    rest = [own for own in words if not words_of(own) <= _KINDS]
    is_named = len(rest) < len(words) or kind[0].isupper()
    return " ".join(rest) if is_named and " of " not in kind else ""


def names_of(query: Query) -> list[str]:
    """The words of each figure that a query names in words, with those of its parts."""
    if words := _joined(query):
        return [words]
    if isinstance(query, Infix):
        return names_of(query.left) + names_of(query.right)
    if not isinstance(query, Call):
        return []
    roles = zip(forms_of(query)[0][1], query.arguments, strict=True)
    return [name for role, own in roles if role in _HOLD_FIGURES for name in names_of(own)]


def _joined(query: Query) -> str:
    """All the words of one figure's name."""
    if isinstance(query, Call) and query.function == "of":
        head, part = map(_joined, query.arguments)
        return head and f"{head} {part}"
    return query.words if isinstance(query, Text) else ""


def _likeliest(options: list[list[Query]]) -> list[tuple[Query, ...]]:
    """Every first choice; then those that depart from it least."""
    places = islice(product(*(range(len(own)) for own in options)), 64)
    chosen = sorted(places, key=sum)[:MOST_VARIANTS]
    return [tuple(own[place] for own, place in zip(options, row, strict=True)) for row in chosen]


def bare(part: str) -> str:
    words = part.strip(" ,:()-").split()
    while words and words[0].lower() in _LINKS:
        words.pop(0)
    while words and words[-1].lower() in _LINKS | (_NAMES_A_PART if len(words) > 1 else set()):
        words.pop()
    return " ".join(words).removesuffix("'s")


@lru_cache(maxsize=2**10)
def bases_in(text: str) -> tuple[tuple[str, int, int], ...]:
    """Each word for `basis`, with where it is said. The word is empty for the usual basis."""
    found = []
    for phrase in find_basis(text):
        value = f"class {phrase.value}" if phrase.field == "share_class" else phrase.value
        if phrase.value == getattr(DEFAULT_BASIS, phrase.field):
            found.append(("actual" if value == "actual" else "", phrase.start, phrase.end))
        elif value in BASES or len(value) == len("class A"):
            found.append((value, phrase.start, phrase.end))
    for (start, end), kinds in find_cues(text).items():
        said = [("" if kind == "whole" else kind, start, end) for kind in kinds & _BASIS_CUES]
        overlapped = [own for own in found if own[1] < end and start < own[2]]
        if said and all(start <= own[1] and own[2] < end for own in overlapped):
            found = [own for own in found if own not in overlapped] + said
    return tuple(sorted(found, key=lambda own: own[1]))


def without_basis(words: str) -> tuple[list[str], str]:
    """The bases that the words name, but for the usual one, and the rest of the words."""
    found, rest = bases_in(words), words
    for _, start, end in reversed(found):
        rest = rest[:start] + rest[end:]
    return list(dict.fromkeys(own for own, *_ in found if own)), bare(rest) if found else words
