import re
from pathlib import Path

import numpy as np
import pytest
from planted import OWN, texts, topic, truth

import infodemic
from infodemic.detect.evaluation.metrics import auroc, balanced_accuracy
from infodemic.detect.methods.finetune import canmd
from infodemic.detect.methods.finetune.training import supervised
from infodemic.detect.methods.finetune.training.adaptation import Adaptation
from infodemic.detect.methods.finetune.training.loop import Trainer
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.encoders.encoder import Encoder
from infodemic.text.cleaning import clean

# The source lacks the words that mark the target's classes, and 40% of the target posts have no other.
# The share of misinformation has changed too. As many source posts have no telling word: if all had one, a model
# could learn one class's words alone, and it would be luck whether it had any pseudo-labels of the other.
SOURCE = [
    (
        " ".join(re.sub(r"^o(?=\d)", "n", word) for word in text.split() if word not in OWN["old"][0] + OWN["old"][1]),
        label,
    )
    for text, label in topic("old", 600, shared=0.6)
]
TARGET, LABELS, TEST = (topic("new", n, seed, prevalence=0.3, shared=0.6) for seed, n in enumerate([500, 60, 300], 1))
SEEDS = range(5)


@pytest.fixture(scope="module")
def source_only(encoder, tmp_path_factory):
    infodemic.adapt(
        texts(TARGET), SOURCE, out=(out := tmp_path_factory.mktemp("source")), method="source-only", encoder=encoder
    )
    return out


def measured(detector):
    """Balanced accuracy at the prevalence that the model assumes, whatever the detector flags, and AUROC."""
    scores, cut = detector.predict_proba(texts(TEST)), detector.card.details.get("assumed_prevalence", 0.5)
    return np.array([balanced_accuracy(truth(TEST), scores >= cut), auroc(truth(TEST), scores)])


@pytest.fixture(scope="module", params=["fp32", "bf16"])
def gains(request, encoder, tmp_path_factory):
    """Gives what adapting adds to the two measures, for each seed. A CPU with no bf16 emulates it."""
    runs = {tmp_path_factory.mktemp("source"): {"seed": seed, "precision": request.param} for seed in SEEDS}
    before = [
        measured(infodemic.adapt(texts(TARGET), SOURCE, out=out, method="source-only", encoder=encoder, **settings))
        for out, settings in runs.items()
    ]

    def with_correction(**correction):
        after = [
            measured(infodemic.adapt(texts(TARGET), SOURCE, method="canmd", from_model=out, **settings, **correction))
            for out, settings in runs.items()
        ]
        return np.subtract(after, before).T

    return with_correction


@pytest.mark.parametrize("correction", [{"labels": LABELS}, {"prevalence": 0.3}], ids=["labels", "prevalence"])
def test_it_learns_a_shift_that_the_baseline_fails_on(gains, correction, caplog):
    in_accuracy, in_auroc = gains(**correction)
    assert in_accuracy.mean() > 0.05 and in_auroc.mean() > 0.05 and in_auroc.min() > 0
    assert "better than chance" not in caplog.text


def test_em_alone_does_no_harm(gains):
    in_accuracy, in_auroc = gains()
    assert in_accuracy.mean() > -0.03 and in_auroc.min() > 0


def test_em_never_reads_a_model_that_has_learned_from_its_estimate(source_only):
    def assumed(epochs):
        adapted = infodemic.adapt(texts(TARGET), SOURCE, method="canmd", from_model=source_only, epochs=epochs)
        return adapted.card.details["assumed_prevalence"]

    assert assumed(1) == assumed(3) == pytest.approx(0.3, abs=0.15)


def test_em_at_its_bound_is_reported(source_only, caplog):
    reliable = texts(topic("new", 100, prevalence=0))
    infodemic.adapt(reliable, SOURCE, method="canmd", from_model=source_only, epochs=1)
    assert "EM ran to its bound of 0.1" in caplog.text


@pytest.mark.parametrize("method", ["canmd", "daat", "eada"])
def test_a_model_that_the_labels_rank_lower_is_never_returned(source_only, method, monkeypatch, caplog):
    monkeypatch.setattr(Trainer, "_run_round", lambda self, *_: self.model.head.weight.data.neg_())
    ruined = infodemic.adapt(texts(TARGET), SOURCE, LABELS, method=method, from_model=source_only, epochs=1)
    assert ruined.card.details["kept_epoch"] == 0 and "unadapted one is kept" in caplog.text
    assert ruined.margins(texts(TEST)) == pytest.approx(infodemic.load(source_only).margins(texts(TEST)), abs=1e-4)


def test_a_source_that_ranks_backwards_is_not_self_trained(source_only, caplog):
    opposite = [(text, "real" if label == "fake" else "fake") for text, label in LABELS]
    settings = {"method": "canmd", "from_model": source_only, "teacher": "source"}
    details = infodemic.adapt(texts(TARGET), SOURCE, opposite, **settings).card.details
    assert (details["kept_epoch"], details["adaptation_validation"]) == (0, []) and "worse than chance" in caplog.text


