"""What the judge is told about one executed reading. A change here needs the judge retrained."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.executing.outcome import Binding, Outcome
from finreason.ask.executing.sums import is_within
from finreason.ask.judging.evidence import evidence_of
from finreason.ask.judging.leftovers import SELDOM_BACKGROUND, Leftover
from finreason.ask.reading.cues import cue_kinds
from finreason.ask.reading.intent import operations_of
from finreason.ask.reading.proposing import Reading, ReadQuestion
from finreason.ask.reading.terms import key_of, spelling_of

_Feature = tuple[str, float]

_ASKS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "whether": r"^(?:did|does|do|is|are|was|were|has|have|had)\b|\bwhether\b|yes or no",
        "which": r"(?:^|[.,?] )(?:\w+ )?which\b(?! is| are| was| percent| share| portion)",
        "a list": r"\bbreak|\bsplit|\blist\b|\beach\b|ma[kd]es? up\b|\bladder|\bcomponents"
        r"|\bmaturit\w+ (?:schedule|profile)|\blay out|\bconsists? of\W*$|\bitemi[sz]e"
        r"|\b(?:amounts?|figures?|it) by (?!\w+(?:ing|ly)\b|the\b)[a-z]"
        r"|^(?!.*\b(?:divid|multipl|how much|did|which))"
        r"[^.]* by [a-z]+(?: [a-z]+)?\W*(?:$|(?:in|for|at) )",
        "a rate": r"per ?cent|%|\b(?:rate|margin|yield|proportion|portion|fraction|growth"
        r"|points?|return|coupon|bps?|cagr|how fast|what share|share of)\b",
        "a ratio": r"\b(?:ratio|times|multiple|cover(?:age)?|days"
        r"|(?:asset|inventory|\w+ables?) turnover)\b",
        "a price": r"\bprice\b",
        "a count": r"\b(?:how many|number of|headcount)\b",
        "an amount": r"\b(?:how (?:much|big|large)|amount|value|cost|spen[dt]|proceeds)\b",
    }.items()
}
_FITS = {
    "whether": ("yes or no",),
    "which": ("label",),
    "a list": ("list",),
    "a rate": ("percent", "ratio"),
    "a ratio": ("ratio", "percent", "number"),
    "a price": ("per share", "money"),
    "a count": ("number", "ratio"),
    "an amount": ("money", "number", "per share"),
    "anything": ("money", "number", "per share", "percent", "ratio"),
}
_A_CHOICE = re.compile(r"(?i)\b(?:\w{3,}est|most|least|best|worst|which)\b")
# `Profit after dividends` may be a printed line, or a line less another.
_MAY_BE_IN_IT = re.compile(r"\b(?:after|before|includ\w+|net of)\b", re.IGNORECASE)
_SURELY_ARITHMETIC = re.compile(
    r"[+\u2212]| - |\b(?:minus|less|plus|add|subtract|would|and)\b", re.IGNORECASE
)
_ORDERS = re.compile(r"(?i)\u2212| - |\b(?:minus|less(?! than)|subtract|net of)\b")
_ASK_A_CHANGE = frozenset(
    "change rise fall more less growth yearly sequential difference minus against".split()  # noqa: SIM905
)
_PROFITS = ("gross_profit", "operating_income", "pretax_income", "net_income")
_A_COST = re.compile(
    r"(?i)\b(?:impairment|write-?(?:down|off)|restructuring|charge|amorti[sz]ation)"
)
_A_LOSS = re.compile(r"(?i)\b(?:loss(?:es)?|deficit|outflows?)\b")
_OPERATIONS = frozenset(
    {"difference", "more", "less", "share", "percent", "which", "top", "bottom", "plus", "per"}
)
_SETS = frozenset({"parts", "series", "which", "count", "max", "min", "top", "bottom"})
# So that a few odd questions cannot teach it that an unused word is a good sign.
_AGAINST = ("left ", "telling", "a likelier", "asks", "share unaccounted", "odd:")
_FOR = (
    *("reading's chance", "chance by", "least", "behind", "nothing left", "plain", "just the"),
    *("unrivalled", "clear"),
)
_DOUBTED = 0.5
_SURE_PARTS, _FAR_AHEAD = 0.9, 4  # a breakdown's probability; a figure's, in times the next one's


def sign_of(feature: str) -> int:
    return feature.startswith(_FOR) - feature.startswith(_AGAINST)


def features_of(
    question: ReadQuestion,
    reading: Reading,
    outcome: Outcome,
    left: Sequence[Leftover],
    index: FactIndex,
) -> dict[str, float]:
    size = "filing" if index.is_whole_filing else "page"
    length = "long" if question.is_long else "short"
    found: dict[str, float] = defaultdict(float)
    for name, value in (
        *_of_reading(question, reading, size, length),
        *_of_leftovers(left, length),
        *_of_bindings(outcome.bindings, size),
        *_of_names(question, outcome),
        *_of_result(question, reading, outcome, index),
        *_of_figures(question, outcome, index, size),
        *evidence_of(outcome, index),
        (f"odd: averages a flow, {size}", _averages_a_flow(reading, outcome)),
    ):
        found[name] += value
    is_known = all(own.way == "concept" for own in outcome.bindings)
    if (
        is_known
        and not found["telling words left"]
        and all(own.fact.statement for own in outcome.cited)
    ):
        found["plain"] = math.exp(reading.log_probability) ** 0.5
    found |= conjunctions(found) | dict(_of_clearness(outcome, left, found))
    return {name: round(value, 3) for name, value in found.items() if value}


def conjunctions(found: Mapping[str, float]) -> dict[str, float]:
    """What a sum of weights cannot say: that nothing at all is in doubt."""
    doubts = ("bound by finder", "bound by breakdown", "bound by pinned", "asks for another kind")
    is_plain = bool(found.get("nothing left")) and not any(map(found.get, doubts))
    chance = is_plain * math.exp(found.get("reading's chance", 0)) ** 0.5
    return {"plain, on any page": chance, "plain lookup": chance * (not found.get("calculates"))}


def _of_clearness(
    outcome: Outcome, left: Sequence[Leftover], found: Mapping[str, float]
) -> Iterator[_Feature]:
    """Every word is used and every name has one figure, so that small doubts need not add up."""

    def is_clear(own: Binding) -> bool:
        if own.way == "finder":
            return not own.unaccounted and own.probability > _FAR_AHEAD * own.rival
        return own.way != "breakdown" or own.probability > _SURE_PARTS

    doubts = ("telling words left", "asks for another kind", "way whole question")
    if any(map(found.get, doubts)) or not all(map(is_clear, outcome.bindings)):
        return
    first = math.exp(found.get("behind the first reading", 0))
    ways = {own.way for own in outcome.bindings}
    yield "clear", first
    yield "clear calculation", first * bool(found.get("calculates"))
    yield "clear breakdown", first * ("breakdown" in ways and "finder" not in ways)
    yield "clear, of concepts", first * (ways == {"concept"})


def _of_reading(
    question: ReadQuestion, reading: Reading, size: str, length: str
) -> Iterator[_Feature]:
    chance = max(reading.log_probability, -8)
    first = max(own.log_probability for own in (*question.readings, reading))
    yield from (("a reading", 1), (f"a reading, {size}", 1), (f"a reading, {length}", 1))
    yield f"way {reading.way}", 1
    yield from (("reading's chance", chance), (f"reading's chance, {reading.way}", chance))
    yield "behind the first reading", max(reading.log_probability - first, -6)
    yield from (
        ("odd: misfit", math.sqrt(reading.misfit)),
        ("plainly as heard", not reading.misfit),
    )
    yield from ((f"does {own}", 1) for own in operations_of(reading.query))
    yield "left of names, covered or not", math.sqrt(sum(own.naming for own in reading.unused))
    yield "words of the question", math.log(len(question.words))
    operations = [own for own in reading.operations if own != "of"]
    yield from (
        ("calculates", bool(operations)),
        ("further operations", min(len(operations[1:]), 3)),
    )
    likeliest = max((*question.readings, reading), key=lambda own: own.log_probability)
    is_simpler = len(operations) < len([own for own in likeliest.operations if own != "of"])
    yield "odd: simpler than the likeliest reading", is_simpler * math.exp(first) ** 0.5
    yield "over a set", any(own.split()[0] in _SETS for own in operations)
    yield "does of", "of" in reading.operations


def _of_leftovers(left: Sequence[Leftover], length: str) -> Iterator[_Feature]:
    counts = Counter((own.place, own.kind, own.background < SELDOM_BACKGROUND) for own in left)
    for (place, kind, is_telling), count in counts.items():
        name = f"left {place} {kind}{'' if is_telling else ', often background'}"
        yield name, math.sqrt(count)
        yield f"{name}, {length}", math.sqrt(count)
    telling = [own for own in left if own.place != "far" and own.background < SELDOM_BACKGROUND]
    namings = [own.naming for own in left if own.place != "name"]
    yield from (
        ("left of names", math.sqrt(sum(namings))),
        ("left of names, most", max(namings, default=0)),
    )
    yield "telling words left", math.sqrt(len(telling))
    yield "nothing left", not any(own.place != "far" for own in left)


def _of_bindings(bindings: Sequence[Binding], size: str) -> Iterator[_Feature]:
    for way in {own.way for own in bindings}:
        chances = [
            max(own.probability, 0.5 if way == "concept" else 1e-3)
            for own in bindings
            if own.way == way
        ]
        least = min(*chances, 0.995)
        yield from ((f"bound by {way}", 1), (f"bound by {way}, {size}", 1))
        yield f"chance by {way}", sum(map(math.log, chances))
        if way in ("finder", "breakdown"):
            yield f"least odds by {way}", math.log(least / (1 - least)) / 2
            yield f"least odds by {way}, {size}", math.log(least / (1 - least)) / 2
            yield f"least margin by {way}", min(own.margin for own in bindings if own.way == way)
    yield from (pair for own in bindings for pair in own.traits)
    found = [own for own in bindings if own.way == "finder"]
    yield "names found", max(len(found) - 1, 0)
    if found:  # apart from the chance that the report has no such figure
        leads = (own.probability / (own.probability + own.rival + 1e-9) for own in found)
        lead = min(max(min(leads), 0.01), 0.99)
        yield (
            "odd: the finder doubts it",
            max(1 - min(own.probability for own in found) / _DOUBTED, 0),
        )
        yield "least lead over the next figure", math.log(lead / (1 - lead)) / 2
    for own in found:
        share, words = 1 / len(found), max(len(key_of(own.name)), 1)
        yield "share unaccounted", min(len(own.unaccounted) / words, 1)
        yield "words unasked", math.sqrt(len(own.unasked)) * share
        yield f"unaccounted {bool(own.unaccounted)}, unasked {bool(own.unasked)}", share
        yield f"a name of {min(words, 5)} words", share
        yield "just the label", (key_of(own.name) == key_of(own.fact.label)) * share
        yield (
            "odd: a part that was not named",
            bool(key_of(own.fact.segment or "") - key_of(own.name)) * share,
        )
        yield "found in a sentence", bool(own.fact.sentence) * share
        yield "found in a statement", bool(own.fact.statement) * share
        yield "odd: found on another basis", (not own.fact.is_default_basis) * share


def _of_names(question: ReadQuestion, outcome: Outcome) -> Iterator[_Feature]:
    """How the words of the finder's names stand to those that are printed."""
    found = [own for own in outcome.bindings if own.way == "finder"]
    concepts = {own.fact.concept for own in outcome.bindings if own.way == "concept"}
    for own in found:
        share, name, fact = 1 / len(found), key_of(own.name), own.fact
        label, lacking = key_of(fact.label) - {"total"}, own.unaccounted
        yield "the label says the whole name", (name - {"total"} <= label) * share
        yield "the name says the whole label", bool(label and label <= name) * share
        yield (
            "odd: a name's word is another row's",
            any(word[0].isupper() and spelling_of(word) in question.labels for word in lacking),
        )
        yield "odd: an operation within a name", bool(cue_kinds(" ".join(lacking)) & _OPERATIONS)
        beside = key_of(f"{fact.label} {fact.section} {fact.column} {fact.title} {fact.sentence}")
        is_whole = fact.concept and not fact.segment and label and label < name
        yield "odd: the whole, for a narrower name", bool(is_whole and name - beside - {"total"})
        is_bare_part = fact.concept and name <= key_of(fact.segment or "")
        yield (
            "odd: a part of another figure",
            bool(is_bare_part and concepts and fact.concept not in concepts),
        )


