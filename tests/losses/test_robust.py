from functools import partial
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from infodemic.detect import losses

P_IS_08 = torch.tensor([[0.2, 0.8]]).log(), torch.tensor([1])


def test_check_values():
    assert losses.symmetric_cross_entropy(*P_IS_08, 0.1, 1, -4).item() == pytest.approx(0.82231, abs=1e-5)
    assert losses.generalised_cross_entropy(*P_IS_08, 0.7).item() == pytest.approx(0.20659, abs=1e-5)
    assert losses.cross_entropy(*P_IS_08).item() == pytest.approx(0.22314, abs=1e-5)


@given(st.lists(st.integers(-30, 30), min_size=1, max_size=7), st.sampled_from([0, 0.2, 0.5]))
def test_curriculum_selection_is_the_brute_force_minimum(tenths, noise):
    margins = [tenth / 10 for tenth in tenths]
    bound = (1 - noise) ** 2 * len(margins) + (1 - noise) * sum(margin < 0 for margin in margins)

    def objective(kept):
        return max(sum(max(0, 1 - u) for u, keep in zip(margins, kept, strict=True) if keep), bound - sum(kept))

    chosen = losses.curriculum_selection(torch.tensor(margins, dtype=torch.float64), noise).tolist()
    assert objective(chosen) == pytest.approx(min(map(objective, product([0, 1], repeat=len(margins)))))


def test_curriculum_loss_worked_on_paper():
    # Margins 2, 0.5, -0.2 and -9, so C = 6. The first three are kept: 0, 0.5 and 1 + ln(1 + e^0.2).
    logits = torch.tensor([[0, 2], [0, 0.5], [0, -0.2], [0, -9]])
    assert losses.curriculum_loss(logits, torch.ones(4, dtype=torch.long), 0).item() == pytest.approx(
        2.29814 / 3, abs=1e-5
    )


def test_an_empty_selection_trains_nothing():
    logits = torch.tensor([[9.0, 0]], requires_grad=True)
    (loss := losses.curriculum_loss(logits, torch.tensor([1]), 0)).backward()
    assert loss.item() == 0 and not logits.grad.any()


@pytest.mark.parametrize(
    "loss",
    [
        losses.cross_entropy,
        partial(losses.symmetric_cross_entropy, alpha=1, beta=1, log_zero=-4),
        partial(losses.generalised_cross_entropy, q=0.7),
        partial(losses.curriculum_loss, noise_rate=0),
    ],
)
def test_gradcheck_and_extreme_logits(loss):
    labels = torch.tensor([1, 1, 0])
    logits = torch.tensor([[0, 0.4], [0.3, 0], [2, 0.2]], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda z: loss(z, labels), logits)
    assert torch.autograd.grad(loss(1e4 * logits.float(), labels), logits)[0].isfinite().all()
