"""The corpora, and the size of the grid: the paper's, or one for two cores."""

from dataclasses import dataclass, replace

from infodemic.bench.context import Context
from infodemic.methods.fast.encoders import ENGLISH_ENCODER
from infodemic.methods.finetune.plain import PAPER_ENCODER

TITLES = {"source-only": "no adaptation", "daat": "DAAT", "eada": "EADA", "canmd": "CANMD"}
"""Of the methods that fine-tune."""


@dataclass(frozen=True)
class Corpus:
    title: str
    train: str
    validation: str
    test: str


def _corpus(name: str, title: str, prefix: str = "") -> Corpus:
    return Corpus(title, *(f"{name}:{prefix}{split}" for split in ("train", "validation", "test")))


SOURCES = {
    "fever": _corpus("fever", "FEVER"),
    "gettingreal": _corpus("gettingreal", "GettingReal"),
    "gossipcop": _corpus("gossipcop", "GossipCop"),
    "liar": _corpus("liar", "LIAR"),
    "pheme": _corpus("pheme", "PHEME"),
}
PAPER_TARGETS = {
    "coaid": _corpus("coaid", "CoAID"),
    "constraint": Corpus("Constraint", "constraint:train90", "constraint:train10", "constraint:validation"),
    "antivax": _corpus("antivax", "ANTiVax"),
}
TARGETS = PAPER_TARGETS | {"coaid-unique": _corpus("coaid", "CoAID, de-duplicated", "unique-")}
CORPORA = SOURCES | TARGETS

ABLATIONS: dict[str, dict[str, object]] = {
    "no label correction": {"label_correction": "off"},
    "no contrastive term (λ = 0)": {"contrastive_weight": 0.0},
    "sampling that ignores class": {"sampling": "random"},
}


@dataclass(frozen=True)
class Profile:
    encoder: str
    sources: tuple[str, ...]
    """Of the methods that fine-tune. The default method runs on every source."""
    ablated: tuple[str, ...]
    """The targets of the ablations and sweeps."""
    fine_tuned: tuple[str, ...]
    """The corpora on which the encoder is fine-tuned for Table 2."""
    deduplicated: tuple[str, ...]
    """The methods that also adapt to CoAID without its repeats."""
    weights: tuple[float, ...]
    thresholds: tuple[float, ...]
    seeds: int
    """Of the comparison with and without the contrastive term. All else has one."""
    full_size_encoder: str | None = None
    """For one cell at the paper's size, with `FULL_SIZE_EPOCHS`."""
    frozen_encoder: str = ENGLISH_ENCODER


FULL_SIZE_EPOCHS = 2
_PROFILES = {
    "paper": Profile(
        encoder=PAPER_ENCODER,
        sources=tuple(SOURCES),
        ablated=tuple(PAPER_TARGETS),
        fine_tuned=tuple(CORPORA),
        deduplicated=tuple(TITLES),
        weights=(0.001, 0.005, 0.05),
        thresholds=(0.7, 0.8),
        seeds=3,
    ),
    "cpu": Profile(
        encoder="sentence-transformers/paraphrase-MiniLM-L3-v2",
        sources=("liar",),
        ablated=("constraint",),
        fine_tuned=(),
        deduplicated=("source-only", "canmd"),
        weights=(0.001, 0.05),
        thresholds=(0.7, 0.8),
        seeds=2,
        full_size_encoder=PAPER_ENCODER,
    ),
}


def profile_of(context: Context) -> Profile:
    profile, encoder = _PROFILES[context.profile], context.encoder
    if encoder is None:
        return profile
    return replace(profile, encoder=encoder, frozen_encoder=encoder, full_size_encoder=None)
