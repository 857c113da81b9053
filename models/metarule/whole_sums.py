"""The control that is taught whole sums, with the usual aids that make them learnable.

Operands are padded to the longest trained length, so that each column has a fixed place, and the
sum is written backwards, in the order that carries run: `00078+00263` becomes `143000`.
"""

from collections.abc import Sequence
from random import Random

from torch import Tensor

from finreason.models.metarule.config import MetaRuleRecipe
from finreason.models.metarule.transformer import ByteTransformer, encode
from finreason.rules.arithmetic.problems import WHOLE_SUM_SETS, generate_cases

_DEV_SIZE = 1000


def answer_whole_sums(network: ByteTransformer, problems: Sequence[str], width: int) -> list[str]:
    prompts = [_prompt(problem, width) for problem in problems]
    outputs = network.complete(prompts, max_bytes=max(map(len, prompts)))
    return [output[::-1] for output in outputs]


class WholeSumObjective:
    """Fresh sums at every step, each made from its index, and none from a test set."""

    def __init__(self, recipe: MetaRuleRecipe, seed: int) -> None:
        self._recipe, self._seed = recipe, seed
        self._excluded = {case.problem for case in generate_cases(0, WHOLE_SUM_SETS)}

    def plan_epoch(self, model: ByteTransformer, epoch: int) -> list[list[int]]:
        size, steps = self._recipe.training.batch_size, self._recipe.epoch_steps
        starts = range(epoch * steps * size, (epoch + 1) * steps * size, size)
        return [list(range(start, start + size)) for start in starts]

    def collate(self, indices: list[int]) -> dict[str, Tensor]:
        return encode(map(self.example, indices))

    def evaluate(self, model: ByteTransformer) -> float:
        margins = model.margins(**self.collate(list(range(-_DEV_SIZE, 0))))
        return (margins > 0).sum().item() / _DEV_SIZE

    def example(self, index: int) -> tuple[str, str]:
        random = Random(f"{self._seed} {index}")
        width = self._recipe.whole_sum_digits
        digits = random.randint(1, width)
        while True:
            left, right = random.randrange(10**digits), random.randrange(10**digits)
            if (problem := f"{left}+{right}") not in self._excluded:
                return _prompt(problem, width), f"{left + right:0{width + 1}}"[::-1]


def _prompt(problem: str, width: int) -> str:
    operands = problem.split("+")
    return "+".join(operand.zfill(max(width, *map(len, operands))) for operand in operands)
