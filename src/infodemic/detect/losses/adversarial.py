"""The pieces of domain-adversarial training: gradient reversal (DAAT) and energies (EADA)."""

import math

from torch import Tensor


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
