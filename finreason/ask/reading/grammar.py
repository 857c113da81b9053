"""The operations that apply to a whole calculation: over time, over a set, and to compare.

Each step takes a draft and gives the drafts that may follow from it. A draft may also pass a step
by. So `which segment grew fastest in 2024` is growth, then the top of a set, then a period.
"""

import re
from collections.abc import Callable, Iterator
from itertools import permutations

from finreason.ask.reading.drafts import Draft, Weights, best, score_of
from finreason.ask.reading.joining import EITHER, as_set, is_either, is_figure
from finreason.ask.reading.layout import Layout, tokens_of
from finreason.ask.reading.moments import (
    LAST_YEAR,
    as_base,
    as_period,
    is_shift,
    meaning_of,
    moment,
)
from finreason.ask.reading.times import (
    LATEST_YEAR,
    PREVIOUS_QUARTER,
    PREVIOUS_YEAR,
    Time,
    completed,
)
from finreason.core.periods import Period
from finreason.rules.queries.functions import DAYS, MONTHS
from finreason.rules.queries.tree import (
    NEGATIVE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    Text,
    call,
    children,
)

_WIDTH = 12
_MOVES = "change rise fall more less growth yearly sequential difference"
_A_MOVE = "change rise fall growth"
_MOVEMENTS = {
    "change": f"{_MOVES} minus",
    "growth": f"{_MOVES} percent",
    "cagr": f"{_MOVES} compound percent average annualized per",
}
_USUAL_BASES = {"sequential": PREVIOUS_QUARTER, "yearly": PREVIOUS_YEAR}
_RATES: dict[str, Query] = {
    "daily": Name(DAYS),
    "weekly": Infix("/", Name(DAYS), Constant("7")),
    "monthly": Name(MONTHS),
    "quarterly": Infix("/", Name(MONTHS), Constant("3")),
}
_SUMMARIES = {"sum": "sum plus", "mean": "average per list", "max": "top", "min": "bottom"}
_ADDS_UP = re.compile(r"(?i)\b(?:how (?:much|many)|over|across|during|all|up|worth)\b")
_LEADS_A_BASE = re.compile(
    r"(?i)\b(?:than|above|below|exceed\w*|beat|top(?:ped)?|surpass\w*|(?:ahead|short) of|versus|vs"
    r"|against|compared (?:to|with)|relative to|from|since)\b\.?"
    r"(?: (?:its|their|the|in|at|for|of|that|what|where|it|they|was|were|levels?|end))* $"
)
_GROWTH_MOVES = re.compile(
    r"(?i)(?<!\bthe )\bgrowth(?: rate)? (?:increase|decrease|improve|rise|fall|decline|drop|change)"
    r"(?= in | from | between |\?|$)"
    r"|\b(?:change|increase|decrease|decline|drop) in (?:[\w&]+ ){1,3}growth\b(?! (?:cap|invest))"
)
_ENDS = {"top": "top more rise fall", "bottom": "bottom less fall top"}  # `fell most` is the bottom


