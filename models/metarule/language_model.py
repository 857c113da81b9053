"""The control that puts the same problems to a Hugging Face language model."""

from collections.abc import Sequence

from finreason.core.context import show_progress
from finreason.models.prompted.arithmetic import find_answer, question
from finreason.models.prompted.chat import Conversation, Message
from finreason.models.prompted.local import LocalModel

_BATCH = 16
_SPARE_TOKENS = 24  # beyond restating the problem and writing an answer as long again


class LanguageModel:
    """Asked with no examples, and decoded greedily."""

    def __init__(self, name: str) -> None:
        self._model = LocalModel(name, may_halve=False)
        self.parameters = self._model.parameters

    def answer(self, problems: Sequence[str]) -> list[str]:
        answers: dict[str, str] = {}
        by_length = sorted(set(problems), key=lambda problem: (len(problem), problem))
        for start in range(0, len(by_length), _BATCH):
            batch = by_length[start : start + _BATCH]
            max_tokens = 2 * max(map(len, batch)) + _SPARE_TOKENS
            replies = self._model.greedy_replies(list(map(prompt, batch)), max_tokens)
            for problem, reply in zip(batch, replies, strict=True):
                answers[problem] = find_answer(problem, reply.text)
            show_progress("Asking the language model", len(answers), len(by_length))
        return [answers[problem] for problem in problems]


def prompt(problem: str) -> Conversation:
    asked, form = question(problem)
    return (Message("user", f"{asked} Reply with only {form}."),)
