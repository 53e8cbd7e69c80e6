"""The losses for noisy labels of Bang et al. 2021. Each takes logits (n, classes) and labels (n,) to a scalar."""

import torch
from torch import Tensor


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return -_log_likelihoods(logits, labels).mean()


def symmetric_cross_entropy(logits: Tensor, labels: Tensor, alpha: float, beta: float, log_zero: float) -> Tensor:
    """Wang et al. 2019: α (-ln p) + β (-A)(1 - p), where A = `log_zero` stands for ln 0."""
    log_p = _log_likelihoods(logits, labels)
    return (-alpha * log_p - beta * log_zero * (1 - log_p.exp())).mean()


def generalised_cross_entropy(logits: Tensor, labels: Tensor, q: float) -> Tensor:
    """Zhang and Sabuncu 2018: (1 - p^q) / q, without truncation."""
    return (-torch.expm1(q * _log_likelihoods(logits, labels)) / q).mean()


def curriculum_selection(margins: Tensor, noise_rate: float) -> Tensor:
    """Lyu and Tsang 2020: the mask (n,) that minimises max(sum of kept hinges, C - number kept)."""
    n, wrong = len(margins), int((margins < 0).sum())
    bound = (1 - noise_rate) ** 2 * n + (1 - noise_rate) * wrong
    hinges, order = (1 - margins).clamp_min(0).sort(stable=True)
    places = torch.arange(1, n + 1, device=margins.device)
    return (hinges.cumsum(0) <= bound + 1 - places)[order.argsort()]


def curriculum_loss(logits: Tensor, labels: Tensor, noise_rate: float) -> Tensor:
    """The mean soft hinge of the selected posts: the hinge where the answer is right, else 1 + cross-entropy."""
    given = logits.gather(1, labels[:, None])[:, 0]
    margins = given - logits.scatter(1, labels[:, None], -torch.inf).amax(1)
    soft_hinges = torch.where(margins >= 0, (1 - margins).clamp_min(0), 1 - _log_likelihoods(logits, labels))
    kept = curriculum_selection(margins.detach(), noise_rate)
    return (soft_hinges * kept).sum() / kept.sum().clamp_min(1)


def _log_likelihoods(logits: Tensor, labels: Tensor) -> Tensor:
    return logits.log_softmax(1).gather(1, labels[:, None])[:, 0]
