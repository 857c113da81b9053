"""Trains the tagger and the grammar on the marked questions in questions/."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

from finreason.ask.reading.composing import drafts_of
from finreason.ask.reading.drafts import Draft, Weights
from finreason.ask.reading.intent import OPERATIONS, cues_for, operations_of
from finreason.ask.reading.layout import FUNCTION_WORDS, NAME, Layout
from finreason.ask.reading.marked import MARK, MarkedQuestion
from finreason.ask.reading.parsing import GRAMMAR
from finreason.ask.reading.proposing import Reader, Setting
from finreason.ask.reading.tagging import tagger_input
from finreason.ask.reading.terms import Terms
from finreason.ask.reading.words import PLAIN, plain_text, read_words
from finreason.core.context import show_progress
from finreason.core.report_facts import Filing
from finreason.models.families import SHIPPED
from finreason.models.judge.preferences import fit_weights
from finreason.models.tagger.tagger import NETWORK, TOKENIZER
from finreason.rules.queries.measures import standard_measures

QUESTIONS = Path(__file__).with_name("questions")
TRAINED_ON = (
    "general.txt",
    "comparisons.txt",
    "analysts.txt",
    "requests.txt",
    "formulas.txt",
    "tables.txt",
    "idioms.txt",
    "voices.txt",
    "filings.txt",
)

_SHORT, _SWAPPED, _PADDED = 160, 0.3, 0.1  # characters, and shares of such questions
_ROUNDS = 2
_PULL = 0.35
_KEPT = 20  # wrong queries, of a search
_WIDER, _FEW = 6, 4  # times, for a second search among so few operands
# Enough for the first round's search to keep the right query among the few that it tries.
_PRIOR = {
    **{
        "a reading": 3.0,
        "that of": 2.0,
        "breaks brackets": -4.0,
        "done twice": -2.0,
        "cue far away": -1.0,
    },
    **{"cue elsewhere": -1.0, "left looser": -2.0, "right looser": -2.0, "right alike": -1.0},
}
# A long request's sentences hold nouns that would narrow a short question, so they count for less.
_IN_A_QUESTION, _IN_A_REQUEST, _DOUBT = 5, 2, 5
_A_NOUN_FOLLOWS = re.compile(r"(?:^|\b(?:the|of|in|is|was|were|and|by|to|over)|'s?|[\]/+-]) ?$")


def marked_questions(*files: str | Path) -> list[MarkedQuestion]:
    lines = (line for own in files for line in (QUESTIONS / own).read_text("utf-8").splitlines())
    return [MarkedQuestion.of(line) for line in lines if line and not line.startswith("#")]


def train_reader(folder: Path, encoder: str, epochs: int, seed: int) -> None:
    """Writes its files into the folder. With no epochs, they are the shipped reader's."""
    if not epochs:
        for name in (NETWORK, TOKENIZER, GRAMMAR):
            shutil.copyfile(SHIPPED["filings"] / name, folder / name)
        return
    questions, terms = marked_questions(*TRAINED_ON), Terms(standard_measures())
    train_tagger(questions, terms, folder, encoder, epochs, seed)
    train_grammar(questions, terms, folder)


def names_in(folder: Path, question: str, filing: Filing) -> list[str]:
    """What the likeliest reading of a question would ask the finder for."""
    return Reader.load(folder, standard_measures()).names(question, Setting.of([("", filing)]))


def train_tagger(
    questions: Sequence[MarkedQuestion],
    terms: Terms,
    folder: Path,
    encoder: str,
    epochs: int,
    seed: int,
) -> None:
    from finreason.models.tagger.training import TaggedQuestion, fit_tagger

    random = Random(seed)

    def tagged(question: MarkedQuestion) -> TaggedQuestion:
        words, tags = question.tagged(knows_company=random.random() < 0.85)
        asked = operations_of(question.query)
        return TaggedQuestion(
            tagger_input(question.text, words, terms), tags, [own in asked for own in OPERATIONS]
        )

    fit_tagger(
        [[*map(tagged, _varied(questions, random))] for _ in range(epochs)], encoder, folder, seed
    )


