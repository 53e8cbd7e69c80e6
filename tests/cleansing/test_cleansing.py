import numpy as np
import polars as pl
import pytest
import torch
from planted import NAMES, topic, write_csv
from scipy import sparse

import infodemic
from infodemic.detect.methods.fast.space import Features
from infodemic.quality.cleansing import frozen_turnover, influence, turnover

CLEAN = topic("new", 300)
FLIPPED = np.arange(300) % 5 == 0
NOISY = [(text, NAMES[label == "real"] if flip else label) for (text, label), flip in zip(CLEAN, FLIPPED, strict=True)]
TRUSTED = topic("new", 100, seed=1)


def test_influence_agrees_with_retraining_on_slightly_less_of_a_post():
    rng = np.random.default_rng(0)
    features = Features(rng.normal(size=(160, 4)), sparse.csr_matrix((160, 1)))
    labels = (features.dense[:, 0] + rng.normal(size=160) > 0).astype(int)
    training, trusted = features.take(np.arange(100)), features.take(np.arange(100, 160))

    def trusted_loss(lessened):
        weights = influence.class_weights(labels[:100]) * np.where(np.arange(100) == lessened, 0.95, 1)
        w = influence.fit_logistic(influence.design(training), labels[:100], weights, influence.penalty_for(60))
        z = influence.design(trusted) @ w
        return influence.class_weights(labels[100:]) @ (np.logaddexp(0, z) - labels[100:] * z)

    actual = (np.array([trusted_loss(i) for i in range(30)]) - trusted_loss(-1)) / 0.05
    predicted = influence.influences(training, labels[:100], trusted, labels[100:])[:30]
    assert np.linalg.norm(predicted - actual) < 0.05 * np.linalg.norm(actual)


def test_masks_follow_from_the_id_alone():
    masks = turnover.masks(np.array([5, -7, 6, 5]), 2000)
    assert masks[0].equal(masks[3]) and masks[1].equal(turnover.masks(np.array([-7]), 2000)[0])
    assert masks.unique().tolist() == [0, 2] and masks.mean().item() == pytest.approx(1, abs=0.03)
    assert (masks[0] == masks[2]).float().mean().item() == pytest.approx(0.5, abs=0.03)


@torch.no_grad()
def test_turnover_influence_agrees_with_a_double_loop(monkeypatch):
    torch.manual_seed(0)
    head, features, labels, ids = torch.nn.Linear(6, 2), torch.randn(5, 6), torch.tensor([0, 1, 1, 0, 1]), np.arange(7)
    masks = turnover.masks(ids, 6)
    both = turnover.masked_logits(head, features, masks) + turnover.masked_logits(head, features, 2 - masks)
    assert torch.allclose(both / 2, head(features), atol=1e-6)

    def loss(mask, t):
        return torch.nn.functional.cross_entropy((head.weight * mask) @ features[t] + head.bias, labels[t]).item()

    monkeypatch.setattr(turnover, "_BLOCK", 3)
    expected = [sum(loss(2 - mask, t) - loss(mask, t) for t in range(5)) for mask in masks]
    assert turnover.influences(head, ids, features, labels) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("neighbours", [2, 99])
@torch.no_grad()
def test_frozen_turnover_agrees_with_a_double_loop(monkeypatch, neighbours):
    torch.manual_seed(0)
    network, posts, trusted = frozen_turnover.MaskedNetwork(4, 16), torch.randn(7, 4), torch.randn(5, 4)
    labels, ids = torch.tensor([0, 1, 1, 0, 1]), np.arange(7)

    def loss(mask, t):
        logits = network.last(network.second(network.first(trusted[t]).relu() * mask[0]).relu() * mask[1])
        return torch.nn.functional.cross_entropy(logits, labels[t]).item()

    expected = [
        sum(loss(2 - mask, t) - loss(mask, t) for t in (-torch.cosine_similarity(post, trusted)).argsort()[:neighbours])
        for post, mask in zip(posts, turnover.masks(ids, 16), strict=True)
    ]
    monkeypatch.setattr(frozen_turnover, "_PAIRS_AT_ONCE", 6)
    found = frozen_turnover.influences_on_nearest(network, posts, ids, trusted, labels, neighbours)
    assert found == pytest.approx(expected, abs=1e-5)


def test_frozen_turnover_finds_flipped_labels(encoder):
    found = infodemic.cleanse(NOISY, TRUSTED, method="frozen-turnover", encoder=encoder, drop=0.2, hidden_width=256)
    assert FLIPPED[found.dropped].mean() > 0.5


def test_a_share_dropped_by_influence_holds_the_flipped_labels_and_loses_no_row(encoder, tmp_path, cli):
    file = write_csv(tmp_path / "noisy.csv", [*NOISY, ("not yet labelled", "")])
    arguments = ["cleanse", file, "--against", write_csv(tmp_path / "trusted.csv", TRUSTED), "--encoder", encoder]
    assert cli(*arguments, "--drop", 0.2, "--out", tmp_path / "kept.csv")[0] == 0
    kept, dropped = (pl.read_csv(tmp_path / name) for name in ("kept.csv", "kept.dropped.csv"))
    assert (len(kept), len(dropped), kept["influence"][-1]) == (241, 60, None)
    assert dropped["influence"].max() <= kept["influence"].min()
    assert np.mean([row not in CLEAN for row in dropped.select("text", "label").rows()]) > 0.8
    assert cli(*arguments, "--drop", 20, "--out", tmp_path / "other.csv")[0] == 2
    assert cli(*arguments, "--drop", 0.999, "--out", tmp_path / "other.csv")[0] == 2
    assert cli(*arguments, "--out", ".")[0] == 2
    assert cli(*arguments, "--out", file)[0] == 2


def test_by_default_only_wrong_labels_go_and_a_users_column_stays(encoder, tmp_path):
    assert not infodemic.cleanse(CLEAN, TRUSTED, encoder=encoder).dropped.any()
    rows = [{"text": text, "label": label, "influence": f"mine {i}"} for i, (text, label) in enumerate(NOISY)]
    dropped = infodemic.cleanse(rows, TRUSTED, tmp_path / "kept.csv", encoder=encoder).dropped
    assert dropped[FLIPPED].mean() > 0.7 and FLIPPED[dropped].mean() > 0.9
    kept = pl.read_csv(tmp_path / "kept.csv")
    assert kept.columns == ["text", "label", "influence", "influence_2"]
    assert kept["influence"].to_list() == [f"mine {i}" for i in np.flatnonzero(~dropped)]


def test_turnover_runs_whole_and_repeats(encoder, tmp_path):
    first, second = (
        infodemic.cleanse(NOISY, TRUSTED, tmp_path / "kept.csv", method="turnover", encoder=encoder, drop=0.2)
        for _ in "12"
    )
    assert first.dropped.sum() == 60 and first.influence.tolist() == second.influence.tolist()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept.csv", "kept.dropped.csv"]
