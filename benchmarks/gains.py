"""What each part adds on FinQA's dev split: python benchmarks/gains.py RMMANR [RANKER]

Each is a stored model's id or system; the ranker is the champion unless it is named.
"""

import argparse
from copy import deepcopy
from statistics import fmean

from finreason.core.garbage import collect_garbage_rarely
from finreason.models.drafts import program_of
from finreason.models.ensemble import Ensemble
from finreason.models.ranker.candidates import find_candidates
from finreason.models.ranker.classifier import clues
from finreason.models.ranker.model import best_answer
from finreason.registry.loading import load_predictor
from finreason.rules.programs.scorer import is_correct
from finreason.rules.programs.solver import official_rows
from finreason.stages.data.datasets import load_dataset


def drafts_of(proposals):
    return [proposal.draft for proposal in proposals]


def rmmanr_stages(writer, evidence, rows):
    config = writer.network.config
    greedy = config.additions.model_copy(update={"beam_search": False})
    writer.network.config = config.model_copy(update={"additions": greedy})
    yield "RMMANR, decoding greedily", drafts_of(writer.propose(evidence, rows))
    writer.network.config = config
    yield "RMMANR, with its beam", drafts_of(writer.propose(evidence, rows))


def ranker_stages(ranker, evidence, rows):
    def likeliest_filling(own, own_rows, probabilities):
        candidates = find_candidates(own, own_rows, ranker.templates, probabilities)
        best = max(candidates, key=lambda c: c.template_score + c.filling_score, default=None)
        return best.draft if best else ()

    def firsts(rankings):
        return [ranking[0].draft if ranking else () for ranking in rankings]

    probabilities = ranker.classifier.log_probabilities(list(map(clues, evidence)))
    yield (
        "The likeliest filled template",
        list(map(likeliest_filling, evidence, rows, probabilities)),
    )
    alone = deepcopy(ranker)
    del alone.network.members[1:]
    yield "Ranked by one network", firsts(alone.rank(evidence, rows))
    rankings = ranker.rank(evidence, rows)
    yield "Ranked by the committee", firsts(rankings)
    yield "With each answer's programs pooled", drafts_of(map(best_answer, rankings, evidence))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rmmanr")
    parser.add_argument("ranker", nargs="?")
    names = parser.parse_args()
    collect_garbage_rarely()
    rmmanr, ranker = load_predictor(names.rmmanr), load_predictor(names.ranker)
    dev = load_dataset("finqa").splits["dev"]
    questions = [example.question for example in dev]
    rows = [official_rows(question.page.table) for question in questions]
    evidence = ranker.retriever.retrieve(questions)
    both = Ensemble(ranker.proposer, rmmanr.proposer)
    for title, drafts in [
        *rmmanr_stages(rmmanr.proposer, rmmanr.retriever.retrieve(questions), rows),
        *ranker_stages(ranker.proposer, evidence, rows),
        ("Judged by RMMANR too", drafts_of(both.propose(evidence, rows))),
    ]:
        print(f"{title}: {fmean(map(is_correct, map(program_of, drafts), dev)):.2%}")


if __name__ == "__main__":
    main()
