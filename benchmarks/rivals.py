"""What a practitioner would try in place of this product."""

import sys
import tempfile
from contextlib import redirect_stdout
from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression

from infodemic.encoders.defaults import load_embedder
from infodemic.records.labelled import Labelled
from infodemic.text.cleaning import clean

_embedder = cache(load_embedder)


def logistic_regression(training: Labelled, test: list[str], encoder: str) -> np.ndarray:
    """Class-balanced logistic regression on the encoder's sentence embeddings. Return the test posts' flags."""
    embedder = _embedder(encoder)

    def embed(texts: list[str]) -> np.ndarray:
        return embedder([clean(text, "light") for text in texts])[:, -embedder.encoder.width :]

    return LogisticRegression(class_weight="balanced").fit(embed(training.texts), training.labels).predict(embed(test))


def setfit(training: Labelled, test: list[str], encoder: str, seed: int) -> np.ndarray:
    """SetFit with its own defaults and a class-balanced head."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    def prepare(texts: list[str]) -> list[str]:
        return [_embedder(encoder).prefix + clean(text, "light") for text in texts]

    model = SetFitModel.from_pretrained(encoder, head_params={"class_weight": "balanced"})
    data = Dataset.from_dict({"text": prepare(training.texts), "label": training.labels.tolist()})
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        arguments = TrainingArguments(
            output_dir=folder,
            seed=seed,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        Trainer(model, arguments, train_dataset=data).train()
    return np.asarray(model.predict(prepare(test), use_labels=False), dtype=np.int64)


def zero_shot(texts: list[str], model: str) -> np.ndarray:
    """Transformers' zero-shot pipeline, choosing between two names. Return each post's chance of the first."""
    from transformers import pipeline

    names = ["misinformation", "reliable information"]
    answers = pipeline("zero-shot-classification", model)([clean(text, "light") for text in texts], names)
    return np.array([answer["scores"][answer["labels"].index(names[0])] for answer in answers])
