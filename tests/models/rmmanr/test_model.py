"""Untrained networks: what must hold whatever the weights are."""

import math

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from torch.nn.functional import one_hot

from finreason.core.example import Question
from finreason.core.page import Page
from finreason.models.drafts import Argument, DraftStep, program_of
from finreason.models.profiles import TrainingOptions, resolve_recipe
from finreason.models.retriever.training import train_retriever
from finreason.models.rmmanr.inputs import NUMBER, InputBuilder
from finreason.models.rmmanr.objective import starting_writer
from finreason.models.rmmanr.parts import Selector
from finreason.models.rmmanr.search import Written, search
from finreason.models.rmmanr.symbols import FIRST_OPTION, FIXED_OPERANDS, to_draft
from finreason.models.rmmanr.writer import best_proposal
from finreason.rules.programs.language import (
    OPERATORS,
    TABLE_OPERATORS,
    program_text,
    referenced_step,
)
from finreason.rules.programs.solver import official_rows
from finreason.rules.questions.sample import sample_dataset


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
    (module,) = writer.network.decoders.values()
    beams = search(module, encoded, width=3)
    assert max(map(len, beams)) > 1
    for member, (source, beam) in enumerate(zip(inputs, beams, strict=True)):
        assert len({repr(written.symbols) for written in beam}) == len(beam)
        symbols = torch.tensor([written.symbols for written in beam])
        exactly = one_hot(symbols[..., 1:], FIRST_OPTION + encoded.option_kinds.shape[1]).bool()
        scores = module(encoded.of([member] * len(beam)), symbols, exactly)
        assert scores.tolist() == pytest.approx([own.log_probability for own in beam], abs=1e-3)
        assert scores.min() > -1000
        for program in (program_of(to_draft(written.symbols, source)) for written in beam):
            assert program
            assert "greater" not in [step.operator for step in program[:-1]]
            for index, (operator, left, right) in enumerate(program):
                assert (left in source.rows) == (operator in TABLE_OPERATORS)
                assert all((referenced_step(o) or 0) < index for o in (left, right) if o[0] == "#")


def test_a_beam_of_one_takes_the_likeliest_first_operator(untrained):
    writer, _, encoded = untrained(variant="manr")
    module = writer.network.decoders["multi_head"]
    likeliest = module.operator_probabilities(module.new_memory(encoded), 0).argmax(1).tolist()
    assert [only.symbols[0][0] for (only,) in search(module, encoded, width=1)] == likeliest


def test_programs_with_one_answer_pool_their_probabilities_and_a_broken_one_is_passed_over(
    untrained,
):
    def written(probability, *steps):
        symbols = [[OPERATORS.index(op), *map(FIXED_OPERANDS.index, both)] for op, *both in steps]
        return Written(symbols, math.log(probability))

    beam = [
        written(0.4, ("subtract", "const_1", "const_1"), ("divide", "const_1", "#0")),
        written(0.25, ("add", "const_1", "const_2")),
        written(0.2, ("add", "const_2", "const_2")),
        written(0.1, ("multiply", "const_2", "const_2")),
    ]
    best = best_proposal(beam, untrained()[1][0])
    assert program_text(program_of(best.draft)) == "add(const_2, const_2)"
    assert best.belief == pytest.approx(0.3)


def test_a_memory_cell_is_masked_until_its_step_is_done(untrained):
    writer, inputs, encoded = untrained()
    one, cell = Argument("const_1"), Argument("#0")
    early, late = DraftStep("add", cell, one), DraftStep("add", one, one)
    (too_early, in_time), *_ = writer.judge(inputs[:1], encoded, [[(early, late), (late, early)]])
    assert too_early < -1000
    assert in_time > -100


@pytest.mark.parametrize("threshold", [1, 2])
def test_the_selector_keeps_short_recall_programs(threshold):
    kept = map(Selector(threshold).keeps_recall, [1, 2, 3])
    assert list(kept) == [True, threshold == 2, False]


def test_rmmanr_routes_each_question_through_the_selector(untrained):
    routes = set()
    for seed in range(8):
        writer, inputs, encoded = untrained(seed, additions=False)
        recall, multi_head = (
            [to_draft(own.symbols, source) for (own,), source in zip(beams, inputs, strict=True)]
            for beams in (search(module, encoded, 1) for module in writer.network.decoders.values())
        )
        for index, chosen in enumerate(writer.decode(inputs, encoded)):
            is_short = len(recall[index]) == 1
            assert chosen.draft == (recall if is_short else multi_head)[index]
            routes.add(is_short)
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


def word_piece_tokenizer(texts):
    tokenizer = Tokenizer(models.WordPiece())
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(
        vocab_size=200, special_tokens=["[CLS]", "[SEP]", "[UNK]"], show_progress=False
    )
    tokenizer.train_from_iterator([*(text.lower() for text in texts), " # a"], trainer)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    return tokenizer


@pytest.mark.parametrize("additions", [False, True])
@pytest.mark.parametrize("trained_on", [byte_pair_tokenizer, word_piece_tokenizer])
def test_numbers_are_aligned_with_their_tokens(retrieval, trained_on, additions):
    tokenizer = trained_on(f.text for own in retrieval[1] for f in own.reading.facts)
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