def _of_result(
    question: ReadQuestion, reading: Reading, outcome: Outcome, index: FactIndex
) -> Iterator[_Feature]:
    asked = next((name for name, own in _ASKS.items() if own.search(question.text)), "anything")
    value, operations = outcome.value, set(reading.operations)
    is_implied = asked not in ("whether", "which") and bool(
        "series" in operations or (outcome.kind == "label" and _A_CHOICE.search(question.text))
    )
    is_implied |= asked == "a list" and bool(operations & {"mean", "sum", "cagr"})
    if question.is_long and asked not in ("whether", "which", "a list"):
        is_implied |= "divide" in operations  # a long request also names its formula's inputs
    if outcome.kind not in _FITS[asked] and not is_implied:
        yield from (("asks for another kind", 1), (f"asks {asked}, gets another kind", 1))
    yield from ((f"wants {asked}", 1), (f"gives {outcome.kind}", 1))
    yield f"wants {asked}, gives {outcome.kind}", 1
    yield "the kind was said", asked != "anything" and outcome.kind in _FITS[asked]
    is_loose = _MAY_BE_IN_IT.search(question.text) and not _SURELY_ARITHMETIC.search(question.text)
    yield "odd: may be so already", bool(is_loose and operations & {"add", "subtract"})
    cues = cue_kinds(question.text)
    yield "odd: a change that no word asks for", "change" in operations and not cues & _ASK_A_CHANGE
    is_left_out = "subtract" in operations and "without" in cues and "minus" not in cues
    facts = [own.fact for own in outcome.cited]
    is_profit = bool(facts) and facts[0].concept in _PROFITS
    is_cost = any(_A_COST.search(own.label) for own in facts[1:] if own.concept not in _PROFITS)
    yield "odd: a cost taken off twice", is_left_out and is_profit and is_cost
    is_beside = len(facts) > 1 and facts[0].passage == facts[1].passage and not facts[0].sentence
    is_apart = is_beside and not is_within(outcome.cited[1], outcome.cited[0], index)
    yield "odd: leaves out what it never had", is_left_out and is_apart and not is_profit
    is_ranked = outcome.kind in ("label", "yes or no") and _A_LOSS.search(question.text)
    yield (
        "odd: losses ranked by their sign",
        bool(is_ranked) and all(own.value < 0 for own in facts),
    )
    if isinstance(value, float):
        is_share = outcome.kind == "percent" and "share" in cues and not cues & _ASK_A_CHANGE
        yield "odd: a part above its whole", is_share and value > 1
        yield "odd: zero", value == 0
        yield "odd: a negative fall", value < 0 and "fall" in operations
        is_unordered = "subtract" in operations and not _ORDERS.search(question.text)
        yield "odd: a negative difference", value < 0 and is_unordered
        if outcome.kind in ("percent", "ratio") and operations & {"divide", "growth"}:
            yield "odd: a share over 1", abs(value) > 1 and outcome.kind == "percent"
            yield (
                "odd: a ratio over 50, or under a 5000th",
                not (2e-4 < abs(value) < 50 or "multiply" in operations),
            )
            yield "odd: a negative share", value < 0 and operations <= {"of", "divide"}
            yield "odd: a ratio of 1", abs(value) == 1
    elif isinstance(value, dict):
        yield "odd: entries beyond 8", min(max(len(value) - 8, 0), 5) / 5
    elif outcome.kind == "label":
        yield "odd: several labels, or none", "; " in value or value == "none"
    yield "notes", min(len(outcome.notes), 2)
    yield "odd: a member left out", any(" is left out." in own for own in outcome.notes)


