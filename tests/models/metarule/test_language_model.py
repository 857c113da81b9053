import pytest

from finreason.core.errors import InputError
from finreason.models.metarule.language_model import LanguageModel, prompt
from finreason.models.prompted.arithmetic import find_answer


@pytest.mark.parametrize(
    ("problem", "reply", "answer"),
    [
        ("12-30", "12 - 30 = -18.", "-18"),
        ("999+235", "The sum is 1,234", "1234"),
        ("1<2", "Yes, there is no doubt.", "yes"),
        ("(1,2,3)x(4,5,6)", "(1,2,3)x(4,5,6) = [-3, 6, -3]", "[-3, 6, -3]"),
        ("1+1", " I cannot say. ", "I cannot say."),
    ],
)
def test_the_answer_is_found_in_a_reply(problem, reply, answer):
    assert find_answer(problem, reply) == answer


def test_a_question_says_what_form_the_answer_takes():
    assert "5 decimal places" in prompt("1/3")[0].content
    assert "yes or no" in prompt("1<2")[0].content
    assert "cross product" in prompt("(1,2,3)x(4,5,6)")[0].content


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a usable language model"):
        LanguageModel(str(tmp_path))
