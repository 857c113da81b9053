"""Rule set 2: every window that a problem can reach, and what it must become.

This is what the network is taught and certified on. Inference never imports it. refeed.py
explains the brackets, and docs/metarule.md the notation. In short, a value is digits, with `M`
before them if it is negative, and after them `D` and a power of ten if it is a decimal, or `Q`
and a denominator if it is a quotient: -1.5 is `M15D10`.
"""

import operator
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from finreason.rules.arithmetic.verigate import NAMES

RELATION_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}

_Rules = Iterator[tuple[str, str]]
_SIGNS, _KINDS = ("", "M"), ("", "D", "Q")


class Record(NamedTuple):
    family: str
    window: str
    output: str


@cache
def rule_records(base: int = 10) -> tuple[Record, ...]:
    """Another base shows that the arithmetic is in the rules, and not in the formatter."""
    families: dict[str, _Rules] = {
        "add": _columns(base, "+", operator.add),
        "subtract": _columns(base, "-", operator.sub),
        "multiply": _digit_products(base),
        "digits": _digit_moves(base),
        "precedence": _precedence(),
        "signs": _signs(),
        "fractions": _fractions(),
        "divide": _long_division(),
        "write": _writing(base),
        "compare": _comparing(),
        "power": _powers(),
        "cross": _cross_product(),
    }
    return tuple(
        Record(family, *_renamed(window, output))
        for family, rules in families.items()
        for window, output in rules
    )


def _renamed(window: str, output: str) -> tuple[str, str]:
    """The rules below skip the name of a run that is absent. The formatter names in order."""
    used = "".join(letter for letter in window if letter in NAMES)
    names = str.maketrans(used, NAMES[: len(used)])
    return window.translate(names), output.translate(names)


def _columns(base: int, symbol: str, combine: Callable[[int, int], int]) -> _Rules:
    """The last column goes behind the bracket. `'` is a carry or a borrow."""
    digits = [None, *range(base)]
    for upper, lower, carry in product(digits, digits, (0, 1)):
        a, b = "" if upper is None else "a", "" if lower is None else "b"
        window = f"[{a and f'a{upper}'}{symbol}{b and f'b{lower}'}{_mark(carry)}]"
        passed, digit = divmod(combine(upper or 0, (lower or 0) + carry), base)
        if not a and not b:
            yield window, {"+": "1", "-": "M"}[symbol] * carry  # M: the lower was the greater
        elif not passed and (not b or (not a and symbol == "+")):
            yield window, f"{a}{b}{digit}"
        else:
            yield window, f"[{a}{symbol}{b}{_mark(passed)}]{digit}"


def _mark(carry: int) -> str:
    return "'" if carry else ""


def _digit_products(base: int) -> _Rules:
    """`[a#b]` is a times the single digit b, and a product is a sum of such rows."""
    for factor in range(base):
        yield f"[#a{factor}]", ""
        for digit in range(base):
            tens, units = divmod(digit * factor, base)
            row = f"[a#{factor}]"
            yield f"[a{digit}#b{factor}]", f"[{row}+{tens}]{units}" if tens else f"{row}{units}"
    yield "{a*b}", "{a*[b@]}"
    yield "{a*b@c}", "[{a*b}0+[a#c]]"
    yield "{a*b@}", "{a*b}0"
    yield "{a*@b}", "[a#b]"
    yield "{a*@}", "0"


def _digit_moves(base: int) -> _Rules:
    for digit in range(base):
        yield f"[a{digit}@]", f"a@{digit or ''}"  # parts the last digit; a zero is left unwritten
        yield f"[a{digit}L]", "a"  # loses the last digit
        yield f"[a{digit}N]", "[aN]0"  # a nought for each digit
        yield f"[a{digit}Z]", f"[aZ]{digit}" if digit else "{[aZ]Z}"  # drops leading zeros
        # A difference taken the right way round has no M, but a proof by shapes cannot tell.
        yield f"[Ma{digit}Z]", "!"
    yield from {"[N]": "", "[Z]": "", "{Z}": "", "{aZ}": "a0", "{O}": "0", "{aO}": "a"}.items()


