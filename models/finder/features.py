"""A shortlist as the network sees it: each candidate beside the name, and beside its rivals."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from finreason.models.finder.lines import Field
from finreason.models.finder.matching import ANYWHERE, NEAR, OWN, SAME
from finreason.models.finder.shortlist import IN_PERIOD, Shortlist
from finreason.models.finder.terms import Terms
from finreason.models.finder.vectors import Floats

USUAL_NEED, _LEAST_NEED = 0.8, 0.3

Needs = Mapping[str, float]
"""How often a term of a name is said by the right line: seldom, for `generate` or `stand`."""

_GROUPS = {"own": OWN, "near": NEAR, "anywhere": ANYWHERE}
_CUES = {
    "percent": r"%|percent|what (?:share|prop|frac)|a share of"
    r"|\b(?:rates?|margins?|ratios?|yield|coupon|stake|fast|growth|returns? on"
    r"|churn|occupancy|volatility|nim|ro[aei]\w*)\b",
    "count": r"\b(?:many|number|count|headcount|shares|units|employees)\b",
    "per_share": r"per[- ](?:\w+ )?share|\b(?:[ed]ps|price|strike)\b",
    "amount": r"\b(?:much|amount|value|worth|spen[dt]|costs?|expenses?)\b",
    "length": r"\b(?:life|lives|term|duration|tenor|long|years|months|days)\b",
    "effect": r"\b(?:if|would|impact|effect|sensitivity|hit)\b",
    "total": r"\b(?:total|overall|all|combined)\b",
    "balance": r"\b(?:balance|outstanding|owed?|held|hold|carr\w+|book)\b",
    "change": r"\b(?:change|increase|decrease|gr[oe]w\w*|r[io]se|f[ae]ll|up|down)\b",
}
_AGAINST_RIVALS = (
    *("rough", "said_own", "said_near", "said_anywhere", "said_LABEL", "same_anywhere"),
    *("cosine_own", "cosine_all", "cosine_LABEL", "asked_share_LABEL", "both_ways", "pairs"),
    *("fitting", "near"),
)


def needed_terms(terms: Terms, needs: Needs) -> Terms:
    return tuple(term for term in terms if needs.get(term, USUAL_NEED) >= _LEAST_NEED)


def features_of(shortlist: Shortlist, needs: Needs) -> dict[str, Floats]:
    need = np.array([needs.get(term, USUAL_NEED) for term in shortlist.terms], np.float32)
    features = dict(shortlist.traits) | _coverage(shortlist, need)
    features |= _asking(shortlist, features)
    return features | _rivalry(shortlist, features)


def _coverage(shortlist: Shortlist, needs: Floats) -> dict[str, Floats]:
    said, weights = shortlist.said, needs**2 * (0.25 + shortlist.rarities) + 1e-3
    shares = np.tensordot(weights / weights.sum(), said, 1)
    found = {f"said_{field.name}": shares[:, field] for field in Field}
    for name, group in _GROUPS.items():
        found[f"said_{name}"] = shares[:, group]
        found[f"same_{name}"] = weights @ (said[..., group] >= SAME) / weights.sum()
        found[f"worst_{name}"] = (weights[:, None] * (1 - said[..., group])).max(0)
    lacks = 1 - said[..., ANYWHERE]
    # A word that a rival says tells lines apart. One that none says may be only a turn of phrase.
    elsewhere = said[..., ANYWHERE].max(1, keepdims=True) - said[..., ANYWHERE]
    is_number = np.array([term[0].isdigit() for term in shortlist.terms])
    unasked = sum(shortlist.traits[f"unasked_{field.name}"] for field in list(Field)[:3])
    return found | {
        "lacks": weights @ lacks,
        "lacks_count": needs @ (lacks > 0.5),
        "lacks_what_rivals_say": weights @ elsewhere,
        "worst_that_rivals_say": (weights[:, None] * elsewhere).max(0),
        "lacks_in_table_too": weights @ np.minimum(lacks, 1 - said[..., Field.OTHER_ROWS]),
        "lacks_number": is_number @ lacks,
        "lacks_proper": (shortlist.is_proper * needs) @ (said[..., ANYWHERE] < SAME),
        "first_said": said[0, :, NEAR],
        "last_said": said[-1, :, NEAR],
        "unasked": unasked,
        "both_ways": (weights @ said[..., NEAR]) / (weights.sum() + 0.5 * unasked),
        "said_by_rows_too": weights
        @ np.maximum(1 - lacks, said[..., Field.OTHER_ROWS])
        / weights.sum(),
        "name_weight": np.full(len(shares), weights.sum()),
    }


def _asking(shortlist: Shortlist, features: Mapping[str, Floats]) -> dict[str, Floats]:
    wanted, ones = shortlist.wanted, np.ones(len(shortlist.candidates), np.float32)
    cues = {kind: bool(re.search(words, wanted.name.lower())) for kind, words in _CUES.items()}
    found = {f"asks_{kind}": ones * is_asked for kind, is_asked in cues.items()}
    kinds, is_settled = ("percent", "count", "per_share"), wanted.type not in (None, "amount")
    for kind in kinds:
        is_asked = features[f"is_{kind}"] if is_settled else cues[kind]
        found[f"{kind}_unasked"] = features[f"is_{kind}"] - is_asked
    is_other = np.any([found[f"{kind}_unasked"] > 0 for kind in kinds], axis=0)
    is_money = ~np.any([features[f"is_{kind}"] for kind in kinds], axis=0)
    is_ratio = cues["percent"] or cues["per_share"] or cues["count"]
    found["type_fits"] = np.float32(1) * ~(is_other | is_money & (is_ratio and not is_settled))
    year = wanted.period.year if wanted.period else None
    is_due = [year is not None and own.fact.due_year == year for own in shortlist.candidates]
    found["fitting"] = features["both_ways"] * (0.6 + 0.4 * found["type_fits"])
    found["fitting"] *= 0.7 + 0.1 * features["period"]
    return found | {"asks_period": ones * bool(year), "due_then": np.array(is_due, np.float32)}


def _places(shortlist: Shortlist) -> dict[str, NDArray[np.int64]]:
    """Numbers that are alike for candidates of one table or sentence, and of one row."""
    passages = np.array([own.fact.passage for own in shortlist.candidates])
    rows = np.array([own.fact.row for own in shortlist.candidates])
    return {"passage": passages, "row": passages * 2**20 + rows}


def _rivalry(shortlist: Shortlist, features: Mapping[str, Floats]) -> dict[str, Floats]:
    values = np.array([abs(own.fact.value) for own in shortlist.candidates])
    is_twin = np.isclose(values[:, None], values, rtol=2e-3, atol=0)
    found = {}
    for name in _AGAINST_RIVALS:
        rivals = np.where(is_twin, 0, features[name]).max(1)
        found[f"lead_{name}"] = features[name] - rivals
    fit, in_period = features["both_ways"], features["period"] == IN_PERIOD
    is_as_good = ~is_twin & (features["said_anywhere"] >= features["said_anywhere"][:, None] - 0.03)
    is_as_good &= in_period & (features["is_percent"] == features["is_percent"][:, None])
    for name, places in _places(shortlist).items():
        is_beside = ~is_twin & (places[:, None] == places)
        for measure in ("both_ways", "said_anywhere", "said_CLAUSE", "near"):
            best = np.where(is_beside, features[measure], 0).max(1)
            found[f"lead_{measure}_in_{name}"] = features[measure] - best
        found[f"rivals_in_{name}"] = is_beside.sum(1)
    return found | {
        "twins": is_twin.sum(1),
        "best_twin": np.where(is_twin, fit, 0).max(1),
        "twin_in_statement": (is_twin * features["in_statement"]).max(1),
        "as_good": is_as_good.sum(1),
        "as_good_and_larger": (is_as_good & (values > values[:, None])).sum(1),
        "as_good_and_plainer": (is_as_good & (fit > fit[:, None])).sum(1),
        "as_good_in_statement": (is_as_good * features["in_statement"]).max(1),
        "lead_in_period": fit - np.where(~is_twin & in_period, fit, 0).max(1),
    }
