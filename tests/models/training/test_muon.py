import pytest
import torch

from finreason.models.training.config import TrainingConfig
from finreason.models.training.muon import Muon, orthogonalised, suited_to_muon
from finreason.models.training.state import Position, TrainingState
from finreason.models.training.step import TrainingStep


@pytest.mark.parametrize("shape", [(3, 8, 20), (2, 20, 8)])
def test_singular_values_come_near_to_one_whatever_the_scale(shape):
    torch.manual_seed(0)
    scales = torch.logspace(-3, 3, shape[0])[:, None, None]
    values = torch.linalg.svdvals(orthogonalised(torch.randn(shape) * scales))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_each_head_of_a_stack_moves_as_under_torchs_own_muon():
    torch.manual_seed(0)
    stack = torch.nn.Parameter(torch.randn(2, 8, 12))
    heads = [torch.nn.Parameter(head.detach().clone()) for head in stack]
    ours = Muon([{"params": [stack], "lr": 0.1, "weight_decay": 0.1}])
    theirs = torch.optim.Muon(heads, 0.1, 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        stack.grad = torch.randn_like(stack)
        for head, gradient in zip(heads, stack.grad, strict=True):
            head.grad = gradient.clone()
        ours.step()
        theirs.step()
    torch.testing.assert_close(stack, torch.stack(heads), rtol=0, atol=0.01)  # theirs is in bf16


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.table, self.hidden = torch.nn.Embedding(64, 64), torch.nn.Linear(64, 64)

    def forward(self, ids):
        return self.hidden(self.table(ids)).square().mean()


def test_both_optimisers_resume_where_they_were(tmp_path):
    config = TrainingConfig(epochs=1, batch_size=1, learning_rate=0.01, muon=True)

    def train(folder, steps):
        network = Network()
        assert suited_to_muon(network) == {network.hidden.weight}
        step = TrainingStep(network, config, torch.device("cpu"))
        state = TrainingState(tmp_path / folder, network, step.optimizers)
        state.restore()
        for first in steps:
            step([{"ids": torch.arange(first, first + 8)}], 1.0)
        state.save(Position())
        return network.state_dict()

    train("stopped", [0, 1])
    torch.testing.assert_close(train("stopped", [2, 3]), train("whole", range(4)), rtol=0, atol=0)
    assert not torch.equal(train("whole", [])["hidden.weight"], Network().hidden.weight)