def _precedence() -> _Rules:
    """A window holds what is waiting, and what came next. A reply that is left open waits on."""
    worked = {
        "a+": "{a+b}",
        "a-": "{a+{-b}}",
        "a*": "{a*b}",
        "a/": "{a*{/b}}",
        "~": "{-b}",
    }
    binding = {"": 0, "(": 0, ")": 0, "$": 0, "+": 1, "-": 1, "*": 2, "/": 2, "~": 3}
    for waiting in ("", "(", *worked):
        for prefix in "(~":
            yield f"«{waiting}{prefix}»", f"«{waiting}«{prefix}"
        for symbol in "+-*/)$":
            window = f"«{waiting}b{symbol}»"
            if binding[waiting[-1:]] < binding[symbol]:
                yield window, f"«{waiting}«b{symbol}"
            elif waiting in worked:
                yield window, f"{worked[waiting]}{symbol}»"
            elif waiting + symbol in ("()", "$"):
                yield window, "b"


def _signs() -> _Rules:
    yield from {
        "{a+b}": "[a+b]",
        "{Ma+Mb}": "M[a+b]",
        "{a+Mb}": "{[a-b],a,b}",
        "{Ma+b}": "{[b-a],b,a}",
        "{a,b,c}": "{[aZ]O}",
        "{Ma,b,c}": "M{[[c-b]Z]O}",
        "{Ma*b}": "M{a*b}",
        "{a*Mb}": "M{a*b}",
        "{Ma*Mb}": "{a*b}",
    }.items()
    for sign, kind in product(_SIGNS, _KINDS):
        size = f"a{kind and f'{kind}b'}"
        yield f"{{-{sign}{size}}}", size if sign else f"M{size}"


def _fractions() -> _Rules:
    yield from {"{a}": "a", "{a.}": "a", "{.a}": "{0.a}", "{a.b}": "{[abZ]O}D1[bN]"}.items()
    for sign, kind in product(_SIGNS, _KINDS):
        yield f"{{/{sign}a{kind and f'{kind}b'}}}", f"{sign}{'b' if kind else 1}Q{{[aZ]/}}"
    yield from {"{a/}": "a", "{/}": "!Z"}.items()
    for symbol, left, upper, right, lower in product("+*", _SIGNS, _KINDS, _SIGNS, _KINDS):
        if kind := max(upper, lower):
            window = f"{{{left}a{upper and f'{upper}b'}{symbol}{right}c{lower and f'{lower}d'}}}"
            b, d = "b" if upper else "1", "d" if lower else "1"
            yield window, f"«{left}a,{b}{symbol}{right}c,{d},{kind}»"
    yield "«a,b*c,d,e»", "{a*c}e{b*d}"
    # `&` cancels the zeros that both denominators end in, or a sum of decimals would keep growing.
    yield "«a,b+c,d,e»", "«a,c,{[b@]&[d@]},d,e»"
    yield "«a,b,c,d,e,f»", "{{a*d}+{b*c}}f{c*e}"
    for (first, left), (second, right) in product(_parted("a", "b"), _parted("c", "d")):
        cancels = (first, second) == ("a@", "c@")
        yield f"{{{first}&{second}}}", "{[a@]&[c@]}" if cancels else f"{left},{right}"


def _parted(head: str, last: str) -> list[tuple[str, str]]:
    """The forms that `[a@]` can give, each with its digits joined up again."""
    return [
        (f"{head}@{last}", head + last),
        (f"{head}@", f"{head}0"),
        (f"@{last}", last),
        ("@", "0"),
    ]


def _long_division() -> _Rules:
    """`{a_b}` gives `quotient,remainder`. Each digit counts how often b can be taken away."""
    yield from {
        "{a_b}": "{[a@]_b}",
        "{a@b_c}": "{{a_c}b|c}",
        "{a@_b}": "{{a_b}0|b}",
        "{@a_b}": "{0,a|b}",
        "{@_a}": "0,",
        "{a,b|c}": "{a0,b,[b-c]|c}",
        "{a,b,c|d}": "{[a+1],c,[c-d]|d}",
        "{a,b,Mc|d}": "a,[bZ]",
        # `K` divides by a power of ten.
        "{aKb}": "{aK[b@]}",
        "{Ka}": "0",
    }.items()
    for form, _ in _parted("b", "c"):
        yield f"{{aK{form}}}", "{[aL]Kb}" if form == "b@" else "a"


