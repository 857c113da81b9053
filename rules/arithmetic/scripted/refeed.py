"""The RefeedFormatter: feeds the network's rewrites back to it until each problem is solved."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from finreason.rules.arithmetic.scripted import expressions
from finreason.rules.arithmetic.scripted.sheet import Alignment, Result, Sheet, Work
from finreason.rules.arithmetic.scripted.verigate import RewriteError, VeriGate
from finreason.rules.arithmetic.syntax import ProblemError, check_places, parse_problem

Rewriter = Callable[[list[str]], Sequence[str]]
"""The network: given distinct windows, it returns the rewrite of each."""

Failure = ProblemError | RewriteError

_PROBLEMS_AT_ONCE = 400


class RefeedFormatter:
    """With `cache`, it remembers what the network has said, and nothing else."""

    def __init__(
        self, rewrite: Rewriter, alignment: Alignment = "network", *, cache: bool = True
    ) -> None:
        self.alignment = alignment
        self._rewrite = rewrite
        self._cache = cache
        self._accepted: dict[str, str] = {}

    def solve(self, text: str, places: int | None = None, trace: list[str] | None = None) -> str:
        return self.finish(self._work(text, places, trace))

    def solve_all(self, texts: Iterable[str], places: int | None = None) -> Iterator[str | Failure]:
        """Each problem's answer, or why it has none. They share the calls of the network."""
        works = (self._work(text, places, None) for text in texts)
        while batch := list(islice(works, _PROBLEMS_AT_ONCE)):
            yield from self._run(batch)

    def finish(self, work: Work[Result]) -> Result:
        (result,) = self._run([work])
        if isinstance(result, ProblemError | RewriteError):
            raise result
        return result

    def _work(self, text: str, places: int | None, trace: list[str] | None) -> Work[str]:
        check_places(places)
        sheet = Sheet(self.alignment, trace)
        return (yield from expressions.solve(sheet, parse_problem(text), places))

    def _run(self, works: Sequence[Work[Result]]) -> list[Result | Failure]:
        results: dict[int, Result | Failure] = {}
        waiting: dict[int, list[str]] = {index: [] for index in range(len(works))}
        while waiting:
            accepted = self._ask(chain.from_iterable(waiting.values()))
            for index, windows in list(waiting.items()):
                try:
                    waiting[index] = works[index].send(accepted) if windows else next(works[index])
                    continue
                except StopIteration as finished:
                    results[index] = finished.value
                except (ProblemError, RewriteError) as failure:
                    results[index] = failure
                del waiting[index]
        return [results[index] for index in range(len(works))]

    def _ask(self, windows: Iterable[str]) -> Mapping[str, str]:
        """The rewrites that pass the VeriGate."""
        if not self._cache:
            self._accepted = {}
        if unknown := sorted(set(windows).difference(self._accepted)):
            rewrites = zip(unknown, self._rewrite(unknown), strict=True)
            self._accepted.update(pair for pair in rewrites if VeriGate.accepts(*pair))
        return self._accepted