def test_where_the_source_ranks_backwards_the_default_method_teaches(source_only, encoder, caplog):
    opposite = [(text, "real" if label == "fake" else "fake") for text, label in LABELS]
    for seed in range(3):
        settings = {"method": "canmd", "from_model": source_only, "teacher_encoder": encoder, "seed": seed}
        adapted = infodemic.adapt(texts(TARGET), SOURCE, opposite, **settings)
        assert adapted.card.details["teacher"] == "fast" and "too poorly to teach itself" in caplog.text
        assert auroc(1 - truth(TEST), adapted.margins(texts(TEST))) > 0.9


def test_a_source_that_ranks_well_teaches_itself(source_only):
    adapted = infodemic.adapt(texts(TARGET), SOURCE, LABELS, method="canmd", from_model=source_only, epochs=1)
    assert adapted.card.details["teacher"] == "source"


def test_hints_teach_through_the_default_method_and_not_otherwise(source_only, encoder, caplog):
    def adapted(**teacher):
        hints = 0.1 + 0.8 * truth(TARGET)
        settings = {"method": "canmd", "from_model": source_only, "teacher_encoder": encoder, "prevalence": 0.3}
        return measured(infodemic.adapt(texts(TARGET), SOURCE, hints=hints, **settings, **teacher))[1]

    taught = adapted(teacher="fast")
    assert "only shape the claims" not in caplog.text
    assert taught > 0.97 and taught > measured(infodemic.load(source_only))[1] + 0.05
    adapted(epochs=1)
    assert "only shape the claims" in caplog.text


@pytest.mark.parametrize("method", ["canmd", "eada"])
def test_labels_that_show_no_skill_are_reported(source_only, method, caplog):
    unrelated = [(text, "fake" if i % 4 == 0 else "real") for i, (text, _) in enumerate(LABELS)]
    own = {"teacher": "source"} if method == "canmd" else {}
    infodemic.adapt(texts(TARGET), SOURCE, unrelated, method=method, from_model=source_only, epochs=1, **own)
    assert "do not show that this detector ranks better than chance" in caplog.text


def test_rounds_label_each_post_once_an_epoch_by_the_model_as_it_then_is(source_only, monkeypatch):
    scored, real = [], Adaptation.target_margins
    monkeypatch.setattr(Adaptation, "target_margins", lambda self, rows: scored.append(rows) or real(self, rows))
    settings = {"method": "canmd", "from_model": source_only, "epochs": 2, "round_posts": 170}
    adapted = infodemic.adapt(texts(TARGET), SOURCE, LABELS, **settings)
    details = adapted.card.details
    assert [sorted(np.concatenate(epoch)) for epoch in (scored[:3], scored[3:])] == [list(range(500))] * 2
    assert set(scored[0]) != set(scored[3]) and len(details["adaptation_validation"]) == 6
    assert details["kept_epoch"] == (details["kept_round"] + 2) // 3 > 0
    assert measured(adapted)[1] > measured(infodemic.load(source_only))[1] + 0.03


def test_a_run_that_is_stopped_between_rounds_ends_as_an_unbroken_one(source_only, tmp_path, monkeypatch):
    def adapted(out):
        settings = {"method": "canmd", "from_model": source_only, "epochs": 2, "round_posts": 250}
        return infodemic.adapt(texts(TARGET), SOURCE, LABELS, out, **settings).margins(texts(TEST))

    def stopping(self, rounds):
        started.append(self.trainer.rounds_done)
        if started == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return real(self, rounds)

    unbroken, started, real = adapted(None), [], Adaptation.rows_of_round
    monkeypatch.setattr(Adaptation, "rows_of_round", stopping)
    with pytest.raises(KeyboardInterrupt):
        adapted(tmp_path)
    assert adapted(tmp_path) == pytest.approx(unbroken, abs=1e-5) and started == [0, 1, 2, 3, 3]


def test_the_published_recipe_is_one_option():
    def recipe(**given):
        settings = canmd.CanmdSettings.parse(given, "canmd")
        return settings.confidence_threshold, settings.contrastive_weight

    assert canmd.CanmdSettings.parse({"published": True}, "canmd").round_posts == 0
    assert recipe(published=True) == (0.6, 0.01) != recipe() == recipe(published="no")
    assert recipe(published=True, contrastive_weight=0) == (0.6, 0) == recipe(label_correction="off")
    assert recipe(label_correction="off", confidence_threshold=0.9) == (0.9, 0)
    with pytest.raises(infodemic.InputError, match="100 or more"):
        recipe(round_posts=1)
    with pytest.raises(infodemic.InputError, match="published"):
        recipe(published="perhaps")


