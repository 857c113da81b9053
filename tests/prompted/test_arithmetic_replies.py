import pytest

from finreason.core.errors import InputError
from finreason.models.prompted.arithmetic import find_answer, question
from finreason.models.prompted.local import LocalModel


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
    assert "5 decimal places" in question("1/3")
    assert question("1<2") == "Is 1<2 true?"
    assert "cross product" in question("(1,2,3)x(4,5,6)")


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a usable language model"):
        LocalModel(str(tmp_path))
