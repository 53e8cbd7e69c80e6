import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from planted import FILLER, OWN, SHARED, make_encoder, texts, topic

import infodemic
from infodemic.detect.evaluation.metrics import auroc, balanced_accuracy
from infodemic.detect.losses import energy, energy_margin_loss, reversal_strength, reverse_gradient
from infodemic.detect.methods import methods_for
from infodemic.detect.methods.finetune.training.post_training import draw_pairs, mask
from infodemic.detect.methods.interface import Task
from infodemic.encoders.encoder import Encoder
from infodemic.records.labelled import Labelled


def spurious(rng, label, target):
    """Every target post has words that, in the source, only misinformation has."""
    marked = target or (label and rng.random() < 0.5)
    telling = label if target or not marked else int(rng.random() < 0.9)
    return [
        rng.choice(SHARED[telling]),
        *rng.choice(FILLER["old"], 3),
        *rng.choice(FILLER["new" if marked else "old"][:4], 2),
    ]


def drowned(rng, label, target):
    """Such words fill the target's posts, so that they are unlike any of the source's."""
    misleading = rng.choice(OWN["new"][1], 3 if target else label * (rng.random() < 0.3))
    return [*rng.choice(SHARED[label], 2), *rng.choice(FILLER["old"], 2), *misleading]


def posts(words, n, seed, target):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(n) % 2
    return Labelled.of([" ".join(rng.permutation(words(rng, label, target))) for label in labels], labels)


def over_seeds(encoder, method, shift, **settings):
    """The balanced accuracy of the likelier class and the AUROC, each for three seeds."""
    task, test = Task(posts(shift, 500, 1, True).texts, [posts(shift, 600, 0, False)]), posts(shift, 300, 2, True)
    chosen, found = methods_for("adapt")[method], []
    for seed in range(3):
        margins = chosen.fit(task, chosen.settings(encoder=encoder, seed=seed, **settings)).model.margins(test.texts)
        found.append([balanced_accuracy(test.labels, margins > 0), auroc(test.labels, margins)])
    return np.transpose(found)


def test_daat_learns_a_shift_that_it_fails_on_without_the_reversal(encoder):
    assert over_seeds(encoder, "daat", spurious, precision="fp32", reversal_weight=0)[0].max() < 0.75
    for precision in ("fp32", "bf16"):
        assert over_seeds(encoder, "daat", spurious, precision=precision, reversal_weight=1)[0].min() > 0.85


def test_eada_learns_a_shift_that_it_fails_on_without_the_energy(encoder):
    assert over_seeds(encoder, "eada", drowned, precision="fp32", energy_weight=0)[0].mean() < 0.75
    for precision in ("fp32", "bf16"):
        accuracies, aurocs = over_seeds(encoder, "eada", drowned, precision=precision)
        assert accuracies.mean() > 0.85 and aurocs.min() > 0.95


def test_the_gradient_is_reversed_and_the_values_are_not():
    features = torch.tensor([1.0, -2.0], requires_grad=True)
    (reversed_ := reverse_gradient(features, 0.5)).square().sum().backward()
    assert reversed_.tolist() == [1, -2] and features.grad.tolist() == [-1, 2]
    assert [reversal_strength(t, 10) for t in (0, 0.1, 1)] == pytest.approx([0, 0.46212, 0.99991], abs=1e-5)


def test_energies_worked_on_paper():
    energies = energy(torch.tensor([[3.0, 4.0], [1.0, 0.0]]), torch.zeros(2, 2), 2)
    assert energies.tolist() == [25, 1]
    assert energy_margin_loss(torch.tensor([2.0, 4.0]), energies, 4).item() == 3 + (0 + 3) / 2


def test_eadas_margin_acts_and_its_encoder_lowers_the_targets_energy(encoder, monkeypatch):
    def energies(weight):
        """At each step, the source's mean, the target's mean and the target's least."""
        seen = []

        def watched(source, target, margin):
            seen.append([source.mean().item(), target.mean().item(), target.min().item()])
            return energy_margin_loss(source, target, margin)

        monkeypatch.setattr("infodemic.detect.losses.energy_margin_loss", watched)
        settings = {
            "method": "eada",
            "encoder": encoder,
            "precision": "fp32",
            "energy_weight": weight,
            "energy_margin": 4,
        }
        infodemic.adapt(texts(topic("new", 300, 1)), topic("old", 400), topic("new", 40, 2), **settings)
        return np.array(seen).T

    (_, unpressed, _), (of_source, of_target, least) = energies(0), energies(0.1)
    assert 0.5 < of_source[0] < 2 and of_source.max() < 10 and (least < 4).mean() > 0.5
    assert of_target[-10:].mean() < 0.7 * unpressed[-10:].mean()


@given(st.integers(2, 200), st.integers(1, 50))
def test_half_the_pairs_are_mixed_and_none_is_two_source_posts(targets, sources):
    from_source = (pairs := draw_pairs(targets, sources, np.random.default_rng(0))) >= targets
    assert from_source.sum() == len(pairs) // 2 and from_source.sum(1).max() == 1
    assert len(set(pairs[~from_source])) >= targets - 1


def test_only_allowed_tokens_are_asked_at_berts_rates():
    torch.manual_seed(0)
    tokens, allowed = torch.full((40_000,), 7), torch.arange(40_000) < 20_000
    shown, answers = mask(tokens, allowed, 0.15, 1, 10_000)
    asked = answers == 7
    assert not asked[~allowed].any() and (shown[~asked] == 7).all()
    shares = [asked[allowed], shown[asked] == 1, shown[asked] == 7]
    assert [share.float().mean().item() for share in shares] == pytest.approx([0.15, 0.8, 0.1], abs=0.02)


def test_a_pair_fits_and_knows_whose_tokens_are_whose(encoder):
    tokenizer = Encoder.load(encoder).tokenizer
    (short,), (long,) = tokenizer.windows(["hoax", "data " * 50], 64)
    tokens, owners = tokenizer.pair(short, long, 11)
    assert owners == [0, 1, 0, 2, 2, 2, 2, 0] and tokens[:3] == short and tokens[3:7] == long[1:5]


@pytest.mark.parametrize("architecture", ["roberta", "albert", "distilbert"])
def test_daat_post_trains_other_architectures(tmp_path, architecture):
    encoder = make_encoder(tmp_path, architecture, word_head=True)
    settings = {"method": "daat", "encoder": encoder, "post_training_epochs": 1}
    detector = infodemic.adapt(texts(topic("old", 50, 1)), topic("old", 400), **settings)
    assert detector.card.details["post_trained"] and infodemic.evaluate(detector, topic("old", 100, 2))["auroc"] > 0.9


def test_daat_never_post_trains_through_a_random_head(encoder, caplog):
    detector = infodemic.adapt(texts(topic("old", 50, 1)), topic("old", 200), method="daat", encoder=encoder)
    assert not detector.card.details["post_trained"] and "no masked-word head" in caplog.text