class Grammar:
    def __init__(self, layout: Layout, weights: Weights, breadth: int) -> None:
        self._layout, self._weights, self._width = layout, weights, breadth * _WIDTH
        self._in_context: dict[str, tuple[tuple[str, ...], float]] = {}
        times = {place: layout.words[place].meaning for place in layout.times}
        self._times = [own for own in times.values() if isinstance(own, Time)]
        self.periods = tuple(completed([period for own in self._times for period in own.periods]))
        self._stretch = next((own for own in self._times if own.stretch in ("last", "next")), None)
        self._is_range = any(own.stretch == "range" for own in self._times)
        self._leads = [
            (["^", *tokens_of(layout.words[max(0, place - 3) : place])])[-1]
            for place in layout.times
        ]
        self._names_its_base_first = _is_base_first(layout)
        # `Net income for the last three years` is three figures.
        self._may_add = self._has("plus") or bool(_ADDS_UP.search(layout.text))

    def drafts(self, cores: list[Draft], group: Query | None = None, rank: int = 0) -> list[Draft]:
        """`group` is the set that the question ranges over, and `rank` a number that it gives."""
        drafts = [*cores, *(new for own in cores for new in self._relative(own))]
        steps: list[Callable[[Draft], Iterator[Draft]]] = [
            self._levels,
            self._movements,
            self._series,
        ]
        for step in steps:
            drafts = best([*drafts, *(new for own in drafts for new in step(own))], self._width)
        drafts = best(
            [*drafts, *(new for own in drafts for new in self._comparisons(own, group))],
            self._width,
        )
        in_sets = [new for own in drafts for new in self._sets(own, group, rank)]
        if not group:
            in_sets += [
                own for own in drafts if not _is_condition(own.query) or self._layout.asks_whether
            ]
        return best([new for own in in_sets for new in self._placed(own)], self._width)

    def started(self, core: Draft) -> Draft:
        return core._replace(periods=self.periods, has_stretch=bool(self._stretch))

    def _has(self, kinds: str) -> bool:
        return not (self._layout.cues | self._layout.implied).isdisjoint(kinds.split())

    def _apply(
        self, draft: Draft, operation: str, query: Query, explains: str, *more: str
    ) -> Draft:
        inner = draft.operations[-1] if draft.operations else ""
        is_near = not explains or not self._layout.near_cues.isdisjoint(explains.split())
        periods = f"periods {min(len(draft.periods), 3)} {self._is_range} {draft.has_stretch}"
        features = [f"{operation}|on {inner}", f"{operation}|{periods}", *more]
        features += [f"{operation}|cue {own}" for own in self._layout.places_of(explains)]
        features += ["cue far away"] * (not is_near) + ["done twice"] * (
            operation in draft.operations
        )
        if operation not in self._in_context:
            shared = tuple(f"{operation}|{own}" for own in ("", *self._layout.context))
            self._in_context[operation] = shared, score_of(shared, self._weights)
        shared, score = self._in_context[operation]
        draft = draft._replace(score=draft.score + score, features=draft.features + shared)
        return draft.then(operation, query, features, self._weights, explains)

    def _relative(self, draft: Draft) -> Iterator[Draft]:
        """`The share from outside Europe`, and `by what percentage A is larger than B`."""
        query = draft.query
        is_asked = self._has("share percent") or self._layout.display.kind == "percent"
        if not (is_asked and isinstance(query, Infix)):
            return
        if query.symbol == "/" and self._has(_A_MOVE) and isinstance(query.left, Text):
            part, whole = call("of", query.right, query.left), query.right
            if isinstance(whole, Text):  # `what share of the rise in sales came from Europe`
                moved = Infix("/", call("change", part), call("change", whole))
                yield self._apply(draft, "share of change", moved, _A_MOVE)
        for operation, base, kinds in (
            ("rest as share", query.left, "without less"),
            ("excess as share", query.right, "more less"),
        ):
            if query.symbol == "-" and self._has(kinds) and is_figure(base):
                new = self._apply(draft, operation, Infix("/", query, base), "share percent")
                yield new._replace(operations=(*new.operations, "divide"))

    def _levels(self, draft: Draft) -> Iterator[Draft]:
        """Another amount of the same figure: at the start, on average, per day, over a year."""
        for function in ("opening", "average", "annualized"):
            is_done = function == "annualized" and "multiply" in draft.operations
            if self._has(function) and not is_done:
                explains = "average opening" if function == "average" else function
                yield self._apply(draft, function, _inside(draft.query, function), explains)
        for kind, length in _RATES.items():
            if self._has(kind):
                query = _inside(draft.query, "/", length)
                yield self._apply(draft, "rate", query, f"{kind} average")

    def _paces(self, draft: Draft) -> Iterator[Draft]:
        """The change in a rate of growth: `did sales growth slow?`"""
        if not (self._has("speeds slows") or _GROWTH_MOVES.search(self._layout.text)):
            return
        for way, ends, rest in self._ends(draft):
            query = _inside(_inside(draft.query, "growth"), "change", *ends)
            query = _inside(query, NEGATIVE) if self._has("slows") else query
            kinds = f"{_MOVES} percent speeds slows"
            moved = self._apply(draft, "pace", query, kinds, f"ends {way}")._replace(periods=rest)
            yield moved
            if self._has("fall") and not self._has("slows"):
                yield self._apply(moved, "fall", _inside(query, NEGATIVE), "fall less")

    def _movements(self, draft: Draft) -> Iterator[Draft]:
        yield from self._paces(draft)
        if _GROWTH_MOVES.search(self._layout.text) and not self._layout.words[-1].sentence:
            return
        for function, kinds in _MOVEMENTS.items():
            is_allowed = self._has(
                "compound growth rise"
                if function == "cagr"
                else kinds.replace(" percent", "") + " against" * bool(draft.periods)
            )
            if not is_allowed and not (function != "cagr" and len(draft.periods) == 2):
                continue
            for way, ends, rest in self._ends(draft):
                if function == "cagr" and ends in ((), (PREVIOUS_YEAR,)):
                    continue
                query = _inside(draft.query, function, *ends)
                leads = [
                    f"ends {way}",
                    f"ends {way} {self._leads[:2]}",
                    f"ends {way} {self._leads[:1]}",
                    f"ends {way} {self._leads[-1:]}",
                ]
                moved = self._apply(draft, function, query, kinds, *leads)
                moved = moved._replace(periods=rest, has_stretch=draft.has_stretch and not ends)
                yield moved
                if self._has("fall less") and function != "cagr":
                    yield self._apply(moved, "fall", _inside(query, NEGATIVE), "fall less")

    def _ends(self, draft: Draft) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
        """How a movement may be dated: in a word, its base and end, and the periods left over."""
        periods = draft.periods
        bases = [base for kind, base in _USUAL_BASES.items() if kind in self._layout.near_cues]
        usual = tuple(bases[:1]) if len(periods) < 2 else ()
        yield f"usual {min(len(periods), 2)} {any(map(is_shift, periods))}", usual, periods
        if draft.has_stretch and self._stretch and len(periods) < 2:
            yield "stretch", (f"{self._stretch.length} {self._stretch.unit}s earlier",), periods
        if len(periods) == 1:
            yield f"since {is_shift(as_base(periods[0]))}", (as_base(periods[0]),), ()
        for base, end in permutations(periods, 2) if len(periods) == 2 else ():
            order = (
                "onward"
                if moment(base) < moment(end)
                else "backward"
                if moment(base) > moment(end)
                else "level"
            )
            way = f"{order} {base == periods[0]}"
            if is_shift(as_base(base)):
                yield "shifted", (as_base(base),), (end,)
            elif not is_shift(end):
                yield way, (base, as_period(end)), ()
        if len(periods) > 2:
            yield "outer", (min(periods, key=moment), max(periods, key=moment)), ()

    def _over_time(self, draft: Draft) -> tuple[Query, tuple[str, ...]] | None:
        """The periods that the question ranges over, and any left to say where they end."""
        periods, stretch = draft.periods, self._stretch
        if len(periods) == 2 and self._is_range:
            first, last = sorted(periods, key=moment)
            named = meaning_of(first)
            is_quarters = isinstance(named, Period) and named.months == 3
            return call("quarters" if is_quarters else "years", first, last), ()
        if len(periods) > 1:
            return call("periods", *map(as_period, periods)), ()
        if draft.has_stretch and stretch and stretch.stretch == "next":
            return call(
                f"{stretch.unit}s",
                f"next {stretch.unit}",
                f"{stretch.length} {stretch.unit}s later",
            ), periods
        if draft.has_stretch and stretch:
            return call(f"{stretch.unit}s", stretch.length), periods
        if any(own.text.lower().startswith("quarter") for own in self._layout.near):
            return call("quarters", *[4] * bool(periods)), periods
        return None if periods else (call("years"), ())

    def _series(self, draft: Draft) -> Iterator[Draft]:
        if not is_figure(draft.query) or not (found := self._over_time(draft)):
            return
        series = call("by", draft.query, found[0])
        is_named = bool(children(found[0])) and found[0] != call("quarters", 4)
        is_named |= draft.has_stretch
        options = [
            (function, _summary(function, draft.query, found[0]), kinds)
            for function, kinds in _SUMMARIES.items()
            if self._has(kinds.split()[0]) or (function == "sum" and is_named and self._may_add)
        ]
        if is_named or (self._has("list") and self._has("period_group")):
            options.append(("series", series, "list per period_group"))
        if self._has("which"):
            options += [
                (
                    f"which period {end}",
                    call("which", call(end, series)),
                    f"which words period_group {kinds}",
                )
                for end, kinds in _ENDS.items()
                if self._has(kinds) and self._has("top bottom more less")
            ]
        for operation, query, explains in options:
            features = f"over named {is_named} {operation}", f"{operation}|led {self._leads[:1]}"
            new = self._apply(draft, operation, query, explains, *features)
            yield new._replace(periods=found[1], has_stretch=False)

    def _comparisons(self, draft: Draft, group: Query | None) -> Iterator[Draft]:
        query, zero = draft.query, Constant("0")
        signs = {">": "more rise growth change", "<": "less fall change"}
        if is_figure(query) and (self._layout.asks_whether or group):
            is_signed = self._has("speeds slows") and "pace" in draft.operations
            for symbol, kinds in list(signs.items())[: 1 if is_signed else 2]:
                yield self._apply(draft, f"{symbol} zero", Infix(symbol, query, zero), kinds)
        if len(draft.periods) != 2 or not is_figure(query):
            return
        first, second = (
            call("at", query, as_base(own) if n else as_period(own))
            for n, own in enumerate(draft.periods)
        )
        if is_shift(as_base(draft.periods[1])):
            second = call("at", second, as_period(draft.periods[0]))
        joins = [
            ("/", first, second, "over ratio share makes_up percent against more"),
            ("/", second, first, "over ratio share makes_up percent against"),
        ]
        if self._has("percent") and self._has("more less") and not self._has("ratio share"):
            joins = []  # `by what percentage did it exceed` asks for growth
        ends = (second, first) if self._names_its_base_first else (first, second)
        joins += [
            (symbol, *ends, kinds) for symbol, kinds in signs.items() if self._layout.asks_whether
        ]
        for way, (symbol, left, right, kinds) in enumerate(joins):
            if self._has(kinds):
                leads = (
                    f"two periods {way} {self._leads[:2]}",
                    f"two periods {way} {moment(draft.periods[0]) > moment(draft.periods[1])}",
                )
                yield self._apply(
                    draft, f"two periods {symbol}", Infix(symbol, left, right), kinds, *leads
                )._replace(periods=())

    def _sets(self, draft: Draft, group: Query | None, rank: int) -> Iterator[Draft]:
        query = draft.query
        if group and _is_condition(query):
            for function in ("which", "count"):
                if self._has(function):
                    yield self._apply(
                        draft,
                        f"{function} of those",
                        call(function, call("by", query, group)),
                        f"{function} list",
                    )
            return
        if group and is_figure(query):
            members: Query = call("by", query, group)
            yield self._apply(draft, "parts", members, "list makes_up per period_group")
            if self._has("share percent") and not draft.operations:
                shares = call("by", Infix("/", query, call("whole", query)), group)
                yield self._apply(
                    draft, "parts as shares", shares, "list makes_up per share percent"
                )
        elif is_either(query) and not group:
            members = as_set(query)
        else:
            return
        for end, kinds in _ENDS.items():
            if not self._has(kinds):
                continue
            function = "rank" if self._has("rank") and rank else end
            chosen = call(function, members, rank) if rank else call(end, members)
            explains = f"{kinds} which words or list rank makes_up share"
            yield self._apply(
                draft, f"which {end}", call("which", chosen), explains, f"which of {bool(group)}"
            )
            summary = "sum" if rank and function != "rank" else "max" if end == "top" else "min"
            yield self._apply(
                draft,
                f"{summary} of set",
                call(summary, chosen if rank else members),
                f"{kinds} sum rank",
            )
            if rank > 1:
                yield self._apply(draft, f"{end} few", chosen, explains)
        if self._has("average"):
            yield self._apply(draft, "mean of set", call("mean", members), "average per")

    def _placed(self, draft: Draft) -> Iterator[Draft]:
        """Every period must find a place, unless it only repeats another."""
        query, periods = draft.query, list(map(as_period, draft.periods))
        if any(own.stretch == "ttm" for own in self._times):
            query = _inside(query, "ttm") if is_figure(query) else query
        features = [f"stretch left {bool(periods)}"] * draft.has_stretch
        shifts, dated = (
            [own for own in periods if is_shift(own)],
            [own for own in periods if not is_shift(own)],
        )
        vague = [own for own in dated if not isinstance(meaning_of(own), Period)]
        dated = [own for own in dated if own not in vague] or vague[:1]
        if len(dated) > 1 or len(shifts) > 1 or (draft.has_stretch and len(self.periods) < 2):
            return
        is_yearless = dated and getattr(meaning_of(dated[0]), "year", True) is None
        in_year = [LATEST_YEAR] * bool(is_yearless and LAST_YEAR in draft.periods)  # `Q2 last year`
        for period in (*shifts, *dated, *in_year):
            query = call("at", query, period)
        features += [f"shift {self._leads[-1:]}"] * bool(shifts and dated)
        yield draft.then("", query, features, self._weights)._replace(periods=())


