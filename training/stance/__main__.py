"""Remake the stance models' weights: `python -m training.stance`. It needs the `train` extra, and no corpus."""

import logging
from random import Random

import safetensors.numpy
import torch
import transformers

from infodemic.claims.stance_models import Arrays, weights_file
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_embedder
from training.stance import linear, network
from training.stance.texts import Topic, linear_examples, mismatched_pairs, read_topics, varied_pairs

LINEAR_EPOCHS, PAIR_EPOCHS = 2, 3


def topics_for(encoder: str | None) -> list[Topic]:
    """The held-out topics stay out, so that settings can be chosen on them."""
    topics = [topic for topic in read_topics() if not topic.is_held_out]
    return [topic for topic in topics if topic.language == "en" or encoder != ENGLISH_ENCODER]


def linear_weights(encoder: str | None) -> Arrays:
    embedder = load_embedder(encoder, device="cpu") if encoder else None
    return linear.fit(linear_examples(topics_for(encoder), LINEAR_EPOCHS, Random(0)), embedder)


def pair_weights(encoder: str) -> Arrays:
    topics, random = topics_for(encoder), Random(0)
    epochs = [varied_pairs(topics, random) + mismatched_pairs(topics, random) for _ in range(PAIR_EPOCHS)]
    return network.train(encoder, load_embedder(encoder, device="cpu").encoder.tokenizer, epochs, random)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    transformers.logging.set_verbosity_error()
    torch.set_num_threads(1)
    for name in (None, ENGLISH_ENCODER, MULTILINGUAL_ENCODER):
        weights = linear_weights(name) | (pair_weights(name) if name else {})
        weights_file(name).write_bytes(safetensors.numpy.save(weights))