def _varied(questions: Sequence[MarkedQuestion], random: Random) -> Iterator[MarkedQuestion]:
    """Some short questions get other names in them, and some get padding around them."""
    padding = (QUESTIONS / "padding.txt").read_text("utf-8").splitlines()

    def is_noun(match: re.Match[str]) -> bool:
        is_led = _A_NOUN_FOLLOWS.search(match.string, 0, match.start())
        return match[1][0] == "m" and bool(is_led) and " did " not in match.string[: match.start()]

    nouns = [own[2] for each in questions for own in MARK.finditer(each.marked) if is_noun(own)]

    def swapped(match: re.Match[str]) -> str:
        return f"[{match[1]} {random.choice(nouns)}]" if is_noun(match) else match[0]

    for question in questions:
        marked, is_short = question.marked, len(question.marked) < _SHORT
        if is_short and random.random() < _SWAPPED:
            marked = MARK.sub(swapped, marked)
        if is_short and random.random() < _PADDED:
            marked += "" if marked[-1] in ".?" else "?"
            around = [marked, *random.sample(padding, random.choice((1, 1, 2)))]
            marked = " ".join(random.sample(around, len(around)))
        yield question._replace(marked=marked)


def train_grammar(
    questions: Sequence[MarkedQuestion],
    terms: Terms,
    folder: Path,
    weights: Weights = _PRIOR,
    rounds: int = _ROUNDS,
) -> None:
    """Each round searches with the last one's weights, and learns from all that was found."""
    cases = [
        (Layout(own.text, *own.tagged(), implied=cues_for(operations_of(own.query))), own.meaning())
        for own in questions
    ]
    found: list[dict[object, tuple[Draft, bool]]] = [{} for _ in cases]
    for done in range(rounds):
        show_progress("Training the grammar", done, rounds)
        for (layout, means), own in zip(cases, found, strict=True):
            for breadth in (1, _WIDER):
                for place, draft in enumerate(drafts_of(layout, terms, weights, breadth)):
                    if (key := (draft.query, draft.operations)) not in own:
                        is_right = means(draft.query)
                        own |= {key: (draft, is_right)} if is_right or place < _KEPT else {}
                if done or len(layout.operands) > _FEW or any(right for _, right in own.values()):
                    break
        lists = [
            [(Counter(draft.features), right) for draft, right in own.values()] for own in found
        ]
        weights = fit_weights(lists, _PRIOR, _PULL)
    right = ([draft for draft, is_right in own.values() if is_right] for own in found)
    read = [(case[0], drafts) for case, drafts in zip(cases, right, strict=True) if drafts]
    stored = {"weights": weights, "background": _background(read)}
    (folder / GRAMMAR).write_text(json.dumps(stored, separators=(",", ":")), "utf-8")


def _background(read: Iterable[tuple[Layout, list[Draft]]]) -> dict[str, float]:
    """For each word of an asking sentence, and each kind of cue: how often it changes nothing."""
    idle, seen = Counter[str](), Counter[str]()
    for layout, drafts in read:
        explained = max(drafts, key=lambda own: own.score).explained
        weight = _IN_A_REQUEST if layout.words[-1].sentence else _IN_A_QUESTION
        names = [own.text for own in layout.near if own.kind == NAME]
        in_names = {own.text.lower() for name in names for own in read_words(plain_text(name))}
        seen.update(dict.fromkeys(in_names, _IN_A_QUESTION))
        for own in layout.near:
            if own.kind == PLAIN and own.text.lower() not in in_names:
                for key in (own.text.lower(), *(f"<{kind}>" for kind in own.cues)):
                    seen[key] += weight
                    idle[key] += weight * own.cues.isdisjoint(explained)
    shares = {key: round(idle[key] / (seen[key] + _DOUBT), 2) for key in sorted(seen)}
    return shares | dict.fromkeys(sorted({*FUNCTION_WORDS, "total"}), 1.0)
