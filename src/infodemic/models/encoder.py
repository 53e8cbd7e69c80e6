"""A pretrained text encoder with its tokenizer."""

import hashlib
import logging
from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from infodemic.errors import ModelError
from infodemic.models.hardware import reuse_freed_memory, use_onednn

log = logging.getLogger(__name__)

Tokens = list[int]
_LONGEST = 512
_LAYERED_LIKE_BERT = ("bert", "roberta", "xlm-roberta")
_first_token_only = ContextVar("first_token_only", default=False)


class Encoder(nn.Module):
    def __init__(self, network: Any, tokenizer: Any) -> None:
        super().__init__()
        self.network = network
        self._tokenizer = tokenizer
        # A private copy that is never reconfigured, so that any number of threads may use it.
        self._splitter = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._splitter.no_truncation()
        self._splitter.no_padding()
        self._splitter.encode_special_tokens = True  # "[SEP]" typed in a post is text
        probe = self._splitter.encode("a")
        words = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening, self._closing = probe.ids[: words[0]], probe.ids[words[-1] + 1 :]
        self._padding = tokenizer.pad_token_id or 0
        self.mask_token: int | None = tokenizer.mask_token_id
        # RoBERTa's positions start after its padding index, so two of them are not usable.
        positions = getattr(network.config, "max_position_embeddings", _LONGEST)
        positions = _LONGEST if positions >= _LONGEST or positions < 0 else positions - 2
        self.max_tokens = int(min(positions, tokenizer.model_max_length))
        if network.config.model_type in _LAYERED_LIKE_BERT:
            network.encoder.layer[-1].attention.output.register_forward_pre_hook(_drop_later_tokens)
        use_onednn(network)
        reuse_freed_memory()

    @classmethod
    def load(cls, name: str | Path) -> "Encoder":
        """Open a folder or a Hugging Face model. It connects only if there is no local copy."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = Path(name).expanduser()
        try:
            try:
                return cls._open(str(folder if folder.is_dir() else name), local_files_only=True)
            except Exception:
                if folder.is_dir():
                    raise
                log.info("Downloading the encoder %s", name)
                return cls._open(str(name), local_files_only=False)
        except Exception as error:  # the hub, the tokenizer and safetensors each have their own kinds
            cause = str(error).strip().partition("\n")[0][:200]
            raise ModelError(
                f"Could not load the encoder {str(name)!r} ({cause}). Check its name and the network, or give "
                "--encoder a folder that holds a Hugging Face text encoder."
            ) from None

    @classmethod
    def _open(cls, name: str, local_files_only: bool) -> "Encoder":
        options = {"local_files_only": local_files_only, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(name, **options)
        generates = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        fills_gaps = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
        if getattr(config, "is_encoder_decoder", False) or (generates and not fills_gaps):
            raise ValueError(f"{config.model_type} generates text, and is not an encoder")
        with torch.random.fork_rng(devices=[]):
            network, report = transformers.AutoModel.from_pretrained(
                name, config=config, dtype=torch.float32, output_loading_info=True, **options
            )
        if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise ValueError(f"its weights lack {missing[0]}")
        if any("pooler" in key for key in report["missing_keys"]):
            for weights in network.pooler.parameters():  # unused here, but random weights would differ on each load
                nn.init.zeros_(weights)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("its tokenizer's vocabulary is missing")
        return cls(network, tokenizer).eval()

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    @property
    def width(self) -> int:
        return int(self.network.config.hidden_size)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @property
    def batch_tokens(self) -> int:
        """Tokens in a scoring batch. A CPU is fastest while the activations fit in its cache."""
        return 1024 if self.device.type == "cpu" else 16_384

    @property
    def pass_overhead(self) -> int:
        """What one more pass through the network costs, in tokens. A GPU would rather pad."""
        return 150 if self.device.type == "cpu" else 5000

    def fingerprint(self) -> str:
        """Identify the weights and the tokenizer, whatever name or folder they came under."""
        digest = hashlib.sha256(self._splitter.to_str().encode())
        for _, weights in sorted(self.network.state_dict().items()):
            digest.update(weights.cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def windows(self, texts: Sequence[str], size: int, most: int = 1, prefix: str = "") -> list[list[Tokens]]:
        """Cut each text into sequences of at most `size` tokens, and keep the first `most` of them."""
        opening = self._opening + (self._splitter.encode(prefix, add_special_tokens=False).ids if prefix else [])
        room = min(size, self.max_tokens) - len(opening) - len(self._closing)
        result = []
        for start in range(0, len(texts), 1024):
            for encoding in self._splitter.encode_batch_fast(texts[start : start + 1024], add_special_tokens=False):
                ids = encoding.ids[: room * most]
                pieces = np.array_split(np.array(ids, dtype=np.int64), max(1, -(-len(ids) // room)))
                result.append([opening + piece.tolist() + self._closing for piece in pieces])
        return result

    def pair(self, first: Tokens, second: Tokens, size: int) -> tuple[Tokens, list[int]]:
        """Join two sequences in at most `size` tokens. Also say whose each token is: 1, 2, or 0 for a special one."""
        opening, closing = self._opening, self._closing
        room = (min(size, self.max_tokens) - len(opening) - 2 * len(closing)) // 2
        a, b = (tokens[len(opening) : len(tokens) - len(closing)][:room] for tokens in (first, second))
        parts = [(opening, 0), (a, 1), (closing, 0), (b, 2), (closing, 0)]
        return [token for part, _ in parts for token in part], [owner for part, owner in parts for _ in part]

    def forward(self, sequences: Sequence[Tokens], all_layers: bool = False) -> tuple[Sequence[Tensor], Tensor]:
        """Return the hidden states (n, length, width), the last layer last, and the mask (n, length)."""
        lengths = [len(sequence) for sequence in sequences]
        padded = [sequence + [self._padding] * (max(lengths) - len(sequence)) for sequence in sequences]
        ids = torch.tensor(padded, device=self.device)
        mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long().to(self.device)
        output = self.network(input_ids=ids, attention_mask=mask, output_hidden_states=all_layers)
        return (output.hidden_states if all_layers else [output.last_hidden_state]), mask

    def first_states(self, sequences: Sequence[Tokens]) -> Tensor:
        """Return the first token's last hidden state (n, width)."""
        before = _first_token_only.set(True)
        try:
            return self(sequences)[0][-1][:, 0]
        finally:
            _first_token_only.reset(before)


def _drop_later_tokens(_: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """After the last layer's attention no token sees another, so three quarters of that layer's work can go."""
    return tuple(states[:, :1] for states in inputs) if _first_token_only.get() else inputs


def public_name(name: str) -> str:
    """The encoder's name for a manifest, which must not give away local paths."""
    folder = Path(name).expanduser()
    return f"local:{folder.resolve().name}" if folder.is_dir() else name
