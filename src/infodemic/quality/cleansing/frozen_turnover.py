"""Turn-over dropout as Kobayashi et al. 2020 have it: on two wide hidden layers, here over frozen features."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from infodemic.encoders.devices import choose_device
from infodemic.progress import progress
from infodemic.quality.cleansing.estimators import FrozenTurnoverSettings
from infodemic.quality.cleansing.turnover import masks

# The network must learn each label by heart, or a post leaves no trace. On ANTiVax, a tenth of this rate found fewer
# flipped labels.
_RATE, _BATCH = 1e-3, 128
_PAIRS_AT_ONCE = 8192
"""It bounds memory, and changes no result."""


class MaskedNetwork(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.first, self.second, self.last = nn.Linear(inputs, width), nn.Linear(width, width), nn.Linear(width, 2)

    def forward(self, first_layer: Tensor, mask: Tensor) -> Tensor:
        """From the output of `first` (..., width), under masks (..., 2, width), to logits (..., 2)."""
        return self.last(self.second(first_layer.relu() * mask[..., 0, :]).relu() * mask[..., 1, :])


def influences(
    posts: np.ndarray,
    labels: np.ndarray,
    ids: np.ndarray,
    trusted: np.ndarray,
    trusted_labels: np.ndarray,
    settings: FrozenTurnoverSettings,
) -> np.ndarray:
    """Return each post's influence. `posts` and `trusted` are features with a mean squared length of 1."""
    device, scale = choose_device(settings.device), posts.shape[1] ** 0.5  # so that each feature has a variance of 1
    inputs, checks = (torch.tensor(part * scale, dtype=torch.float32, device=device) for part in (posts, trusted))
    network = _trained(inputs, torch.tensor(labels, device=device), ids, settings)
    truth = torch.tensor(trusted_labels, device=device)
    return influences_on_nearest(network, inputs, ids, checks, truth, settings.neighbours)


def _trained(inputs: Tensor, labels: Tensor, ids: np.ndarray, settings: FrozenTurnoverSettings) -> MaskedNetwork:
    torch.manual_seed(settings.seed)
    network = MaskedNetwork(inputs.shape[1], settings.hidden_width).to(inputs.device)
    optimizer = torch.optim.Adam(network.parameters(), _RATE, fused=True)
    with progress("Training with masks", settings.epochs * len(ids)) as advance:
        for _ in range(settings.epochs):
            for rows in torch.randperm(len(ids)).split(_BATCH):
                mask = masks(ids[rows.numpy()], settings.hidden_width).to(inputs.device)
                optimizer.zero_grad()
                cross_entropy(network(network.first(inputs[rows]), mask), labels[rows]).backward()
                optimizer.step()
                advance(len(rows))
    return network


@torch.no_grad()
def influences_on_nearest(
    network: MaskedNetwork, inputs: Tensor, ids: np.ndarray, trusted: Tensor, labels: Tensor, neighbours: int
) -> np.ndarray:
    """Sum, over each post's nearest trusted posts, the loss under its flipped mask less that under its own.

    On a distant post the two halves differ only by chance, and summed over all posts that noise drowns the influence.
    """
    neighbours = min(neighbours, len(trusted))
    first_layer, directions, block = network.first(trusted), normalize(trusted), -(-_PAIRS_AT_ONCE // neighbours)
    totals = np.zeros(len(ids))
    with progress("Measuring influence", len(ids)) as advance:
        for start in range(0, len(ids), block):
            rows = slice(start, start + block)
            nearest = (inputs[rows] @ directions.T).topk(neighbours).indices
            mask = masks(ids[rows], first_layer.shape[1]).to(inputs.device)[:, None]
            own, flipped = (
                cross_entropy(network(first_layer[nearest], half).mT, labels[nearest], reduction="none")
                for half in (mask, 2 - mask)
            )
            totals[rows] = (flipped - own).sum(1).cpu().numpy()
            advance(len(nearest))
    return totals
