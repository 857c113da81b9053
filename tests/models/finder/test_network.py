import numpy as np

from finreason.models.finder.network import FinderNetwork, RankedList, trained


def test_it_learns_which_candidate_is_right_and_when_none_is(tmp_path):
    random, lists = np.random.default_rng(0), []
    for number in range(300):
        rows, is_right = random.random((5, 3), np.float32), np.arange(5) == number % 7
        rows[is_right, 0] += 2
        lists.append(RankedList(rows, is_right))
    start = FinderNetwork.untrained(lists, 0)
    trained(start, lists, 30, 0.01, 0).save(tmp_path / "weights")
    network = FinderNetwork.load(tmp_path / "weights")
    assert network.probabilities(lists[2].rows)[2] > 0.9
    assert network.probabilities(lists[6].rows).sum() < 0.1
    assert start.probabilities(lists[2].rows)[2] < 0.5  # tuning must leave a base as it was
