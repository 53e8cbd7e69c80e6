"""A pretrained text encoder with its tokenizer."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from torch import Tensor, nn

from infodemic.errors import ModelError
from infodemic.models.embedding import LAYERS
from infodemic.models.hardware import batch_tokens_on, reuse_freed_memory, scoring_precision, use_onednn
from infodemic.models.tokens import Tokens, WindowTokenizer

log = logging.getLogger(__name__)

_LONGEST = 512
_LAYERED_LIKE_BERT = ("bert", "roberta", "xlm-roberta")
_first_token_only = ContextVar("first_token_only", default=False)


class _UnsuitableError(Exception):
    """Downloading it again would not help."""


class Encoder(nn.Module):
    def __init__(self, network: Any, pretrained: Any) -> None:
        super().__init__()
        self.network = network
        self._pretrained_tokenizer = pretrained
        self.mask_token: int | None = pretrained.mask_token_id
        # RoBERTa's positions start after its padding index, so two of them are not usable.
        positions = getattr(network.config, "max_position_embeddings", _LONGEST)
        positions = _LONGEST if positions >= _LONGEST or positions < 0 else positions - 2
        longest = int(min(positions, pretrained.model_max_length))
        self.tokenizer = WindowTokenizer(pretrained.backend_tokenizer.to_str(), pretrained.pad_token_id or 0, longest)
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
            if folder.is_dir():
                return cls._open(str(folder), local_files_only=True)
            # Given a model's name, the hub's client connects even when it is told to use only local files.
            if isinstance(config := try_to_load_from_cache(str(name), "config.json"), str):
                try:
                    return cls._open(str(Path(config).parent), local_files_only=True)
                except _UnsuitableError:
                    raise
                except Exception:
                    log.warning("The local copy of %s is incomplete or damaged.", name)
                    # One by one, since forcing the whole load fails on optional files that the model lacks.
                    for file in filter(Path.is_file, Path(config).parent.iterdir()):
                        hf_hub_download(str(name), file.name, force_download=True)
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
            raise _UnsuitableError(f"{config.model_type} generates text, and is not an encoder")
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
        try:
            self.network.save_pretrained(folder)
            self._pretrained_tokenizer.save_pretrained(folder)
        except Exception as error:  # safetensors and tokenizers each report a full disk in their own way
            raise OSError(f"Could not write the encoder ({error})") from None

    @property
    def width(self) -> int:
        return int(self.network.config.hidden_size)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @property
    def batch_tokens(self) -> int:
        """Tokens in a scoring batch, with padding."""
        config = self.network.config
        states = self.width * (getattr(config, "num_hidden_layers", 24) + 16)
        return batch_tokens_on(self.device, 4 * (states + 2 * _LONGEST * getattr(config, "num_attention_heads", 16)))

    @property
    def pass_overhead(self) -> int:
        """What one more pass through the network costs, in tokens. A GPU would rather pad."""
        return 150 if self.device.type == "cpu" else 5000

    def fingerprint(self) -> str:
        """Identify the weights, the tokenizer and the precision, whatever name or folder they came under."""
        digest = hashlib.sha256(self.tokenizer.definition().encode() + b"half" * (self.device.type != "cpu"))
        for _, weights in sorted(self.network.state_dict().items()):
            digest.update(weights.cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def tensors(self, sequences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return the padded ids and the mask, both (n, length), on the encoder's device."""
        ids, mask = (torch.from_numpy(array).to(self.device) for array in self.tokenizer.padded(sequences))
        return ids, mask

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Return the last hidden states (n, length, width)."""
        return self.network(input_ids=ids, attention_mask=mask).last_hidden_state

    def first_token(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Return the first token's last hidden state (n, width)."""
        before = _first_token_only.set(True)
        try:
            return self(ids, mask)[:, 0]
        finally:
            _first_token_only.reset(before)

    def token_sums(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Return the sum of the tokens at a third, two thirds and all of the depth (n, 3, width)."""
        with scoring_precision(self.device):
            states = self.network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        chosen = (states[round((len(states) - 1) * part / LAYERS)] for part in range(1, LAYERS + 1))
        return torch.cat([mask[:, None].float() @ layer.float() for layer in chosen], dim=1)

    @torch.inference_mode()
    def pooled(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self.token_sums(*self.tensors(sequences)).cpu().numpy()

    @contextmanager
    def plain_attention(self) -> Iterator[None]:
        """Attention as separate matrix products, in place of the fused kernel."""
        fused = self.network.config._attn_implementation
        self.network.set_attn_implementation("eager")
        try:
            yield
        finally:
            self.network.set_attn_implementation(fused)


def _drop_later_tokens(_: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """After the last layer's attention no token sees another, so three quarters of that layer's work can go."""
    return tuple(states[:, :1] for states in inputs) if _first_token_only.get() else inputs


def public_name(name: str) -> str:
    """The encoder's name for a manifest, which must not give away local paths."""
    folder = Path(name).expanduser()
    return f"local:{folder.resolve().name}" if folder.is_dir() else name
