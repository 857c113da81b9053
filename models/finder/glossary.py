"""A team's own words for figures, as its corrections have shown them to be printed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from finreason.models.finder.features import Needs, needed_terms
from finreason.models.finder.shortlist import name_terms
from finreason.models.finder.terms import Terms
from finreason.models.finder.wanted import Wanted

_MOST_TRIED = 4


class GlossaryEntry(NamedTuple):
    said: Terms
    printed: Terms
    is_whole_name: bool  # otherwise it holds within any name

    def applied(self, wanted: Wanted, needs: Needs) -> Wanted | None:
        terms, size = needed_terms(name_terms(wanted), needs), len(self.said)
        if self.is_whole_name:
            start = 0 if sorted(terms) == sorted(self.said) else None
        else:
            start = next(
                (at for at in range(len(terms)) if terms[at : at + size] == self.said), None
            )
        if start is None:
            return None
        name = " ".join([*terms[:start], *self.printed, *terms[start + size :]])
        return replace(wanted, name=name, segment="")


def glossed(
    wanted: Wanted, entries: Sequence[GlossaryEntry], needs: Needs
) -> Iterator[tuple[GlossaryEntry, Wanted]]:
    """The name in other words. Whole names go first, then longer phrases, then plainer entries."""
    ordered = sorted(
        entries, key=lambda own: (own.is_whole_name, len(own.said), -len(own.printed))
    )[::-1]
    fitting = ((entry, own) for entry in ordered if (own := entry.applied(wanted, needs)))
    return islice(fitting, _MOST_TRIED)
