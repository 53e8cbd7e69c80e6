"""Fictional texts on invented topics, model-written and model-labelled, from which the built-in score is learned."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

TEXTS = Path(__file__).with_name("texts.csv")
LEARNED = Path(__file__).with_name("learned.safetensors")


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    topics: np.ndarray
    genres: np.ndarray
    kinds: np.ndarray
    is_misinfo: np.ndarray


def read_examples(english_only: bool, most: int | None = None) -> Examples:
    with TEXTS.open(encoding="utf-8", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row["language"] == "en" or not english_only]
    rows = [rows[i] for i in np.sort(np.random.RandomState(0).permutation(len(rows))[:most])]
    topics, genres, kinds, labels = (
        np.array([row[key] for row in rows]) for key in ("topic", "genre", "kind", "label")
    )
    return Examples([row["text"] for row in rows], topics, genres, kinds, labels == "misinformation")
