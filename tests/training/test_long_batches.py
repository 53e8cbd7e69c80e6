"""A batch of long posts trains in bounded memory, and learns what it would whole."""

import numpy as np
import pytest
import torch
from planted import make_encoder, texts, topic

import infodemic
from infodemic.encoders import encoder as encoders
from infodemic.encoders.encoder import Encoder

POSTS = [np.random.default_rng(n).integers(4, 40, n).tolist() for n in range(30, 62)]
FEW_STATES = 200 * 2 * 32


def step(encoder):
    """The features, the gradient, and the bytes that were kept for it."""
    kept = []
    encoder.zero_grad()
    with torch.autograd.graph.saved_tensors_hooks(lambda one: kept.append(one.nbytes) or one, lambda one: one):
        features = encoder.first_token_of_each(POSTS)
    (features[:, 0] * torch.arange(len(POSTS))).sum().backward()
    return features.detach(), encoder.network.get_input_embeddings().weight.grad.clone(), sum(kept)


@pytest.mark.parametrize("architecture", ["bert", "electra"], ids=["packed", "padded"])
def test_it_keeps_next_to_nothing_and_gives_the_same_gradient(tmp_path, monkeypatch, architecture):
    encoder = Encoder.load(make_encoder(tmp_path, architecture, layers=2))
    features, gradient, kept = step(encoder)
    monkeypatch.setattr(encoders, "_MOST_KEPT_STATES", FEW_STATES)
    features_in_parts, gradient_in_parts, kept_in_parts = step(encoder)
    assert torch.allclose(features_in_parts, features, atol=1e-4) and kept_in_parts < kept / 100
    assert torch.allclose(gradient_in_parts, gradient, atol=1e-4 * gradient.abs().max())


@pytest.mark.parametrize("mixed", [False, True], ids=["fp32", "bf16"])
def test_the_backward_pass_sees_the_same_dropout(tmp_path, monkeypatch, mixed):
    encoder, gradients = Encoder.load(make_encoder(tmp_path, layers=2)).train(), []
    monkeypatch.setattr(encoders, "_MOST_KEPT_STATES", FEW_STATES)
    for checkpoint in (encoders.checkpoint, lambda through, group, use_reentrant: through(group)):
        monkeypatch.setattr(encoders, "checkpoint", checkpoint)
        torch.manual_seed(0)
        encoder.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
            features = encoder.first_token_of_each(POSTS)
        features[:, 0].float().sum().backward()
        gradients.append(encoder.network.get_input_embeddings().weight.grad.clone())
    assert torch.allclose(*gradients, atol=1e-5)


def test_daats_post_training_is_bounded_too(tmp_path, monkeypatch):
    encoder, tokens, real = make_encoder(tmp_path, word_head=True), [], Encoder.forward
    monkeypatch.setattr(encoders, "_MOST_KEPT_STATES", 100 * 32)
    monkeypatch.setattr(Encoder, "forward", lambda self, ids, mask: tokens.append(ids.numel()) or real(self, ids, mask))
    adapted = infodemic.adapt(texts(topic("new", 72)), topic("old", 200), method="daat", encoder=encoder, epochs=2)
    assert adapted.card.details["post_trained"] and 0 < max(tokens) <= 50
