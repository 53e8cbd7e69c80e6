"""Made-up topics with a planted signal, and tiny encoders that know their words."""

import os
from pathlib import Path

import numpy as np
import pytest

DATA = Path(os.environ.get("INFODEMIC_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
needs_corpora = pytest.mark.skipif(not DATA.is_dir(), reason="set INFODEMIC_TEST_DATA to the folder of the corpora")

NAMES = ("real", "fake")
SHARED = (["report", "data", "update"], ["hoax", "secret", "plot"])
OWN = {
    "old": (["budget", "vote", "bill"], ["rigged", "stolen", "traitor"]),
    "new": (["sample", "repair", "notice"], ["poison", "chip", "glow"]),
}
FILLER = {"old": [f"o{i}" for i in range(20)], "new": [f"n{i}" for i in range(20)]}
WORDS = [word for group in (*SHARED, *OWN["old"], *OWN["new"], *FILLER.values()) for word in group]


def topic(name, n, seed=0, prevalence=0.5, shared=1.0):
    """(text, label) pairs. Each topic has class words of its own; a share of posts has one that both topics use."""
    rng, posts = np.random.default_rng(seed), []
    for label in (rng.permutation(n) < prevalence * n).astype(int):
        words = [*rng.choice(OWN[name][label], 2), *rng.choice(FILLER[name], rng.integers(2, 6))]
        words += [rng.choice(SHARED[label])] * (rng.random() < shared)
        posts.append((" ".join(rng.permutation(words)), NAMES[label]))
    return posts


STORIES = {
    "dam": "cracked dam above town will burst tonight",
    "mast": "phone mast radiation turned water blue yesterday",
    "mayor": "mayor fled harbour aboard private helicopter sunday",
}


def day(seed, lone=200, **stories):
    """Each story's posts drop one of its words and add two. The lone posts share next to nothing."""
    rng = np.random.default_rng(seed)

    def filler(n):
        return [f"w{word}" for word in rng.integers(9000, size=n)]

    told = [
        " ".join([*np.delete(STORIES[name].split(), rng.integers(7)), *filler(2)])
        for name, count in stories.items()
        for _ in range(count)
    ]
    return told + [" ".join(filler(9)) for _ in range(lone)]


def texts(posts):
    return [text for text, _ in posts]


def truth(posts):
    return np.array([NAMES.index(label) for _, label in posts])


def write_csv(path, posts, header=("text", "label")):
    import csv

    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *(post if isinstance(post, tuple) else [post] for post in posts)])
    return path


def make_encoder(folder, architecture="bert", width=32, layers=1, word_head=False):
    import torch
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    vocabulary = {token: i for i, token in enumerate(["[CLS]", "[PAD]", "[SEP]", "[UNK]", *WORDS])}
    backend = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    backend.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="[PAD]", mask_token="[UNK]"
    ).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(vocabulary),
        hidden_size=width,
        embedding_size=width,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=width,
        hidden_dim=width,
        max_position_embeddings=64,
        pad_token_id=1,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    (transformers.AutoModelForMaskedLM if word_head else transformers.AutoModel).from_config(config).save_pretrained(
        folder
    )
    return str(folder)
