import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from planted import make_encoder, texts, topic, truth

import infodemic
from infodemic.detect.methods import methods_for
from infodemic.detect.methods.finetune.plain import PAPER_ENCODER
from infodemic.detect.methods.finetune.training import loop, supervised
from infodemic.detect.methods.finetune.training.adaptation import class_aware_batches, reach_of_chance
from infodemic.detect.methods.finetune.training.checkpoints import Score, best_epoch
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Task
from infodemic.encoders.defaults import MULTILINGUAL_ENCODER
from infodemic.encoders.devices import batch_tokens_on, has_fast_bf16
from infodemic.encoders.encoder import Encoder
from infodemic.encoders.tokens import equal_length_batches, length_groups, token_batches
from infodemic.records.labelled import Labelled

LABELS = st.lists(st.integers(0, 1), max_size=60)


@given(LABELS, LABELS, st.integers(1, 30))
def test_class_counts_match_exactly(target, source, size):
    target, source = np.array([1, *target]), np.array([0, 1, *source])
    batches = class_aware_batches(target, source, size, np.random.default_rng(0))
    assert all(target[t].tolist() == source[s].tolist() and len(t) <= size for t, s in batches)
    assert sorted(np.concatenate([t for t, _ in batches])) == list(range(len(target)))


@given(st.lists(st.integers(1, 300), min_size=1, max_size=60))
def test_every_batching_covers_each_row_once(lengths):
    lengths = np.array(lengths)
    by_tokens = token_batches(lengths, 256)
    for batches in (
        by_tokens,
        equal_length_batches(lengths, 256),
        length_groups(lengths, 100),
        supervised.random_batches(len(lengths), 4, np.random.default_rng(0)),
    ):
        assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(len(rows) == 1 or len(rows) * lengths[rows].max() <= 256 for rows in by_tokens)


def test_short_posts_are_not_padded_to_a_long_one():
    assert [sorted(group) for group in length_groups(np.array([10, 500, 12, 11]), 100)] == [[1], [0, 2, 3]]


def test_bf16_needs_the_instructions(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, "avx512_f": True, "avx512_bf16": False})
    assert not has_fast_bf16(torch.device("cpu"))


def test_the_papers_settings_and_a_narrow_encoders():
    settings = TrainingSettings()
    assert (settings.rate_for(768), settings.epochs_for(768, 10_000, True), settings.batch_size) == (1e-5, 5, 24)
    assert settings.rate_for(384) == pytest.approx(3e-5, rel=0.1)
    assert [settings.epochs_for(384, 10_000, across_topics) for across_topics in (True, False)] == [1, 5]


@pytest.mark.parametrize(("method", "stop_at"), [("canmd", 3), ("canmd", 17), ("daat", 18), ("eada", 18)])
def test_an_interrupted_run_resumes_to_the_same_scores(tmp_path_factory, tmp_path, monkeypatch, method, stop_at):
    target, encoder = texts(topic("new", 100)), make_encoder(tmp_path_factory.mktemp("encoder"), word_head=True)
    labels = topic("new", 30, seed=1) if stop_at > 3 else None

    def adapt(out):
        settings = {"method": method, "encoder": encoder, "epochs": 3, "decay": True, "prevalence": 0.5}
        return infodemic.adapt(target, topic("old", 100), labels, out=out, **settings).predict_proba(target)

    steps, real_loss = [], loop.Trainer.loss

    def counted(*arguments):
        steps.append(1)
        if len(steps) == stop_at and stopping:
            raise KeyboardInterrupt
        return real_loss(*arguments)

    monkeypatch.setattr(loop.Trainer, "loss", counted)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    stopping = False
    unbroken, total = adapt(None), len(steps)
    steps.clear()
    stopping = True
    with pytest.raises(KeyboardInterrupt):
        adapt(tmp_path)
    assert not (tmp_path / "model").exists()
    assert adapt(tmp_path).tolist() == unbroken.tolist()
    assert len(steps) == total + 1  # only the interrupted step was taken twice
    assert not list(tmp_path.rglob("*.pt"))


def test_the_best_epoch_is_kept_and_patience_stops(encoder):
    trainer = supervised.new_trainer(encoder, "light", TrainingSettings(patience=2), None)
    head, scores, weights = trainer.model.head, iter([0.6, 0.9, 0.7, 0.8, 1.0]), []

    def validate():
        weights.append(head.weight.detach().clone())
        return Score(next(scores), 0.5)

    stage = loop.Stage("test", 9, lambda rng: [[[0]]], lambda batch: [head.weight.sum()], validate)
    assert [score.balanced_accuracy for score in trainer.run(stage)] == [0.6, 0.9, 0.7, 0.8]
    assert head.weight.equal(weights[1]) and not head.weight.equal(weights[3])


