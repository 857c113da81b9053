import pytest
from coolname import generate_slug

from finreason.tasks.form_words import in_form_words, is_random_name


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Set --start-from to a model.", 'Set "start_from" to a model.'),
        ("Use --device cpu or auto.", 'Use "device: cpu" or auto.'),
        ("Give `--source FOLDER`.", 'Give "source".'),
        ("Lower --batch-size.", 'Lower "Batch Size".'),  # one of the training options
        ("Run `finreason doctor --device cpu`.", None),
        ("Give --out, which no form has.", None),
        ("Cannot read /data/--source/q3--device.csv.", None),
    ],
)
def test_a_flag_becomes_the_label_of_its_field(message, reworded):
    assert in_form_words(message, ["start_from", "device", "source"]) == (reworded or message)


def test_only_a_name_that_prefect_made_up_may_be_replaced():
    made_up = ["Fantastic-Shrew", "Sleek-Dik-Dik", *(generate_slug(2) for _ in range(300))]
    typed = ["Q3 refresh", "q3-refresh", "first-try", "big-model", "Ann-Baseline", "run"]
    assert [name for name in made_up + typed if not is_random_name(name)] == typed