def _summary(function: str, query: Query, periods: Query) -> Query:
    """A ratio over several periods together is the ratio of its two sums."""
    if (
        function == "sum"
        and isinstance(query, Infix)
        and query.symbol == "/"
        and is_figure(query.right)
    ):
        return Infix("/", *(_summary(function, own, periods) for own in children(query)))
    return call(function, call("by", query, periods))


def _inside(query: Query, function: str, *arguments: Query | str) -> Query:
    """What is said of a comparison or a list is said of each figure in it."""
    if isinstance(query, Constant):
        return query
    if is_figure(query):
        called = call(function, query, *arguments)
        return Infix(function, *called.arguments) if function == "/" else called
    inner = tuple(_inside(own, function, *arguments) for own in children(query))
    return Infix(query.symbol, *inner) if isinstance(query, Infix) else Call(EITHER, inner)


def _is_base_first(layout: Layout) -> bool:
    """As in `Were sales above their 2019 level in 2021?`, or `Against 2019, was 2021 higher?`"""
    if len(layout.times) != 2:
        return False
    first, second = (layout.words[own] for own in layout.times)
    lead, between = layout.text[: first.start], layout.text[first.end : second.start]
    return bool(_LEADS_A_BASE.search(lead)) and not _LEADS_A_BASE.search(between)


def _is_condition(query: Query) -> bool:
    return isinstance(query, Infix) and not is_figure(query)
