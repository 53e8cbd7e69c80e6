"""A pretrained text encoder in PyTorch: for fine-tuning, for GPUs, and for architectures other than BERT's."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from infodemic.encoders.devices import Precision, batch_tokens_on, is_out_of_memory, scoring_precision
from infodemic.encoders.embedding import pooled_depths
from infodemic.encoders.hub import open_encoder, revision_of
from infodemic.encoders.published import digested_names, weights_digest
from infodemic.encoders.tokens import (
    LONGEST,
    Tokens,
    WindowTokenizer,
    length_groups,
    lengths_of,
    token_batches,
    usable_positions,
)

_LOCAL = {"local_files_only": True, "trust_remote_code": False}
_PACKABLE = ("bert", "roberta", "xlm-roberta")  # their layers are laid out as `_through` expects
_CPU_PASS_TOKENS, _GPU_PASS_TOKENS = 150, 5000  # set by eye
_MOST_KEPT_STATES = 4096 * 12 * 768
"""Tokens times layers times width, kept for one backward pass on a CPU. A post of 512 tokens takes 0.7 GB of
roberta-base in fp32, so this is under 6 GB, and a batch of tweets fits whole."""


def load_network(kind: Any, folder: str | Path) -> tuple[Any, list[str]]:
    """Return the model of a Transformers `Auto` class in fp32, and the weights that the folder lacks.

    Left to itself, Transformers fetches native code from the hub and runs it: by default on CUDA, and wherever
    `config.json` names a kernel for attention or experts, or a quantisation.
    """
    config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
    generates = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    fills_gaps = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    if getattr(config, "is_encoder_decoder", False) or (generates and not fills_gaps):
        raise ValueError(f"{config.model_type} generates text, and is not an encoder")
    if config.sub_configs or getattr(config, "quantization_config", None):
        raise ValueError("it is quantised, or made of several models")
    own_code = {"use_kernels": False, "attn_implementation": None, "experts_implementation": None}
    network, report = kind.from_pretrained(
        folder, config=config, dtype=torch.float32, output_loading_info=True, **own_code, **_LOCAL
    )
    return network, sorted(report["missing_keys"])


class Encoder(nn.Module):
    travels = False

    def __init__(self, network: Any, pretrained: Any, revision: str | None, precision: Precision) -> None:
        super().__init__()
        self.network = network
        self.revision = revision
        self.precision = precision
        self._pretrained_tokenizer = pretrained
        self.mask_token: int | None = pretrained.mask_token_id
        self.tokenizer = self._window_tokenizer()

    def _window_tokenizer(self) -> WindowTokenizer:
        pretrained = self._pretrained_tokenizer
        positions = getattr(self.network.config, "max_position_embeddings", LONGEST)
        longest = usable_positions(positions, pretrained.model_max_length)
        return WindowTokenizer(pretrained.backend_tokenizer.to_str(), pretrained.pad_token_id or 0, longest)

    def add_token(self, text: str) -> None:
        """Read `text` as one token, whose embedding starts at random."""
        self._pretrained_tokenizer.add_tokens([transformers.AddedToken(text, lstrip=True, normalized=False)])
        if len(self._pretrained_tokenizer) > self.network.get_input_embeddings().num_embeddings:
            self.network.resize_token_embeddings(len(self._pretrained_tokenizer), mean_resizing=False)
        self.tokenizer = self._window_tokenizer()

    @classmethod
    def load(cls, name: str | Path) -> "Encoder":
        """Open a folder or a Hugging Face model, on the CPU."""
        return open_encoder(name, cls.open)

    @classmethod
    def open(cls, folder: Path, precision: Precision = "mixed") -> "Encoder":
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
            with torch.random.fork_rng(devices=[]):
                network, missing = load_network(transformers.AutoModel, folder)
        except Exception as error:  # torch, the tokenizers and safetensors each have their own kinds
            if is_out_of_memory(error):
                raise
            raise ValueError(str(error)) from None
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise ValueError(f"{type(tokenizer).__name__} is not supported, since it has no tokenizer.json form")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("its tokenizer's vocabulary is missing")
        if needed := [key for key in missing if "pooler" not in key]:
            raise ValueError(f"its weights lack {needed[0]}")
        if missing:
            for weights in network.pooler.parameters():  # unused here, but random weights would differ on each load
                nn.init.zeros_(weights)
        return cls(network, tokenizer, revision_of(folder), precision).eval()

    def save(self, folder: Path) -> None:
        try:
            self.network.save_pretrained(folder)
            self._pretrained_tokenizer.save_pretrained(folder)
        except Exception as error:  # safetensors and tokenizers each report a full disk in their own way
            raise OSError(f"Could not write the encoder ({error})") from None
        for path in folder.glob("*.safetensors"):  # safetensors makes its files private, whatever the umask
            shutil.copymode(folder / "config.json", path)

    @property
    def width(self) -> int:
        return int(self.network.config.hidden_size)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @property
    def batch_tokens(self) -> int:
        """Tokens in a scoring batch, with padding."""
        # A generous guess at a token's fp32 values: its state in each layer, 16 more at work, and its attention scores.
        # A configuration that names no sizes is taken to be as large as BERT-large.
        config = self.network.config
        states = self.width * (getattr(config, "num_hidden_layers", 24) + 16)
        return batch_tokens_on(self.device, 4 * (states + 2 * LONGEST * getattr(config, "num_attention_heads", 16)))

    @property
    def pass_overhead(self) -> int:
        """What one more pass through the network costs, in tokens. A GPU would rather pad."""
        return _CPU_PASS_TOKENS if self.device.type == "cpu" else _GPU_PASS_TOKENS

    @property
    def digest(self) -> str:
        weights = self.network.state_dict()
        return weights_digest(weights[name].cpu().numpy() for name in digested_names(weights))

    def fingerprint(self) -> str:
        halved = self.device.type != "cpu" and self.precision != "fp32"
        return self.tokenizer.fingerprint(self.digest, self.tokenizer.max_tokens, halved)

    def tensors(self, sequences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return the padded ids and the mask, both (n, length), on the encoder's device."""
        ids, mask = (torch.from_numpy(array).to(self.device) for array in self.tokenizer.padded(sequences))
        return ids, mask

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Return the last hidden states (n, length, width)."""
        return self.network(input_ids=ids, attention_mask=mask).last_hidden_state

    def first_token(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Return the first token's last hidden state (n, width)."""
        return self(ids, mask)[:, 0]

    def first_token_of_each(self, sequences: Sequence[Tokens]) -> Tensor:
        """As `first_token`, with little or no padding: the sequences are packed, or else grouped by length."""
        config = self.network.config
        if self.device.type == "cpu" and config.model_type in _PACKABLE and not config.is_decoder:
            passes = self.passes(sequences, partial(_packed_first_tokens, self.network), packs=True)
        else:
            passes = self.passes(sequences, lambda group: self.first_token(*self.tensors(group)))
        groups, firsts = zip(*passes, strict=True)
        return torch.cat(firsts)[np.argsort(np.concatenate(groups))]

    def passes(
        self, sequences: Sequence[Tokens], through: Callable[[list[Tokens]], Tensor], packs: bool = False
    ) -> list[tuple[np.ndarray, Tensor]]:
        """Return each group of rows, with what `through` gives for them. Unless it `packs`, they are of like length.

        A batch that is too large to train on whole keeps nothing: the backward pass computes each group again.
        """
        lengths, layers = lengths_of(sequences), getattr(self.network.config, "num_hidden_layers", 24)
        most = _MOST_KEPT_STATES // (layers * self.width)
        if self.device.type == "cpu" and torch.is_grad_enabled() and lengths.sum() > most:
            groups, through = token_batches(lengths, most // 2), partial(checkpoint, through, use_reentrant=False)
        else:
            groups = [np.arange(len(lengths))] if packs else length_groups(lengths, self.pass_overhead)
        return [(group, through([sequences[i] for i in group])) for group in groups]

    def token_sums(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Return the sum of the tokens at a third, two thirds and all of the depth (n, 3, width)."""
        with scoring_precision(self.device, self.precision):
            states = self.network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        chosen = (states[depth] for depth in pooled_depths(len(states) - 1))
        return torch.cat([mask[:, None].float() @ layer.float() for layer in chosen], dim=1)

    @torch.inference_mode()
    def pooled(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self.token_sums(*self.tensors(sequences)).cpu().numpy()

    @torch.inference_mode()
    def first_tokens(self, sequences: Sequence[Tokens]) -> np.ndarray:
        with scoring_precision(self.device, self.precision):
            return self.first_token_of_each(sequences).float().cpu().numpy()


def _packed_first_tokens(network: Any, sequences: Sequence[Tokens]) -> Tensor:
    """Return each sequence's first token after the last layer (n, width).

    On a CPU padding costs as much as text does. So the sequences lie end to end, and each weight takes part in one
    large product. The last layer computes only the tokens that are returned.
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
