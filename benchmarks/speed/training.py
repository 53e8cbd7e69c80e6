"""The cells on training: this loop beside the Transformers Trainer, and beside the CANMD authors' recipe."""

import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import transformers
from transformers.trainer_pt_utils import get_length_grouped_indices

from benchmarks.context import Context
from benchmarks.store import Row
from infodemic.detect.evaluation.metrics import balanced_accuracy
from infodemic.detect.methods.finetune.training import supervised
from infodemic.detect.methods.finetune.training.loop import Batch, Stage, Trainer
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.finetune.training.supervised import random_batches
from infodemic.detect.models.classifier import margins_of
from infodemic.encoders.devices import choose_device, training_precision
from infodemic.records.labelled import Labelled
from infodemic.text.cleaning import clean

BATCH = 24
_PADDED_AT_ONCE = 4  # a whole batch of 512 tokens each would not fit in a laptop's memory

Batches = list[list[int]]


def training(context: Context, encoder: str, steps: int) -> Row:
    posts = context.corpus("constraint:train")
    return speeds(posts, encoder, steps) | {"padded": _padded_speed(encoder, posts)}


def speeds(posts: Labelled, encoder: str, steps: int) -> Row:
    """Examples a second, after a step to warm up, on `steps` batches that stand for each recipe's whole epoch."""
    rng = np.random.default_rng(0)
    trainer = supervised.new_trainer(encoder, "light", TrainingSettings(), None)
    lengths = np.array([len(tokens) for tokens in supervised.tokens_of(trainer, posts.texts)])
    grouped = get_length_grouped_indices(lengths.tolist(), BATCH, generator=torch.Generator().manual_seed(0))

    def spread(batches: Batches, padded: bool = True) -> Batches:
        """Cut the epoch's batches, in order of size, into equal parts, and take from each one of its mean size."""
        whole = [rows for rows in batches if len(rows) == BATCH]
        sizes = np.array([lengths[rows].max() if padded else lengths[rows].sum() for rows in whole])
        parts = np.array_split(np.argsort(sizes, kind="stable"), steps)
        chosen = [whole[part[np.abs(sizes[part] - sizes[part].mean()).argmin()]] for part in parts]
        return [chosen[0], *chosen]

    own = [rows.tolist() for rows in random_batches(len(posts), BATCH, rng)]
    times = {"ours": _train_ours(trainer, posts, spread(own, padded=False))}
    del trainer
    times["dynamic"] = _train_peer(encoder, posts, spread(_cut(rng.permutation(len(posts)).tolist())))[0]
    times["grouped"] = _train_peer(encoder, posts, spread(_cut(grouped)))[0]
    return {name: steps * BATCH / (ends[-1] - ends[0]) for name, ends in times.items()}


def training_accuracy(context: Context, encoder: str, posts: int, rate: float, seeds: int) -> Row:
    """One epoch on the same posts at the same rate, by each loop."""
    pool, test = context.corpus("constraint:train"), context.corpus("constraint:validation")
    found: dict[str, list[float]] = {"ours": [], "dynamic": []}
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        taken = pool.take(rng.permutation(len(pool))[:posts])
        settings = TrainingSettings(learning_rate=rate, decay=True, seed=seed)
        trainer = supervised.new_trainer(encoder, "light", settings, None)
        _train_ours(trainer, taken, [rows.tolist() for rows in random_batches(len(taken), BATCH, rng)])
        margins = margins_of(trainer.logits(supervised.tokens_of(trainer, test.texts)))
        found["ours"].append(balanced_accuracy(test.labels, margins > 0))
        peer = _train_peer(encoder, taken, _cut(list(range(len(taken)))), learning_rate=rate, seed=seed)[1]
        rows = np.argsort([len(text) for text in test.texts]).tolist()
        logits = peer.predict(_examples(peer.processing_class, test, rows)).predictions
        found["dynamic"].append(balanced_accuracy(test.labels[rows], margins_of(logits) > 0))
    return {name: [round(value, 4) for value in values] for name, values in found.items()}


def _cut(rows: list[int]) -> Batches:
    return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]


def _train_ours(trainer: Trainer, posts: Labelled, batches: Batches) -> list[float]:
    """Return the time at which each step ended."""
    tokens, ends = supervised.tokens_of(trainer, posts.texts), []

    def losses(batch: Batch) -> Iterator[torch.Tensor]:
        yield trainer.loss(trainer.forward([tokens[i] for i in batch[0]])[0], posts.labels[batch[0]].tolist())
        ends.append(time.perf_counter())

    trainer.run(Stage("timed", 1, lambda _: [[rows] for rows in batches], losses))
    return ends


def _train_peer(encoder: str, posts: Labelled, batches: Batches, **options: Any) -> tuple[list[float], Any]:
    """The Trainer, at the precision of this loop."""
    tokenizer, ends = transformers.AutoTokenizer.from_pretrained(encoder), []

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_: Any, **__: Any) -> None:
            ends.append(time.perf_counter())

    device = choose_device()
    precision = training_precision(device, "auto")
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        arguments = transformers.TrainingArguments(
            folder,
            per_device_train_batch_size=BATCH,
            per_device_eval_batch_size=BATCH,
            num_train_epochs=1,
            train_sampling_strategy="sequential",
            bf16=precision == torch.bfloat16,
            fp16=precision == torch.float16,
            use_cpu=device.type == "cpu",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
            **options,
        )
        peer = transformers.Trainer(
            transformers.AutoModelForSequenceClassification.from_pretrained(encoder),
            arguments,
            train_dataset=_examples(tokenizer, posts, [row for rows in batches for row in rows]),
            processing_class=tokenizer,
            callbacks=[Clock()],
        )
        peer.train()
    return ends, peer


def _examples(tokenizer: Any, posts: Labelled, rows: list[int]) -> list[dict[str, Any]]:
    return [tokenizer(clean(posts.texts[i], "light"), truncation=True) | {"label": int(posts.labels[i])} for i in rows]


def _padded_speed(encoder: str, posts: Labelled) -> float:
    """fp32, with every post padded to the encoder's full length, so that each step costs the same."""
    device, tokenizer = choose_device(), transformers.AutoTokenizer.from_pretrained(encoder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(encoder).to(device).train()
    optimizer, size = torch.optim.AdamW(model.parameters(), 1e-5), min(512, model.config.max_position_embeddings)
    for count in (1, BATCH):  # the first warms up
        started = time.perf_counter()
        for start in range(0, count, _PADDED_AT_ONCE):
            part = posts.take(np.arange(start, min(count, start + _PADDED_AT_ONCE)))
            inputs = tokenizer(part.texts, padding="max_length", truncation=True, max_length=size, return_tensors="pt")
            model(**inputs.to(device), labels=torch.tensor(part.labels, device=device)).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0).item()
        optimizer.step()
        optimizer.zero_grad()
    return BATCH / (time.perf_counter() - started)
