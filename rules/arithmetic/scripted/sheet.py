"""Where one problem is worked: it sends windows out, and keeps the trace.

Every step of the arithmetic is a generator that yields the windows it needs rewritten. That is
what lets the RefeedFormatter put the windows of many problems into one call of the network.
"""

from collections.abc import Generator, Mapping, Sequence
from typing import Literal, TypeAlias, TypeVar

from finreason.rules.arithmetic.scripted.verigate import RewriteError, Rule

Alignment = Literal["network", "formatter"]

Result = TypeVar("Result")
Work: TypeAlias = Generator[list[str], Mapping[str, str], Result]

MAX_TRACE_LINES = 20_000


class Sheet:
    def __init__(self, alignment: Alignment, trace: list[str] | None = None) -> None:
        self.alignment = alignment
        self._trace = trace
        self._lines = 0
        self._latest: tuple[Rule, Sequence[str], Sequence[str]] = (Rule.MAP, (), ())

    def ask(self, rule: Rule, pieces: Sequence[str]) -> Work[list[str]]:
        """Each piece as the network rewrites it under `rule`."""
        outputs: list[str] = []
        if pieces:
            windows = list(map(rule.__add__, pieces))
            accepted = yield windows
            try:
                outputs = list(map(accepted.__getitem__, windows))
            except KeyError as error:
                raise RewriteError(f"The network's rewrite of {error} is malformed.") from error
        self._latest = (rule, pieces, outputs)
        return outputs

    def ask_one(self, rule: Rule, piece: str) -> Work[str]:
        (output,) = yield from self.ask(rule, [piece])
        return output

    def rewrite_at(
        self, rule: Rule, cells: list[str], pieces: Mapping[int, str]
    ) -> Work[list[str]]:
        """`cells`, with the rewrite of each piece spliced in at that piece's position."""
        outputs = yield from self.ask(rule, list(pieces.values()))
        cells = cells.copy()
        for position, output in zip(pieces, outputs, strict=True):
            cells[position] = output
        self.show(cells)
        return cells

    def show(self, state: str | list[str]) -> None:
        """Trace the latest rewrites, if they changed anything, and the state that they led to."""
        if self._trace is None:
            return
        rule, pieces, outputs = self._latest
        rewrites = [
            f"{old} -> {new}" for old, new in zip(pieces, outputs, strict=True) if old != new
        ]
        if rewrites:
            shown = state if isinstance(state, str) else "|".join(state)
            self.note(rule.family, f"{shown:<18}  {', '.join(dict.fromkeys(rewrites))}")

    def note(self, label: str, text: str) -> None:
        if self._trace is None or self._lines > MAX_TRACE_LINES:
            return
        is_full = self._lines == MAX_TRACE_LINES
        self._lines += 1
        self._trace.append("(the trace stops here)" if is_full else f"{label:<9}{text}")
