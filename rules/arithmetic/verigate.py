"""The VeriGate: what a reply must look like, and how long rewriting may go on.

It checks form, never truth. A wrong digit passes it; only the certificate rules that out.
"""

from finreason.core.errors import FinreasonError

RULE_SET = 2
"""Raised whenever a window is added or changed, because that voids every certificate."""

NAMES = "abcdefgh"
REFUSAL = "!"
MAX_REWRITES = 5_000_000


class RewriteError(FinreasonError):
    """The network's rewrites were malformed or did not end. A certified network never does this."""


class EndlessRewriteError(RewriteError):
    def __init__(self, budget: int) -> None:
        super().__init__(f"The network's rewrites did not end in {budget:,} rounds.")
        self.budget = budget


class RefusalError(FinreasonError):
    """The network's reply says that the problem has no answer. The text is its code for why."""


def check_reply(window: str, reply: str) -> None:
    """A reply is printable, and uses no name that its window lacks."""
    if not reply.isprintable() or any(name in reply and name not in window for name in NAMES):
        raise RewriteError(f"The network's rewrite of {window} is malformed: {reply!r}.")
    if reply.startswith(REFUSAL):
        raise RefusalError(reply.removeprefix(REFUSAL))


def unmatched(bracket: str) -> RewriteError:
    return RewriteError(f"The network's rewrites are malformed: {bracket} has no partner.")


def budget_for(state: str) -> int:
    """Far more rounds than sound rules need, and few enough that a loop is soon noticed."""
    return min(MAX_REWRITES, 5_000 + 100 * len(state) ** 2)
