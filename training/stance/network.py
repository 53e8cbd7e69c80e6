"""Training the pair model: low-rank changes (Hu et al. 2022) to an encoder's layers, and linear heads."""

import logging
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, nll_loss

from infodemic.claims.stance_models import CLAIM, KINDS, LAYERS, POST, ROLES, TURNED, paired_tokens
from infodemic.encoders.published import REVISIONS
from infodemic.encoders.tokens import Tokens, WindowTokenizer
from training.stance.texts import NO_KIND, Pair

log = logging.getLogger(__name__)

# Usual values for low-rank training, which were not tuned.
_RANK, _BATCH, _LEARNING_RATE, _HEAD_RATE, _WARM_UP = 16, 16, 2e-3, 5e-3, 0.05
_HEADS = {"post": KINDS, "under_denial": KINDS, "claim": 1}
_BATCHES_SORTED_TOGETHER = 30

_Batch = list[tuple[tuple[Tokens, np.ndarray], Pair]]


class _LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen.to(torch.bfloat16)  # once, and not by autocast at each step
        self.down = nn.Linear(frozen.in_features, _RANK, bias=False)
        self.up = nn.Linear(_RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: Tensor) -> Tensor:
        return self.frozen(states) + self.up(self.down(states))


class _Network(nn.Module):
    def __init__(self, name: str, tokenizer: WindowTokenizer) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        self.bert = transformers.BertModel.from_pretrained(
            name, revision=REVISIONS[name], add_pooling_layer=False, num_hidden_layers=LAYERS
        ).requires_grad_(False)
        self.changed = [part for part, module in self.bert.named_modules() if isinstance(module, nn.Linear)]
        for part in self.changed:
            self.bert.set_submodule(part, _LowRank(self.bert.get_submodule(part)))
        width = self.bert.config.hidden_size
        self.heads = nn.ModuleDict({name: nn.Linear(width, size) for name, size in _HEADS.items()})
        # A side task, whose head is not shipped: on real posts it added nothing to the matching of fact-checks.
        self.on_claim = nn.Linear(width, 1)
        self.roles = nn.Parameter(torch.zeros(ROLES, width))

    def forward(self, sequences: Sequence[tuple[Tokens, np.ndarray]]) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of a post's lone kind (n, KINDS), a claim's being a denial, and a post's being on it."""
        ids, mask = map(torch.from_numpy, self.tokenizer.padded([tokens for tokens, _ in sequences]))
        roles = nn.utils.rnn.pad_sequence([torch.from_numpy(own) for _, own in sequences], batch_first=True)
        embeddings = self.bert.embeddings.word_embeddings(ids) + self.roles[roles]
        with torch.autocast("cpu", torch.bfloat16):
            states = self.bert(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state.float()
        post, claim = (torch.isin(roles, torch.tensor(own))[..., None] for own in (POST, CLAIM))
        post, claim = ((states * own).sum(1) / own.sum(1).clamp(min=1) for own in (post, claim))
        denies = self.heads["claim"](claim)
        lone = self.heads["post"](post) + denies.sigmoid().detach() * self.heads["under_denial"](post)
        return lone, denies[:, 0], self.on_claim(post + claim)[:, 0]

    def arrays(self) -> dict[str, np.ndarray]:
        tensors = {"roles": self.roles, **self.heads.state_dict()}
        for part in self.changed:
            layer = self.bert.get_submodule(part)
            tensors |= {f"{part}.weight.down": layer.down.weight, f"{part}.weight.up": layer.up.weight}
        return {name: tensor.detach().half().numpy() for name, tensor in tensors.items()}


def train(name: str, tokenizer: WindowTokenizer, epochs: list[list[Pair]], random: Random) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    network = _Network(name, tokenizer).eval()  # no dropout: on a CPU it costs more than it earns
    batches = [batch for pairs in epochs for batch in _batches(pairs, tokenizer, random)]
    changes = [network.roles, *(weight for weight in network.bert.parameters() if weight.requires_grad)]
    groups: list[dict] = [
        {"params": changes},
        {"params": [*network.heads.parameters(), *network.on_claim.parameters()], "lr": _HEAD_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, _LEARNING_RATE, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, int(_WARM_UP * len(batches)), len(batches))
    losses = []
    for step, batch in enumerate(batches, 1):
        sequences, pairs = zip(*batch, strict=True)
        post, claim, on_claim = network(sequences)
        loss = _stance_loss(post, claim, pairs) + _matching_loss(on_claim, pairs)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0:
            log.info("%s: step %d of %d, loss %.3f", name, step, len(batches), np.mean(losses[-50:]))
    return network.arrays()


def _stance_loss(post: Tensor, claim: Tensor, pairs: Sequence[Pair]) -> Tensor:
    """Of the stance, and of its two parts. From the stance alone, which is their exclusive or, learning is slow."""
    kinds, lone_kinds, denies = torch.tensor([(pair.kind, pair.lone_kind, pair.claim_denies) for pair in pairs]).T
    if (kinds == NO_KIND).all():
        return torch.zeros(())
    lone, turned = post.softmax(1), claim.sigmoid()[:, None]
    chances = (1 - turned) * lone + turned * lone[:, TURNED]
    parts = cross_entropy(post, lone_kinds, label_smoothing=0.05) + binary_cross_entropy_with_logits(
        claim, denies.float()
    )
    return (nll_loss(chances.log(), kinds) + parts) / 2


def _matching_loss(on_claim: Tensor, pairs: Sequence[Pair]) -> Tensor:
    truth, is_known = torch.tensor([(bool(pair.is_on_claim), pair.is_on_claim is not None) for pair in pairs]).T.float()
    return binary_cross_entropy_with_logits(on_claim, truth, is_known)


def _batches(pairs: list[Pair], tokenizer: WindowTokenizer, random: Random) -> list[_Batch]:
    """Pairs of like length go together, since padding costs as much as text."""
    pairs = random.sample(pairs, len(pairs))
    sequences = paired_tokens(tokenizer, [pair.post for pair in pairs], [pair.claim for pair in pairs])
    rows = list(zip(sequences, pairs, strict=True))
    batches, together = [], _BATCH * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(rows), together):
        part = sorted(rows[start : start + together], key=lambda row: len(row[0][0]))
        batches += [part[i : i + _BATCH] for i in range(0, len(part), _BATCH)]
    return random.sample(batches, len(batches))
