"""Layers that are trained beside the model for one stage, and are not saved with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

NEW_LAYER_RATE = 1e-3
_RECONSTRUCTION_STEPS, _RECONSTRUCTION_BATCH = 500, 64


@dataclass(frozen=True)
class Helpers:
    module: nn.Module
    rate: float = NEW_LAYER_RATE
    """Layers that start from random weights would barely move at the encoder's rate."""


def perceptron(widths: Sequence[int], seed: int) -> Helpers:
    """Linear layers of these widths, with a ReLU between each two."""
    torch.manual_seed(seed)
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return Helpers(nn.Sequential(*layers[:-1]))


def learn_to_reconstruct(autoencoder: Helpers, features: Tensor) -> None:
    """Fit an autoencoder to fixed features (n, width), which takes a second or two."""
    optimizer = torch.optim.Adam(autoencoder.module.parameters(), autoencoder.rate)
    for _ in range(_RECONSTRUCTION_STEPS):
        batch = features[torch.randint(len(features), (_RECONSTRUCTION_BATCH,))]
        optimizer.zero_grad()
        nn.functional.mse_loss(autoencoder.module(batch), batch).backward()
        optimizer.step()
