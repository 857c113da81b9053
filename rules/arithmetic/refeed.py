"""The RefeedFormatter: feeds the network's replies back to it until no bracket is left.

Each round takes the first innermost bracket, names its digits, asks the network to rewrite that
window, and splices the reply in with the names turned back into digits. The reply holds the next
brackets, so the network decides every next step, and when to stop. The kind of bracket says only
how much is named:

    [78 263]   is asked as  [a8 b3]    a run of digits keeps its last in view
    {78 M263}  is asked as  {a Mb}     a run of digits is named whole
    «78 M263»  is asked as  «a b»      a word of digits and capitals is named whole
"""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from finreason.rules.arithmetic.verigate import (
    NAMES,
    EndlessRewriteError,
    RefusalError,
    RewriteError,
    budget_for,
    check_reply,
    unmatched,
)

Rewriter = Callable[[list[str]], Sequence[str]]
"""The network: given distinct windows, it returns the rewrite of each."""

Outcome = str | RewriteError | RefusalError
_Tokens = Sequence[str]  # each is a run of digits or one other character

MAX_TRACE_LINES = 20_000

_TOKEN = re.compile(r"\d+|.", re.ASCII | re.DOTALL)
_OPENER_OF = {"]": "[", "}": "{", "»": "«"}
_OPENERS = frozenset(_OPENER_OF.values())
_DIGITS = frozenset(filter(str.isdecimal, map(chr, range(128))))
_STATES_AT_ONCE = 400
_TRACED_WIDTH = 200


class _Reply(NamedTuple):
    text: str
    backwards: list[str | int]  # its tokens from last to first, with a name as its number


class RefeedFormatter:
    """With `cache`, it remembers what the network has said, and nothing else."""

    def __init__(self, rewrite: Rewriter, *, cache: bool = True) -> None:
        self._rewrite, self._cache = rewrite, cache
        self._replies: dict[str, _Reply] = {}

    def run(self, state: str, trace: list[str] | None = None, budget: int | None = None) -> str:
        (outcome,) = self._together([self._rounds(state, trace, budget or budget_for(state))])
        if not isinstance(outcome, str):
            raise outcome
        return outcome

    def run_all(self, states: Iterable[str]) -> Iterator[Outcome]:
        """Each state's last form, or why it has none. They share the calls of the network."""
        works = (self._rounds(state, None, budget_for(state)) for state in states)
        while batch := list(islice(works, _STATES_AT_ONCE)):
            yield from self._together(batch)

    def _together(self, works: Sequence[Generator[str, str, str]]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        asking = dict.fromkeys(range(len(works)), "")
        while asking:
            windows = sorted(set(filter(None, asking.values())))
            replies = dict(zip(windows, self._rewrite(windows), strict=True)) if windows else {}
            for index, window in list(asking.items()):
                work = works[index]
                try:
                    asking[index] = work.send(replies[window]) if window else next(work)
                    continue
                except StopIteration as finished:
                    outcomes[index] = finished.value
                except (RewriteError, RefusalError) as failure:
                    outcomes[index] = failure
                del asking[index]
        return [outcomes[index] for index in range(len(works))]

    def _rounds(self, state: str, trace: list[str] | None, budget: int) -> Generator[str, str, str]:
        """Yields each window that the network must be asked, and is sent its reply."""
        unread: list[str] = _TOKEN.findall(state)[::-1]
        read: list[str] = []
        opened: list[int] = []
        for round_number in range(budget):
            bracket = _next_bracket(unread, read, opened)
            if not bracket:
                return "".join(read)
            window, named = _name_digits(bracket)
            if not (reply := self._replies.get(window)):
                reply = _parsed(window, (yield window))
                if self._cache:
                    self._replies[window] = reply
            for part in reply.backwards:
                if isinstance(part, int):
                    unread += named[part]
                else:
                    unread.append(part)
            if trace is not None and round_number <= MAX_TRACE_LINES:
                trace.append(_traced(round_number, window, reply, [*read, *reversed(unread)]))
        raise EndlessRewriteError(budget)


def _next_bracket(unread: list[str], read: list[str], opened: list[int]) -> _Tokens:
    """Read on until a bracket closes, and cut it out. Empty when all has been read."""
    while unread:
        token = unread.pop()
        if token in _OPENER_OF:
            if not opened or read[opened[-1]] != _OPENER_OF[token]:
                raise unmatched(token)
            start = opened.pop()
            bracket = [*read[start:], token]
            del read[start:]
            return bracket
        if token in _OPENERS:
            opened.append(len(read))
        elif token[0] in _DIGITS and read and read[-1][0] in _DIGITS:
            read[-1] += token
            continue
        read.append(token)
    if opened:
        raise unmatched(read[opened[-1]])
    return ()


def _name_digits(bracket: _Tokens) -> tuple[str, list[_Tokens]]:
    """The window, and the tokens that each name stands for, from last to first."""
    window, opener = "", bracket[0]
    named: list[_Tokens] = []
    try:
        if opener == "«":
            for is_word, tokens in groupby(bracket, _is_in_word):
                group = list(tokens)
                window += NAMES[len(named)] if is_word else "".join(group)
                if is_word:
                    named.append(group[::-1])
            return window, named
        for token in bracket:
            if token[0] not in _DIGITS:
                window += token
                continue
            hidden, shown = (token[:-1], token[-1]) if opener == "[" else (token, "")
            window += NAMES[len(named)] + shown
            named.append((hidden,) if hidden else ())
    except IndexError:
        raise RewriteError("The network's rewrites are malformed: a window is too long.") from None
    return window, named


def _is_in_word(token: str) -> bool:
    return token[0] in _DIGITS or token.isupper()


def _parsed(window: str, reply: str) -> _Reply:
    check_reply(window, reply)
    tokens: list[str] = _TOKEN.findall(reply)[::-1]
    return _Reply(reply, [NAMES.index(token) if token in NAMES else token for token in tokens])


def _traced(round_number: int, window: str, reply: _Reply, tokens: _Tokens) -> str:
    if round_number == MAX_TRACE_LINES:
        return "(the trace stops here)"
    state = "".join(tokens)
    if len(state) > _TRACED_WIDTH:
        state = f"{state[: _TRACED_WIDTH // 2]} … {state[-_TRACED_WIDTH // 2 :]}"
    return f"{window + ' → ' + reply.text:<34}  {state}"
