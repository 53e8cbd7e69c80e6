"""Loading an encoder that will not be trained: on ONNX Runtime where that can run it, and else on PyTorch."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from infodemic.encoders.bert import BertEncoder
from infodemic.encoders.devices import Precision, choose_device, uses_gpu
from infodemic.encoders.hub import open_encoder
from infodemic.extras import require_extra

if TYPE_CHECKING:
    from infodemic.encoders.encoder import Encoder

FrozenEncoder: TypeAlias = "BertEncoder | Encoder"


def load_frozen(name: str | Path, device: str, precision: Precision = "mixed") -> FrozenEncoder:
    on_gpu = uses_gpu(device)

    def open_folder(folder: Path) -> FrozenEncoder:
        if not on_gpu and (encoder := BertEncoder.open(folder, precision)):
            return encoder
        require_extra("transformers", "train", "An encoder other than a BERT with model.safetensors and tokenizer.json")
        from infodemic.encoders.encoder import Encoder

        return Encoder.open(folder, precision).to(choose_device(device))

    return open_encoder(name, open_folder)


def save_encoder(encoder: FrozenEncoder, detector: Path) -> dict[str, Any]:
    """Write a detector's encoder, and return what its manifest must keep."""
    encoder.save(detector / "encoder")
    return {"revision": encoder.revision, "precision": encoder.precision}


def saved_encoder(detector: Path, config: dict[str, Any], device: str) -> FrozenEncoder:
    encoder = load_frozen(detector / "encoder", device, config.get("precision", "mixed"))
    encoder.revision = config.get("revision")
    return encoder
