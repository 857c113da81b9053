"""Untrained networks: what must hold whatever the weights are."""

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from finreason.core.example import Question
from finreason.core.page import Page
from finreason.models.drafts import Argument, DraftStep, program_of
from finreason.models.profiles import TrainingOptions, resolve_recipe
from finreason.models.retriever.model import train_retriever
from finreason.models.rmmanr.course import starting_writer
from finreason.models.rmmanr.inputs import NUMBER, InputBuilder
from finreason.models.rmmanr.parts import Selector
from finreason.rules.programs.language import TABLE_OPERATORS, referenced_step
from finreason.rules.programs.solver import official_rows
from finreason.rules.questions import sample_dataset


@pytest.fixture(scope="module")
def dataset():
    return sample_dataset(0, {"train": 30, "dev": 1, "test": 1})


@pytest.fixture(scope="module")
def retrieval(dataset):
    return train_retriever(dataset.splits["train"], recipe().retriever)


def recipe(**options):
    return resolve_recipe(TrainingOptions(profile="smoke", **options))


def rows_of(evidence):
    return official_rows(evidence.reading.question.page.table)


@pytest.fixture
def untrained(dataset, retrieval):
    """Gives a writer, the inputs of one batch, and their encoding."""

    def build(seed=0, **options):
        writer = starting_writer(recipe(**options).rmmanr, dataset, seed, None)
        writer.network.eval().requires_grad_(False)
        inputs = [writer.inputs.build(evidence, rows_of(evidence)) for evidence in retrieval[1]]
        ((members, encoded),) = writer.encode(inputs)
        return writer, [inputs[member] for member in members], encoded

    return build


@pytest.mark.parametrize(
    ("options", "recalls", "heads"),
    [
        ({"variant": "baseline"}, [], 0),
        ({"variant": "rmnr", "recall": "operands"}, ["operands"], 0),
        ({"variant": "manr", "heads": 2}, None, 2),
        ({"variant": "rmmanr", "additions": False}, ["operators", "operands"], 4),
    ],
)
def test_each_variant_has_its_own_parts(untrained, options, recalls, heads):
    modules = dict(untrained(**options)[0].network.decoders.items())
    assert (list(modules["recall"].recall) if "recall" in modules else None) == recalls
    multi_head = modules.get("multi_head")
    assert (len(multi_head.reasoning["operands"].attention.a) if multi_head else 0) == heads


@pytest.mark.parametrize("seed", range(6))
def test_every_program_is_well_formed_and_scores_as_it_was_written(untrained, seed):
    writer, inputs, encoded = untrained(seed, variant=["rmnr", "manr"][seed % 2])
    proposals = writer.decode(inputs, encoded)
    judged = writer.judge(inputs, encoded, [[proposal.draft] for proposal in proposals])
    for source, proposal, (score,) in zip(inputs, proposals, judged, strict=True):
        program = program_of(proposal.draft)
        assert program
        assert "greater" not in [step.operator for step in program[:-1]]
        for index, (operator, left, right) in enumerate(program):
            assert (left in rows_of(source.evidence)) == (operator in TABLE_OPERATORS)
            assert all((referenced_step(o) or 0) < index for o in (left, right) if o[0] == "#")
        # Judging also credits other mentions of the same value.
        assert torch.tensor(score).exp() >= proposal.belief * 0.999


def test_a_memory_cell_is_masked_until_its_step_is_done(untrained):
    writer, inputs, encoded = untrained()
    one, cell = Argument("const_1"), Argument("#0")
    early, late = DraftStep("add", cell, one), DraftStep("add", one, one)
    (too_early, in_time), *_ = writer.judge(inputs[:1], encoded, [[(early, late), (late, early)]])
    assert too_early < -1000
    assert in_time > -100


@pytest.mark.parametrize("threshold", [1, 2])
def test_the_selector_keeps_short_recall_programs(threshold):
    kept = Selector(threshold).keeps_recall(torch.tensor([1, 2, 3]))
    assert kept.tolist() == [True, threshold == 2, False]


def test_rmmanr_routes_each_question_through_the_selector(untrained):
    routes = set()
    for seed in range(8):
        writer, _, encoded = untrained(seed)
        recall, multi_head = (module(encoded) for module in writer.network.decoders.values())
        chosen = writer.network.write(encoded)
        for index, steps in enumerate(recall.steps.tolist()):
            source = recall if steps == 1 else multi_head
            length = source.steps[index]
            assert chosen.steps[index] == length
            assert chosen.symbols[index, :length].equal(source.symbols[index, :length])
            routes.add(steps == 1)
    assert routes == {True, False}


def byte_pair_tokenizer(texts):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=200, special_tokens=["<s>", "</s>"], show_progress=False
    )
    tokenizer.train_from_iterator([*texts, " # a"], trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    return tokenizer


@pytest.mark.parametrize("additions", [False, True])
def test_numbers_are_aligned_with_byte_pair_tokens(retrieval, additions):
    tokenizer = byte_pair_tokenizer(f.text for own in retrieval[1] for f in own.reading.facts)
    builder = InputBuilder(tokenizer, recipe(additions=additions).rmmanr, 500)
    for evidence in retrieval[1]:
        source = builder.build(evidence, {})
        for option in source.options:
            token = tokenizer.id_to_token(source.token_ids[source.number_tokens[option.number]])
            start = "#" if additions else option.argument.text.removeprefix("const_")[0]
            assert option.kind != NUMBER or start in token or "(" in token


def test_truncation_is_reported(untrained, retrieval):
    writer = untrained()[0]
    page = Page(("sales were " + "very " * 200 + "good at 5 .",), (), ())
    (evidence,) = retrieval[0].retrieve([Question("what were sales?", page)])
    source = writer.inputs.build(evidence, {})
    assert len(source.token_ids) == recipe().rmmanr.max_tokens
    assert (source.facts_cut, source.options) == (("text_0",), [])
    (evidence,) = retrieval[0].retrieve([Question("very " * 200, Page((), (), ()))])
    assert writer.inputs.build(evidence, {}).facts_cut == ("question",)