def test_a_few_labels_cannot_show_that_a_ranking_is_backwards():
    assert [reach_of_chance(np.arange(n) % 2) < 0.1 for n in (20, 1000)] == [False, True]


SCORES = st.builds(Score, *[st.sampled_from([0.4, 0.5, 0.6, 0.7])] * 2)


@given(st.lists(SCORES, max_size=5), SCORES)
def test_the_best_epoch_is_below_the_bar_in_neither_measure(scores, bar):
    fit = [score for score in scores if min(np.subtract(score, bar)) >= 0]
    epoch = best_epoch(scores, bar)
    assert bool(epoch) == bool(fit)
    assert not fit or (scores[epoch - 1] in fit and scores[epoch - 1].balanced_accuracy == max(fit).balanced_accuracy)


@pytest.mark.parametrize(("architecture", "loss"), [("albert", "sce"), ("roberta", "gce"), ("bert", "cl")])
def test_each_architecture_and_loss_learns(tmp_path, architecture, loss):
    posts = [*topic("old", 300), ("hoax " * 500, "fake")]
    detector = infodemic.train(
        posts, method="finetune", loss=loss, encoder=make_encoder(tmp_path, architecture), epochs=8
    )
    assert infodemic.evaluate(detector, topic("old", 100, seed=1))["balanced_accuracy"] > 0.9


@pytest.mark.parametrize("architecture", ["bert", "roberta", "xlm-roberta", "distilbert"])
def test_packing_and_grouping_leave_the_features_and_gradients_as_they_were(tmp_path, architecture):
    encoder = make_encoder(tmp_path, architecture, layers=3)
    model = supervised.new_trainer(encoder, "light", TrainingSettings(), None).model
    sequences = model.tokenize(["hoax"] * 9 + ["data n1 " * 30, "plot n2"])
    ids, mask = model.encoder.tensors(sequences)
    found = []
    for features in (model(sequences)[1], model.encoder.network(ids, mask).last_hidden_state[:, 0]):
        (gradient,) = torch.autograd.grad(features[:, 0].sum(), model.encoder.network.get_input_embeddings().weight)
        found.append(torch.cat([features.flatten(), gradient.flatten()]))
    assert torch.allclose(*found, atol=1e-4)


@pytest.mark.parametrize(
    ("method", "in_target", "in_source", "expected"),
    [
        ("canmd", 0, 0, PAPER_ENCODER),
        ("canmd", 10, 0, MULTILINGUAL_ENCODER),
        ("source-only", 10, 0, PAPER_ENCODER),
        ("source-only", 0, 100, MULTILINGUAL_ENCODER),
    ],
)
def test_a_mixed_file_gets_an_encoder_that_reads_it(encoder, monkeypatch, method, in_target, in_source, expected):
    def posts(name, english, chinese):
        found = [f"this is what they said about the {text}" for text in texts(topic(name, english))]
        return found + [f"自来水今天早上变蓝了 {i}" for i in range(chinese)]

    asked, tiny, chosen = [], Encoder.load(encoder), methods_for("adapt")[method]
    monkeypatch.setattr(Encoder, "load", lambda name: asked.append(name) or tiny)
    source = Labelled.of(posts("old", 600, in_source), [*truth(topic("old", 600)), *[1] * in_source])
    fit = chosen.fit(Task(posts("new", 40, in_target), [source]), chosen.settings(epochs=2))
    assert [fit.encoder] == asked == [expected]


def test_fp16_learns_with_a_scaled_loss(encoder):
    detector = infodemic.train(topic("old", 300), method="finetune", encoder=encoder, precision="fp16")
    assert infodemic.evaluate(detector, topic("old", 100, seed=1))["balanced_accuracy"] > 0.9


def test_a_gpus_batch_follows_its_free_memory(monkeypatch):
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: 0)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda device: 0)
    sizes = []
    for gigabytes in (0, 4, 80):
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device, free=gigabytes << 30: (free, 80 << 30))
        sizes.append(batch_tokens_on(torch.device("cuda"), 1 << 17))
    assert sizes == [1024, 8192, 65_536]
