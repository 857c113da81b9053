import pytest

from finreason.rules.programs.grounding import read_operands
from finreason.rules.programs.language import OPERATORS
from finreason.rules.programs.scorer import gold_program, label_fault
from finreason.rules.questions.sample import sample_dataset

FEW = {"train": 9, "dev": 4, "test": 4}


@pytest.fixture(scope="module")
def dataset():
    return sample_dataset()


def test_it_is_named_as_synthetic_and_its_splits_share_nothing(dataset):
    assert (dataset.name, dataset.is_official) == ("sample", False)
    assert [len(examples) for examples in dataset.splits.values()] == [2000, 300, 300]
    pages = [{e.question.page for e in examples} for examples in dataset.splits.values()]
    assert len(set().union(*pages)) == sum(map(len, pages))
    assert len({e.id for examples in dataset.splits.values() for e in examples}) == 2600


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_each_split_has_every_operator_and_one_to_five_steps(dataset, split):
    programs = [gold_program(example) for example in dataset.splits[split]]
    assert {step.operator for program in programs for step in program} == set(OPERATORS)
    assert {len(program) for program in programs} == {1, 2, 3, 4, 5}


def test_every_operand_stands_in_a_gold_fact_among_distracting_numbers(dataset):
    for example in dataset.splits["train"]:
        page, operands = example.question.page, read_operands(gold_program(example))
        gold = [fact for fact in page.facts if fact.key in example.gold.fact_keys]
        offered = {quantity.number.literal for fact in gold for quantity in fact.quantities}
        offered |= {page.table[fact.row][0] for fact in gold if fact.row is not None}
        assert operands <= offered, example
        assert sum(len(fact.quantities) for fact in page.facts) > len(operands) + 5
        assert label_fault(example) is None


def test_the_seed_decides_everything(dataset):
    assert sample_dataset(0, FEW) == sample_dataset(0, FEW)
    assert sample_dataset(0, FEW).splits["dev"] == dataset.splits["dev"][:4]
    assert sample_dataset(1, FEW).content_hash != sample_dataset(0, FEW).content_hash
