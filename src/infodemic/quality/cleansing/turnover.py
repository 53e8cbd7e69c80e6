"""Turn-over dropout (Kobayashi et al. 2020), on the last affine layer as in Bang et al. 2021."""

import numpy as np
import torch
from torch import Tensor, nn

from infodemic.detect.detector import text_hashes
from infodemic.detect.methods.finetune.training import supervised
from infodemic.detect.methods.finetune.training.loop import Trainer
from infodemic.records.labelled import Labelled

_BLOCK = 512
"""Posts at a time. It bounds memory, and changes no result."""


def ids_of(posts: Labelled) -> np.ndarray:
    """An id follows from the text and the label, so it does not depend on the order of the rows."""
    return text_hashes(posts.texts) ^ posts.labels


def masks(ids: np.ndarray, width: int) -> Tensor:
    """Recompute each post's mask (n, 2, width), of 0s and 2s, from its id with the SplitMix64 hash."""
    steps = np.arange(1, 2 * width + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = ids.astype(np.uint64)[:, None] + steps
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return torch.from_numpy(2 * (z >> np.uint64(63)).astype(np.float32)).view(len(ids), 2, width)


def masked_logits(head: nn.Linear, features: Tensor, mask: Tensor) -> Tensor:
    """Return (n, t, 2): the logits of each of t posts' features (t, width) under each of n masks."""
    return torch.einsum("ncw,tw->ntc", head.weight * mask.to(features.device), features) + head.bias


@torch.no_grad()
def influences(head: nn.Linear, ids: np.ndarray, features: Tensor, labels: Tensor) -> np.ndarray:
    """Sum, over trusted posts, the loss under a training post's flipped mask less that under its own.

    It goes in blocks of both, so memory does not grow with their product.
    """
    totals = np.zeros(len(ids))
    for start in range(0, len(ids), _BLOCK):
        mask = masks(ids[start : start + _BLOCK], head.in_features)
        for part, truth in zip(features.split(_BLOCK), labels.split(_BLOCK), strict=True):
            own, flipped = (
                masked_logits(head, part, m).log_softmax(2)[:, torch.arange(len(truth)), truth]
                for m in (mask, 2 - mask)
            )
            totals[start : start + _BLOCK] += (own - flipped).sum(1).cpu().numpy()
    return totals


def train_with_masks(trainer: Trainer, posts: Labelled, validation: Labelled) -> np.ndarray:
    """Fine-tune so that each post updates only its own half of the last layer. Return the posts' ids."""
    head, ids = trainer.model.head, ids_of(posts)

    def own_halves(features: Tensor, rows: list[int]) -> Tensor:
        weights = head.weight * masks(ids[rows], head.in_features).to(features.device)
        return torch.einsum("ncw,nw->nc", weights, trainer.model.last_inputs(features)) + head.bias

    training, held = (supervised.examples_of(trainer, part) for part in (posts, validation))
    supervised.fine_tune(trainer, training, held, across_topics=False, head=own_halves)
    return ids


@torch.no_grad()
def influences_on(trainer: Trainer, ids: np.ndarray, trusted: Labelled) -> np.ndarray:
    """Each trusted post is encoded once, whatever the number of masks."""
    features = torch.from_numpy(trainer.model.features(supervised.tokens_of(trainer, trusted.texts)))
    inputs = trainer.model.last_inputs(features.to(trainer.model.encoder.device))
    return influences(trainer.model.head, ids, inputs, torch.tensor(trusted.labels))