def _averages_a_flow(reading: Reading, outcome: Outcome) -> bool:
    """`The average employee cost in 2022` is seldom the mean of two years' costs."""
    return "average" in reading.operations and all(own.fact.months for own in outcome.cited)


def _of_figures(
    question: ReadQuestion, outcome: Outcome, index: FactIndex, size: str
) -> Iterator[_Feature]:
    facts = [own.fact for own in outcome.cited]
    loose = [own for own in facts if not own.statement]
    yield f"all from statements, {size}", not loose
    yield "all tagged", all(own.tag for own in facts)
    yield "odd: a failed check", any(own.failed_check for own in facts)
    yield "odd: undated", any(not own.fiscal_year for own in facts)
    yield f"no unit, {size}", any(not own.unit for own in facts)
    yield (
        "odd: money with no scale",
        index.is_whole_filing
        and any(own.unit.isupper() and own.scale == 1 and not own.sentence for own in loose),
    )
    if outcome.is_period_assumed:
        yield "period assumed", 1
        yield (
            "odd: period assumed, not the latest",
            all(own.fiscal_year != index.latest.fiscal_year for own in facts),
        )
    if len(facts) > 1:
        yield "one table", len({own.passage for own in facts}) == 1
        yield "several notes", len({own.passage for own in loose}) > 1
        yield "a sentence among the figures", any(own.sentence for own in facts)
        yield "odd: unlike scales", len({own.scale for own in facts if own.unit.isupper()}) > 1
        yield "unlike signs", len({own.value < 0 for own in facts}) > 1
    if not question.is_long and len(outcome.bindings) == 1 and outcome.bindings[0].way == "concept":
        yield "one concept, from a note", bool(loose)
