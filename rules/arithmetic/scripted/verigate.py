"""The VeriGate: what each rule's output must look like, and how long a loop may run.

It checks form, never truth. A wrong digit passes it; only the certificate rules that out.
"""

import re
from collections.abc import Iterator
from enum import StrEnum

from finreason.rules.arithmetic.verigate import RewriteError


class Rule(StrEnum):
    """A family of rules, by the letter that opens its windows."""

    MAP = "M"
    SHIFT = "S"
    PAIR = "A"
    COMPUTE = "E"
    CARRY = "C"
    BORROW = "B"
    COMPARE = "K"
    FLIP = "N"
    SIGN = "G"
    SUM = "H"
    ZERO = "Z"
    COUNT = "U"
    ROUND = "R"
    ORDER = "O"
    VERDICT = "Y"
    FRACTION = "F"
    CROSS = "V"

    @property
    def family(self) -> str:
        return self.name.lower()


_COLUMN = r"\d|\(\d[-+]\d\)"
_SHAPES = {
    Rule.MAP: r"[a-j]",
    Rule.SHIFT: r"[a-j]{1,2}\d[a-j]",
    Rule.PAIR: _COLUMN,
    Rule.COMPUTE: r"-\d|\d\d?",
    Rule.CARRY: _COLUMN,
    Rule.BORROW: _COLUMN,
    Rule.COMPARE: r"-?\d",
    Rule.FLIP: r"-?\d",
    Rule.SIGN: r"[-+_]",
    Rule.SUM: r"[-+]\(x[-+]y\)",
    Rule.ZERO: r"[\d_]",
    Rule.COUNT: r"\d",
    Rule.ROUND: r"\d",
    Rule.ORDER: r"[<=>]",
    Rule.VERDICT: r"yes|no",
    Rule.FRACTION: r"[pquv](?:[-+*][pquv])*",
    Rule.CROSS: r"[pqruvw](?:[-+*][pqruvw])*",
}


class VeriGate:
    @staticmethod
    def accepts(window: str, output: str) -> bool:
        return re.fullmatch(_SHAPES[Rule(window[0])], output, re.ASCII) is not None

    @staticmethod
    def require(is_well_formed: bool, rule: Rule) -> None:
        if not is_well_formed:
            raise RewriteError(f"The network's {rule.family} rule gave a malformed result.")

    @staticmethod
    def turns(budget: int, rule: Rule) -> Iterator[int]:
        """The turns that a loop may take. One that asks for more has gone wrong."""
        yield from range(budget)
        raise RewriteError(f"The network's {rule.family} rule did not end in {budget} turns.")
