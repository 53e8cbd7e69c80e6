"""The contrastive adaptation loss of Yue et al. 2022 (equations 7 to 9)."""

import torch
from torch import Tensor

BANDWIDTH_FACTORS = (0.25, 0.5, 1.0, 2.0, 4.0)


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
