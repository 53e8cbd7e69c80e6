"""The corpora, and the size of the grid: the paper's, or one for two cores."""

from dataclasses import dataclass, field, replace

from benchmarks.context import Context
from infodemic.detect.methods import methods_for
from infodemic.detect.methods.finetune.plain import PAPER_ENCODER
from infodemic.encoders.defaults import ENGLISH_ENCODER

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

UNABLATED: dict[str, object] = {"confidence_threshold": 0.6}
"""The paper's τ, which is the default without the correction."""
ABLATIONS = {
    "no label correction": UNABLATED | {"label_correction": "off"},
    "sampling that ignores class": UNABLATED | {"sampling": "random"},
}


@dataclass(frozen=True)
class Sweep:
    method: str
    setting: str
    symbol: str
    values: tuple[float, ...]


SWEEPS = (
    Sweep("canmd", "confidence_threshold", "τ", (0.6, 0.7, 0.8)),
    Sweep("canmd", "contrastive_weight", "λ", (0.0, 0.01, 0.05)),
    Sweep("eada", "energy_weight", "γ", (0.0, 0.01, 0.1)),
    Sweep("daat", "reversal_weight", "reversal", (0.1, 1.0)),
)


def settings_of(method: str, **changes: object) -> dict[str, object]:
    """The tuned settings are spelled out, so that a row never outlives a change of their defaults."""
    fields = methods_for("adapt")[method].settings.model_fields
    names = [*(sweep.setting for sweep in SWEEPS), "teacher", "energy_margin"]
    return {name: fields[name].default for name in names if name in fields} | changes


@dataclass(frozen=True)
class Size:
    """How large a run is. None is the default number of epochs, or every post."""

    encoder: str
    source_epochs: int | None = None
    epochs: int | None = None
    """Of CANMD's adapting."""
    adversarial_epochs: int | None = None
    """Of each later stage of DAAT and EADA."""
    target_posts: int | None = None


@dataclass(frozen=True)
class Series:
    """Runs that may be compared with each other."""

    size: Size
    methods: tuple[str, ...]
    targets: tuple[str, ...]
    seeds: int
    source_seeds: int
    """Further seeds share these models of the source."""
    recipe: dict[str, dict[str, object]] = field(default_factory=dict)
    """Each method's changes to its defaults."""

    def settings_of(self, method: str, **changes: object) -> dict[str, object]:
        return settings_of(method, **self.recipe.get(method, {}) | changes)


@dataclass(frozen=True)
class Profile:
    series: tuple[Series, ...]
    """The first has the sweeps of its methods, the ablations and the maps."""
    sources: tuple[str, ...]
    """Of the methods that fine-tune. The default method runs on every source."""
    ablated: tuple[str, ...]
    fine_tuned: tuple[str, ...]
    """The corpora on which the encoder is fine-tuned for Table 2."""
    frozen_encoder: str = ENGLISH_ENCODER

    @property
    def sweeps(self) -> list[Sweep]:
        return [sweep for sweep in SWEEPS if sweep.method in self.series[0].methods]


_SMALL = Size("sentence-transformers/paraphrase-MiniLM-L3-v2", 1, 2, 1, 2000)
_WITH_WORD_HEAD = Size("distilbert/distilroberta-base", 1, None, 1, 1000)
_AS_PUBLISHED: dict[str, dict[str, object]] = {"canmd": {"teacher": "source"}, "eada": {"energy_margin": 4.0}}
_TAUGHT: dict[str, dict[str, object]] = {"canmd": {"teacher": "fast"}}
_IN_ROUNDS: dict[str, dict[str, object]] = {"canmd": {"teacher": "source", "round_posts": 2000}}
_CANMD, _ALL = ("source-only", "canmd"), tuple(PAPER_TARGETS)
_PROFILES = {
    "paper": Profile(
        series=(
            Series(Size(PAPER_ENCODER), tuple(TITLES), tuple(TARGETS), 3, 3, {"canmd": {"teacher": "source"}}),
            Series(Size(PAPER_ENCODER), _CANMD, _ALL, 3, 3, _TAUGHT),
        ),
        sources=tuple(SOURCES),
        ablated=tuple(PAPER_TARGETS),
        fine_tuned=tuple(CORPORA),
    ),
    "cpu": Profile(
        series=(
            Series(_SMALL, ("source-only", "eada", "canmd"), _ALL, 3, 3, _AS_PUBLISHED),
            Series(replace(_SMALL, epochs=3), ("source-only", "eada", "canmd"), _ALL, 3, 3),
            Series(_WITH_WORD_HEAD, ("source-only", "daat"), _ALL, 3, 1),
            Series(Size(ENGLISH_ENCODER, 1, 3), _CANMD, _ALL, 1, 1, _TAUGHT),
            # Each target's labels chose between one epoch on the source and two, on the first seed.
            Series(Size(PAPER_ENCODER, 2, 2), _CANMD, ("antivax",), 1, 1, _IN_ROUNDS),
            Series(Size(PAPER_ENCODER, 1, 2), _CANMD, ("coaid",), 1, 1, _IN_ROUNDS),
            Series(Size(PAPER_ENCODER, 1, 3), _CANMD, ("constraint",), 3, 3, _IN_ROUNDS),
        ),
        sources=("liar",),
        ablated=("constraint",),
        fine_tuned=(),
    ),
}


def profile_of(context: Context) -> Profile:
    profile, encoder = _PROFILES[context.profile], context.encoder
    if encoder is None:
        return profile
    first = profile.series[0]
    return replace(profile, series=(replace(first, size=replace(first.size, encoder=encoder)),), frozen_encoder=encoder)
