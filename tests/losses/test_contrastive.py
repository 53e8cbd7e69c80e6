import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from infodemic.detect.losses import contrastive_loss

LABELS = st.lists(st.integers(0, 1), min_size=1, max_size=5)


def slow_loss(source, source_labels, target, target_labels):
    points = source + target
    n = len(points)
    bandwidth = sum(math.dist(a, b) ** 2 for a in points for b in points) / (n * n - n)

    def mean_kernel(xs, ys):
        terms = [math.exp(-(math.dist(x, y) ** 2) / (bandwidth * 2**k)) for x in xs for y in ys for k in range(-2, 3)]
        return sum(terms) / (len(xs) * len(ys))

    def mmd(a, b):
        xs = [x for x, label in zip(source, source_labels, strict=True) if label == a]
        ys = [y for y, label in zip(target, target_labels, strict=True) if label == b]
        return mean_kernel(xs, xs) + mean_kernel(ys, ys) - 2 * mean_kernel(xs, ys) if xs and ys else 0

    return mmd(0, 0) + mmd(1, 1) - (mmd(0, 1) + mmd(1, 0)) / 2


def features(n, seed):
    return torch.randn(n, 3, dtype=torch.float64, generator=torch.Generator().manual_seed(seed), requires_grad=True)


@given(LABELS, LABELS, st.integers(0, 1000))
def test_agrees_with_a_double_loop(source_labels, target_labels, seed):
    source, target = features(len(source_labels), seed), features(len(target_labels), seed + 1)
    loss = contrastive_loss(source, torch.tensor(source_labels), target, torch.tensor(target_labels))
    assert loss.item() == pytest.approx(
        slow_loss(source.tolist(), source_labels, target.tolist(), target_labels), abs=1e-9
    )


def test_gradcheck_and_no_gradient_through_the_bandwidth():
    source, target, labels = features(4, 0), features(4, 1), torch.tensor([0, 1, 1, 0])
    bandwidth = torch.pdist(torch.cat([source, target])).square().mean().item()
    assert torch.autograd.gradcheck(lambda s, t: contrastive_loss(s, labels, t, labels, bandwidth), (source, target))
    fixed, own = (
        torch.autograd.grad(contrastive_loss(source, labels, target, labels, b), source)[0] for b in (bandwidth, None)
    )
    assert torch.allclose(fixed, own)


def test_identical_features_give_no_nan():
    same, labels = torch.ones(2, 3, requires_grad=True), torch.tensor([0, 1])
    (loss := contrastive_loss(same, labels, same, labels)).backward()
    assert loss.item() == 0 and same.grad.isfinite().all()
