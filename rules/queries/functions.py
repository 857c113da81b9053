"""The table of the language's functions: what each takes and gives, and how it is said."""

from typing import NamedTuple

from finreason.core.units import SCALE_FACTORS
from finreason.rules.queries.tree import NEGATIVE, Call, QueryError

DAYS, MONTHS = "days", "months"  # in the period

# Each word that `basis` takes, with the field of Basis that it chooses.
BASES = {
    **dict.fromkeys(("group", "parent", "subsidiary", "predecessor"), "entity"),
    **dict.fromkeys(("actual", "budget", "forecast", "guidance"), "scenario"),
    **dict.fromkeys(("low", "high", "midpoint"), "bound"),
    **dict.fromkeys(("statutory", "as first reported", "adjusted", "pro forma"), "basis"),
    **dict.fromkeys(("before exceptional items", "exceptional items", "restatement"), "basis"),
    **dict.fromkeys(("continuing operations", "discontinued operations"), "basis"),
    "constant currency": "basis",
}
SCALES = ("units", *filter(None, SCALE_FACTORS))


class Form(NamedTuple):
    """One way to call a function.

    A role is `figure`, `list`, `group`, `condition`, `any`, or one of LITERAL_ROLES. A last role
    that ends in `+` may be repeated. The result `same` is the shape of the first argument.
    """

    roles: str
    result: str
    wording: str  # `{rest}` is all that a repeated role took


LITERAL_ROLES = ("period", "words", "basis", "scale", "count", "places")


def _between(noun: str) -> list[Form]:
    return [
        Form("figure", "figure", f"the {noun} in {{0}}"),
        Form("figure period", "figure", f"the {noun} in {{0}} since {{1}}"),
        Form("figure period period", "figure", f"the {noun} in {{0}} from {{1}} to {{2}}"),
    ]


def _stretch(unit: str) -> list[Form]:
    return [
        Form("", "group", f"each {unit} that the report has"),
        Form("count", "group", f"each of the last {{0}} {unit}s"),
        Form("period period", "group", f"each {unit} from {{0}} to {{1}}"),
    ]


def _summary(noun: str) -> list[Form]:
    return [
        Form("list", "figure", f"the {noun} of {{0}}"),
        Form("figure+", "figure", f"the {noun} of {{rest}}"),
    ]


def _end(adjective: str) -> list[Form]:
    return [
        Form("list", "list", f"the {adjective} of {{0}}"),
        Form("list count", "list", f"the {{1}} {adjective} of {{0}}"),
    ]


FUNCTIONS: dict[str, list[Form]] = {
    # Which figure
    "at": [Form("any period", "same", "{0}, for {1}")],
    "prior": [
        Form("any", "same", "{0} a year earlier"),
        Form("any count", "same", "{0} {1} years earlier"),
    ],
    "of": [Form("any words", "same", "{0} of {1}")],
    "whole": [Form("any", "same", "{0} of the whole")],
    "basis": [Form("any basis+", "same", "{0} ({rest})")],
    "within": [Form("any words", "same", "{0} (from {1})")],
    "closing": [Form("any", "same", "{0} on closing balances")],
    "computed": [Form("any", "same", "{0} by its formula")],
    "optional": [Form("figure", "figure", "any {0}")],
    "guess": [
        Form("any", "same", "{0}, by the finder's best guess"),
        Form("any count", "same", "{0}, by the finder's guess number {1}"),
    ],
    "cell": [
        Form("words words", "figure", "the {1} in the row {0}"),
        Form("words words words", "figure", "the {1} in the row {0} ({2})"),
        Form("words words words words", "figure", "the {1} in the row {0} under {3} ({2})"),
    ],
    # Over time
    "change": _between("change"),
    "growth": _between("growth"),
    "cagr": _between("compound annual growth")[1:],
    "opening": [Form("figure", "figure", "opening {0}")],
    "average": [Form("figure", "figure", "average {0}")],
    "ttm": [Form("any", "same", "{0} over the trailing twelve months")],
    "annualized": [Form("figure", "figure", "{0} at an annual rate")],
    # Groups
    "years": _stretch("year"),
    "quarters": _stretch("quarter"),
    "periods": [Form("period+", "group", "each of {rest}")],
    "parts": [Form("", "group", "each of its parts"), Form("words", "group", "each {0}")],
    "among": [Form("words+", "group", "each of {rest}")],
    "maturities": [Form("", "group", "each time at which it falls due")],
    # Lists
    "by": [
        Form("figure group", "list", "{0} for {1}"),
        Form("condition group", "conditions", "{1} where {0}"),
        Form("figure group condition", "list", "{0} for {1} where {2}"),
    ],
    "list": [Form("figure+", "list", "{rest}")],
    "top": _end("largest"),
    "bottom": _end("smallest"),
    "rank": [Form("list count", "list", "number {1} by size of {0}")],
    "sum": _summary("sum"),
    "mean": _summary("mean"),
    "max": _summary("largest"),
    "min": _summary("smallest"),
    "count": [
        Form("list", "figure", "the number of entries in {0}"),
        Form("conditions", "figure", "a count of {0}"),
    ],
    "which": [
        Form("list", "labels", "which is {0}"),
        Form("conditions", "labels", "the name of {0}"),
    ],
    # Sign, kind and display
    NEGATIVE: [Form("figure", "figure", "minus {0}")],
    "abs": [Form("figure", "figure", "the size of {0}")],
    "percent": [Form("any", "same", "{0}, as a percentage")],
    "ratio": [Form("any", "same", "{0}, as a ratio")],
    "money": [Form("any", "same", "{0}, as an amount")],
    "number": [Form("any", "same", "{0}, as a number")],
    "scale": [Form("any scale", "same", "{0}, in {1}")],
    "round": [Form("any places", "same", "{0}, to {1} decimal places")],
}


def forms_of(query: Call) -> list[tuple[Form, list[str]]]:
    """The forms that take this many arguments, each with the role of every argument."""
    if query.function not in FUNCTIONS:
        raise QueryError(
            f"{query.function[:40]} is no function. The functions are: {', '.join(FUNCTIONS)}."
        )
    fitting = []
    for form in FUNCTIONS[query.function]:
        roles = form.roles.removesuffix("+").split()
        if form.roles.endswith("+"):
            roles += roles[-1:] * (len(query.arguments) - len(roles))
        if len(roles) == len(query.arguments):
            fitting.append((form, roles))
    if not fitting:
        raise QueryError(f"{query.function} is written {usage(query.function)}.")
    return fitting


def usage(function: str) -> str:
    """`prior(any) or prior(any, count)`."""
    roles = (", ".join(own.roles.replace("+", " ...").split()) for own in FUNCTIONS[function])
    return " or ".join(f"{function}({own})" for own in roles)