def _writing(base: int) -> _Rules:
    """`{a=b}` writes a to as many places as b has zeros; `E` leaves that to these rules."""
    for sign in _SIGNS:
        minus = sign and "-"
        yield f"{{{sign}a=E}}", f"{{{sign}[aZ]=}}"
        yield f"{{{sign}a=b}}", f"{{{sign}[aZ]=}}"
        yield f"{{{sign}a=}}", f"{minus}a"
        yield f"{{{sign}=}}", "0"
        yield f"{{{sign}aDb=E}}", f"{{{sign}[aZ]%b}}"
        yield f"{{{sign}aQb=E}}", f"{{{sign}aQb=100000}}"
        # One digit more than is wanted, which `?` rounds away.
        yield f"{{{sign}aDb=c}}", f"{{{sign}{{{{a*c}}0Kb}},?c}}"
        yield f"{{{sign}aQb=c}}", f"{{{sign}{{{{a*c}}0_b}}?c}}"
        yield f"{{{sign}a,b?c}}", f"{{{sign}a,?c}}"
        yield f"{{{sign}a,?b}}", f"{{{sign}[[[a+{base // 2}]L]Z]%b}}"
        yield f"{{{sign}%a}}", "0"
        yield f"{{{sign}a%b}}", f"{minus}{{[a@]%[b@]}}"
    # `%` drops the zeros after the last decimal place. `;` moves digits behind the point.
    for (digits, joined), (scale, _) in product(_parted("a", "b"), _parted("c", "d")):
        head, _, last = digits.partition("@")
        if scale != "c@" or digits == "@":
            yield f"{{{digits}%{scale}}}", joined
        else:
            yield f"{{{digits}%{scale}}}", f"{{{head};[c@]}}{last}" if last else "{[a@]%[c@]}"
    for scale, _ in _parted("c", "d"):
        yield f"{{a;{scale}}}", "{[a@];c}" if scale == "c@" else "a."
        yield f"{{;{scale}}}", "{;[c@]}0" if scale == "c@" else "0."
    for digits, _ in _parted("a", "b"):
        head, _, last = digits.partition("@")
        yield f"{{{digits};c}}", f"{{{head};[c@]}}{last or 0}"


def _comparing() -> _Rules:
    """By the sign of the difference. `S` keeps its numerator, in which zero has no digits."""
    for sign, kind in product(_SIGNS, _KINDS):
        yield f"{{{sign}a{kind and f'{kind}b'}S}}", f"{sign}[aZ]"
    for relation, holds in RELATION_TESTS.items():
        yield f"«a{relation}b»", f"{{{{{{a+{{-b}}}}S}}:{relation}}}"
        for difference, value in {"": 0, "M": 0, "a": 1, "Ma": -1}.items():
            yield f"{{{difference}:{relation}}}", "YES" if holds(value, 0) else "NO"


def _powers() -> _Rules:
    """`I` gives the whole number that the exponent is, which is then counted down."""
    for sign, kind in product(_SIGNS, _KINDS):
        yield f"{{{sign}a{kind and f'{kind}b'}I}}", sign + ("{{a_b}I}" if kind else "[aZ]")
    yield from {
        "«a^b»": "«a{{bI}J}»",
        "{a,I}": "[aZ]",
        "{a,bI}": "!F",
        "{J}": "^+0",
        "{MJ}": "^+0",
        "{aJ}": "^+a",
        "{MaJ}": "^-a",
        "«a^+b»": "«1,a{[b-1]^}»",
        "«a^-b»": "«1,{/a}{[b-1]^}»",
        "{a^}": "^a",
        "{Ma^}": "^",
        "«a,b^c»": "«{a*b},b{[c-1]^}»",
        "«a,b^»": "a",
    }.items()


def _cross_product() -> _Rules:
    yield "«(a,b,c)x(d,e,f)=g»", "(«b*f-c*e=g»,«c*d-a*f=g»,«a*e-b*d=g»)"
    yield "«a*b-c*d=e»", "{{{a*b}+{-{c*d}}}=e}"
