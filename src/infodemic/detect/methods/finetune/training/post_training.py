"""DAAT's post-training: predict masked words of target posts, and tell two target posts from a mixed pair."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from infodemic.detect.methods.finetune.training.loop import Batch, Stage, Trainer
from infodemic.detect.methods.finetune.training.network import Helpers
from infodemic.encoders.encoder import Encoder, load_network
from infodemic.encoders.hub import is_local, open_encoder
from infodemic.encoders.tokens import Tokens, chunks

_UNASKED = -100  # torch's label for a place with no loss
_MASKED, _REPLACED = 0.8, 0.1  # of the tokens to predict, as in BERT; the rest are left as they are


def pretrained_word_head(encoder: Encoder, name: str | None) -> "WordHead | None":
    """The head that was published with the encoder `name`, from which `encoder` was fine-tuned.

    Most sentence encoders have none. A new head is no substitute: its gradients undo what the encoder knows.
    """
    has_heads = type(encoder.network.config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    if not name or is_local(name) or encoder.mask_token is None or not has_heads:
        return None
    mask_token = encoder.mask_token

    def open_folder(folder: Path) -> WordHead | None:
        model, missing = load_network(transformers.AutoModelForMaskedLM, folder)
        return None if missing else WordHead(model, encoder.network.get_input_embeddings(), mask_token)

    return open_encoder(name, open_folder)


def post_train(
    trainer: Trainer,
    word_head: "WordHead",
    source: list[Tokens],
    target: list[Tokens],
    epochs: int,
    masked_share: float,
) -> None:
    encoder, size = trainer.model.encoder, trainer.settings.batch_size
    torch.manual_seed(trainer.settings.seed)
    pair_head = nn.Linear(encoder.width, 2)
    posts = target + source

    def batches(rng: np.random.Generator) -> list[Batch]:
        pairs = draw_pairs(len(target), len(source), rng)
        return [part.T.tolist() for part in chunks(pairs, size)]

    def losses(batch: Batch) -> Iterator[Tensor]:
        inputs, answers, mixed = [], [], []
        for first, second in zip(*batch, strict=True):
            tokens, part = encoder.tokenizer.pair(posts[first], posts[second], trainer.model.max_tokens)
            is_target = torch.tensor([False, first < len(target), second < len(target)])[part]
            shown, asked = mask(torch.tensor(tokens), is_target, masked_share, word_head.mask, word_head.words)
            inputs.append(shown.tolist())
            answers.append(asked)
            mixed.append(int(max(first, second) >= len(target)))
        groups, firsts, states, words = [], [], [], []
        with trainer.autocast():
            for group, last in encoder.passes(inputs, lambda part: encoder(*encoder.tensors(part))):
                groups.append(group)
                asked = nn.utils.rnn.pad_sequence([answers[i] for i in group], True, _UNASKED).to(last.device)
                firsts.append(last[:, 0])
                states.append(last[asked != _UNASKED])
                words.append(asked[asked != _UNASKED])
            guesses, kinds = word_head(torch.cat(states)).float(), pair_head(torch.cat(firsts)).float()
        masked_words = cross_entropy(guesses, torch.cat(words), reduction="sum") / max(len(guesses), 1)
        yield masked_words + cross_entropy(kinds, torch.tensor(mixed, device=kinds.device)[np.concatenate(groups)])

    helpers = Helpers(nn.ModuleList([word_head, pair_head]), trainer.rate)
    trainer.run(Stage("post-training", epochs, batches, losses, helpers=helpers))


def draw_pairs(targets: int, sources: int, rng: np.random.Generator) -> np.ndarray:
    """Return (n, 2) rows of the target posts followed by the source posts.

    Half of the pairs are mixed, in either order. Together they hold each target post about once.
    """
    count = max(2, 2 * targets // 3)
    mixed = count // 2
    own = np.resize(rng.permutation(targets), 2 * count - mixed)
    other = targets + np.resize(rng.permutation(sources), mixed)
    pairs = np.column_stack([own[:count], np.concatenate([own[count:], other])])
    return rng.permutation(rng.permuted(pairs, axis=1))


def mask(tokens: Tensor, allowed: Tensor, share: float, mask_token: int, words: int) -> tuple[Tensor, Tensor]:
    """Return what the encoder is shown, and the token to predict at each place, or -100 for none."""
    asked, fate = allowed & (torch.rand(len(tokens)) < share), torch.rand(len(tokens))
    other = torch.where(fate < _MASKED, mask_token, torch.randint(words, tokens.shape))
    return torch.where(asked & (fate < _MASKED + _REPLACED), other, tokens), torch.where(asked, tokens, _UNASKED)


class WordHead(nn.Module):
    """A masked language model's head alone. It runs only on the asked places, since it costs several layers' work."""

    def __init__(self, model: Any, embeddings: nn.Embedding, mask_token: int) -> None:
        super().__init__()
        self.model, self.mask, self.words = model, mask_token, embeddings.num_embeddings
        model.resize_token_embeddings(self.words, mean_resizing=False)  # for the token of links
        setattr(model, model.base_model_prefix, _Passing())
        model.get_output_embeddings().weight = embeddings.weight

    def forward(self, states: Tensor) -> Tensor:
        """From hidden states (n, width) to logits (n, words)."""
        return self.model(inputs_embeds=states[None]).logits[0]


class _Passing(nn.Module):
    """Stands where the head's own copy of the encoder stood, and hands it states that are already computed."""

    def forward(self, *_: Any, inputs_embeds: Tensor, **__: Any) -> Any:
        return transformers.modeling_outputs.BaseModelOutputWithPoolingAndCrossAttentions(inputs_embeds)