def test_the_contrastive_term_changes_what_is_learned(source_only):
    def margins(weight):
        settings = {"method": "canmd", "from_model": source_only, "epochs": 1, "contrastive_weight": weight}
        return infodemic.adapt(texts(TARGET), SOURCE, prevalence=0.3, **settings).margins(texts(TEST))

    assert np.abs(margins(0.05) - margins(0)).max() > 0.01


def test_a_link_is_one_new_token_in_training_and_once_saved(source_only, encoder):
    saved = infodemic.load(source_only)
    (tokens,) = saved.model.tokenize([clean("hoax https://example.org/a?b=1", saved.cleaning)])
    assert len(tokens) == 4 and tokens[2] == Encoder.load(encoder).network.get_input_embeddings().num_embeddings
    trained = supervised.new_trainer(source_only / "model", "spaced", TrainingSettings(), None).model
    assert trained.margins(["hoax $URL$"]) == pytest.approx(saved.margins(["hoax www.example.org"]), abs=1e-4)


def test_a_detector_with_the_old_head_can_be_adapted():
    old = Path(__file__).parents[1] / "stored" / "format-2" / "classifier"
    adapted = infodemic.adapt(texts(TARGET), SOURCE, LABELS, method="canmd", from_model=old, epochs=1)
    assert set(adapted.model.head) == {"weight", "bias"} and measured(adapted)[0] > 0.7


def test_starting_from_a_source_detector_is_the_same_as_training_one(source_only, encoder):
    whole = infodemic.adapt(texts(TARGET), SOURCE, LABELS, method="canmd", encoder=encoder)
    resumed = infodemic.adapt(texts(TARGET), SOURCE, LABELS, method="canmd", from_model=source_only)
    assert resumed.predict_proba(texts(TEST)) == pytest.approx(whole.predict_proba(texts(TEST)), abs=1e-6)


def test_labelled_posts_are_never_trained_on(source_only, monkeypatch):
    trained, real = [], Trainer.forward
    monkeypatch.setattr(Trainer, "forward", lambda self, batch: trained.extend(batch) or real(self, batch))
    marked = [(f"{text} unheard", label) for text, label in LABELS]
    detector = infodemic.adapt(texts(TARGET), SOURCE, marked, method="canmd", from_model=source_only, epochs=1)
    unknown_word = detector.model.tokenize(["unheard"])[0][1]
    assert trained and not any(unknown_word in tokens for tokens in trained)


def test_source_only_takes_nothing_from_the_target(source_only, encoder):
    other = infodemic.adapt(["hoax n1", "report n2"], SOURCE, LABELS, method="source-only", encoder=encoder)
    first = infodemic.load(source_only)
    assert other.threshold == first.threshold
    assert np.allclose(other.predict_proba(texts(TEST)), first.predict_proba(texts(TEST)))


def test_a_model_that_diverges_is_not_saved(encoder, tmp_path):
    with pytest.raises(infodemic.CollapseError, match="finite"):
        infodemic.train(SOURCE, tmp_path, method="finetune", encoder=encoder, learning_rate=1e30)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("method", ["source-only", "canmd"])
def test_a_model_that_answers_one_class_is_not_saved(encoder, tmp_path, monkeypatch, method):
    def collapse(self, stage):
        self.model.head.weight.data.zero_()
        return []

    monkeypatch.setattr(Trainer, "run", collapse)
    with pytest.raises(infodemic.CollapseError, match="same class"):
        infodemic.adapt(texts(TARGET), SOURCE, out=tmp_path, method=method, encoder=encoder)
    assert not (tmp_path / "model").exists()


def test_another_seed_never_trains_on_the_posts_that_the_source_detector_held_out(source_only, monkeypatch):
    seeds, real = [], supervised.stratified_split
    monkeypatch.setattr(supervised, "stratified_split", lambda *given: seeds.append(given[2]) or real(*given))
    infodemic.adapt(texts(TARGET), SOURCE, LABELS, method="canmd", from_model=source_only, epochs=1, seed=5)
    assert seeds == [infodemic.load(source_only).card.seed]


def test_the_ablations_change_what_they_name(source_only, monkeypatch):
    def mismatched(**settings):
        """The batches whose two halves differ in their classes, and the number of corrections fitted."""
        labels, fits, real, fit = [], [], Trainer.loss, canmd.fit_corrections
        with monkeypatch.context() as patch:
            patch.setattr(
                Trainer, "loss", lambda self, logits, given: labels.append(given) or real(self, logits, given)
            )
            patch.setattr(canmd, "fit_corrections", lambda *given: fits.append(1) or fit(*given))
            infodemic.adapt(texts(TARGET), SOURCE, LABELS, method="canmd", from_model=source_only, epochs=1, **settings)
        return any(one[: len(one) // 2] != one[len(one) // 2 :] for one in labels), len(fits)

    assert mismatched() == (False, 1)
    assert mismatched(sampling="random") == (True, 1)
    assert mismatched(label_correction="off") == (False, 0)
