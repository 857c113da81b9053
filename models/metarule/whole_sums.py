"""The control that is taught whole sums, with the usual aids that make them learnable.

Both operands are padded to one length and the sum is written backwards, so that each digit
depends only on what is already there: `078+263` becomes `1430`.
"""

from collections.abc import Sequence
from random import Random

from torch import Tensor

from finreason.models.metarule.config import MetaRuleRecipe
from finreason.models.metarule.transformer import ByteTransformer, encode
from finreason.rules.arithmetic.problems import WHOLE_SUM_SETS, generate_cases

_DEV_SIZE = 1000


def answer_whole_sums(network: ByteTransformer, problems: Sequence[str]) -> list[str]:
    prompts = [_prompt(problem) for problem in problems]
    outputs = network.complete(prompts, max_bytes=max(map(len, prompts)))
    return [output[::-1] for output in outputs]


class WholeSumCourse:
    """Fresh sums at every step, each made from its index, and none from a test set."""

    def __init__(self, recipe: MetaRuleRecipe, seed: int) -> None:
        self._recipe, self._seed = recipe, seed
        self._excluded = {_prompt(case.problem) for case in generate_cases(0, WHOLE_SUM_SETS)}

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
        digits = random.randint(1, self._recipe.whole_sum_digits)
        while True:
            left, right = random.randrange(10**digits), random.randrange(10**digits)
            prompt = f"{left:0{digits}}+{right:0{digits}}"
            if prompt not in self._excluded:
                return prompt, f"{left + right:0{digits + 1}}"[::-1]


def _prompt(problem: str) -> str:
    operands = problem.split("+")
    return "+".join(operand.zfill(max(map(len, operands))) for operand in operands)
