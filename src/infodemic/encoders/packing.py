"""A batch through BERT or RoBERTa with no padding, for a CPU, where padding costs as much as text does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from infodemic.encoders.tokens import Tokens


def can_pack(network: Any) -> bool:
    return network.config.model_type in ("bert", "roberta", "xlm-roberta") and not network.config.is_decoder


def packed_first_tokens(network: Any, sequences: Sequence[Tokens]) -> Tensor:
    """Return each sequence's first token after the last layer (n, width).

    The sequences lie end to end, so that each weight takes part in one large product. The last layer computes only the
    tokens that are returned.
    """
    lengths = [len(sequence) for sequence in sequences]
    first_place = 0 if network.config.model_type == "bert" else network.config.pad_token_id + 1
    places = torch.cat([torch.arange(length) for length in lengths]) + first_place
    ids = torch.from_numpy(np.concatenate(sequences))
    states = network.embeddings(input_ids=ids[None], position_ids=places[None])[0]
    *layers, last = network.encoder.layer
    for layer in layers:
        states = _through(layer, states, lengths, states, lengths)
    return _through(last, states[places == first_place], [1] * len(lengths), states, lengths)


def _through(layer: Any, asking: Tensor, asking_lengths: list[int], states: Tensor, lengths: list[int]) -> Tensor:
    """One layer, for the tokens `asking`. Each attends to the `states` of its own sequence."""
    attention = layer.attention.self

    def by_head(values: Tensor, sizes: list[int]) -> tuple[Tensor, ...]:
        return values.unflatten(1, (attention.num_attention_heads, -1)).transpose(0, 1).split(sizes, dim=1)

    queries = by_head(attention.query(asking) * attention.attention_head_size**-0.5, asking_lengths)
    keys, values = by_head(attention.key(states), lengths), by_head(attention.value(states), lengths)
    mixed = [attention.dropout((q @ k.mT).softmax(2)) @ v for q, k, v in zip(queries, keys, values, strict=True)]
    attended = layer.attention.output(torch.cat(mixed, dim=1).transpose(0, 1).flatten(1), asking)
    return layer.output(layer.intermediate(attended), attended)
