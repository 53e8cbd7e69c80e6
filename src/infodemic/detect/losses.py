"""The losses of the methods that fine-tune, as plain functions of tensors."""

import math

import torch
from torch import Tensor

BANDWIDTH_FACTORS = (0.25, 0.5, 1.0, 2.0, 4.0)  # as in the code of Yue et al.


# For noisy labels (Bang et al. 2021). Each loss takes logits (n, classes) and labels (n,) to a scalar.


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


# For CANMD (Yue et al. 2022, equations 7 to 9).


def gaussian_kernel(features: Tensor, bandwidth: float | None = None) -> Tensor:
    """Sum five Gaussians over all pairs of `features` (n, d), giving (n, n).

    The bandwidths are multiples of the mean squared distance between two different rows, through
    which no gradient flows.
    """
    centred = features - features.mean(0)  # the same distances, with less lost to rounding
    norms = centred.square().sum(1)
    distances = (norms[:, None] + norms[None, :] - 2 * centred @ centred.T).clamp_min(0)
    if bandwidth is None:
        n = len(features)
        bandwidth = max(float(distances.detach().sum()) / max(n * (n - 1), 1), 1e-12)
    return torch.stack([torch.exp(-distances / (bandwidth * factor)) for factor in BANDWIDTH_FACTORS]).sum(0)


def contrastive_loss(
    source: Tensor,
    source_labels: Tensor,
    target: Tensor,
    target_labels: Tensor,
    bandwidth: float | None = None,
) -> Tensor:
    """Equation 9: D00 + D11 - (D01 + D10) / 2, for features (n, d) and (m, d) with labels (n,) and (m,).

    Dab is the squared MMD between source class a and target class b. Equation 8 as printed has the
    pair (a, b) in all three of its terms, which is no distance where a ≠ b; the source term here has
    (a, a) and the target term (b, b), as in Kang et al. 2019. A term with an absent class is left out.
    """
    kernel = gaussian_kernel(torch.cat([source, target]), bandwidth)
    loss = kernel.sum() * 0
    for a in (0, 1):
        for b in (0, 1):
            in_a, in_b = (source_labels == a).to(kernel), (target_labels == b).to(kernel)
            if in_a.any() and in_b.any():
                weights = torch.cat([in_a / in_a.sum(), -in_b / in_b.sum()])
                loss = loss + (1.0 if a == b else -0.5) * (weights @ kernel @ weights)
    return loss


# For adversarial training: gradient reversal (DAAT) and energies (EADA).


def reverse_gradient(features: Tensor, strength: float) -> Tensor:
    """Return the same values, through which the gradient flows back multiplied by `-strength`."""
    return features.detach() - strength * (features - features.detach())


def reversal_strength(progress: float, growth: float) -> float:
    """Rise from 0 towards 1 as `progress` goes from 0 to 1 (Ganin et al. 2016)."""
    return 2 / (1 + math.exp(-growth * progress)) - 1


def energy(features: Tensor, reconstructed: Tensor, power: float) -> Tensor:
    """Each row's distance from its reconstruction, to the given power: (n, d) to (n,)."""
    return (features - reconstructed).norm(dim=1) ** power


def energy_margin_loss(source_energy: Tensor, target_energy: Tensor, margin: float) -> Tensor:
    """The autoencoder's loss: reconstruct the source, and keep the target's energy above `margin`."""
    return source_energy.mean() + (margin - target_energy).relu().mean()
