import logging

import numpy as np
import pytest
from planted import OWN, SHARED, texts, topic, truth

import infodemic
from infodemic.detect.evaluation.metrics import balanced_accuracy, calibration_error
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, choose_encoder
from infodemic.text.repeats import post_key

TARGET, TEST = texts(topic("new", 600, shared=0.6)), topic("new", 300, 1, shared=0.6)
DESCRIBED = {
    "prevalence": 0.5,
    "describe_reliable": SHARED[0] + OWN["new"][0][:1],
    "describe_misinfo": SHARED[1] + OWN["new"][1][:1],
}


def accuracy(detector):
    return balanced_accuracy(truth(TEST), detector.predict(texts(TEST)))


def test_descriptions_alone_give_a_detector_that_claims_no_accuracy(encoder):
    detector = infodemic.adapt(TARGET, encoder=encoder, **DESCRIBED)
    assert accuracy(detector) > 0.8
    assert (detector.card.label_budget, detector.card.trust.balanced_accuracy) == (0, None)
    assert "hoax" not in detector.card.model_dump_json()


def test_a_source_on_the_same_topic_outweighs_useless_descriptions(encoder):
    assert accuracy(infodemic.adapt(TARGET, topic("new", 400, 2, shared=0.6), encoder=encoder, prevalence=0.5)) > 0.9


def test_a_source_that_contradicts_the_descriptions_is_ignored(encoder):
    backwards = [(text, "fake" if label == "real" else "real") for text, label in topic("old", 300)]
    detector = infodemic.adapt(TARGET, backwards, encoder=encoder, **DESCRIBED)
    assert detector.card.details["source_weights"][0] < 0.05 and accuracy(detector) > 0.8


@pytest.mark.parametrize("only", ["fake", "real"])
def test_labels_of_one_class_give_a_detector(encoder, only):
    labels = [post for post in topic("new", 30, 3) if post[1] == only]
    assert accuracy(infodemic.adapt(TARGET, labels=labels, encoder=encoder, **DESCRIBED)) > 0.8


def test_repeats_and_order_change_nothing(encoder):
    labels = topic("new", 20, 3)
    once = infodemic.adapt(TARGET, labels=labels, encoder=encoder)
    viral = infodemic.adapt(TARGET[::-1] + TARGET[:1] * 500, labels=labels[::-1] + labels[:1] * 9, encoder=encoder)
    assert viral.predict_proba(texts(TEST)) == pytest.approx(once.predict_proba(texts(TEST)), abs=1e-5)


def test_only_random_labels_measure_and_calibrate(encoder, caplog):
    def noisy(n, seed):
        posts, rng = topic("new", n, seed, prevalence=0.25), np.random.default_rng(seed)
        return [(text, "real" if rng.random() < 0.2 else label) for text, label in posts]

    target, test = noisy(800, 0), noisy(2000, 1)
    with caplog.at_level(logging.INFO):
        assert infodemic.adapt(texts(target), labels=target[:200], encoder=encoder).card.trust.prevalence is None
    assert "Chose 'adapted'" in caplog.text
    detector = infodemic.adapt(texts(target), labels=target[:200], labels_random=True, encoder=encoder)
    trust, scores = detector.card.trust, detector.predict_proba(texts(test))
    assert trust.prevalence.low < 0.2 < trust.prevalence.high
    assert (
        trust.balanced_accuracy.low
        < balanced_accuracy(truth(test), scores >= detector.threshold)
        < trust.balanced_accuracy.high
    )
    assert trust.calibrated and calibration_error(truth(test), scores) < 0.07


@pytest.mark.parametrize("also_as_source", [0, 100, 150])
def test_labels_that_mean_nothing_are_measured_as_chance(encoder, also_as_source):
    labels = list(zip(TARGET[:150], np.random.default_rng(0).choice(["fake", "real"], 150), strict=True))
    estimate = infodemic.adapt(
        TARGET, labels[:also_as_source], labels, labels_random=True, encoder=encoder
    ).card.trust.balanced_accuracy
    assert estimate.low < 0.5 < estimate.high


def test_a_known_prevalence_sets_the_mean_score(encoder):
    scores = infodemic.adapt(TARGET, encoder=encoder, prevalence=0.1).predict_proba(TARGET)
    assert scores.mean() == pytest.approx(0.1, abs=0.01)


def test_the_end_of_a_long_article_is_read(finished_run):
    start = "n1 n2 n3 " * 40
    fine, false = infodemic.load(finished_run).predict_proba([start + "repair " * 100, start + "poison " * 100])
    assert false > fine + 0.2


def test_the_encoder_follows_the_language(caplog):
    spanish = ["el agua del grifo se ha vuelto azul esta mañana"]
    assert choose_encoder(["the tap water turned blue this morning"], None) == ENGLISH_ENCODER
    assert (choose_encoder(spanish, "mine"), choose_encoder(spanish, None)) == ("mine", MULTILINGUAL_ENCODER)
    assert "not in English" in caplog.text
    english = ["the tap water turned blue this morning"]
    assert choose_encoder(english * 40 + spanish * 10, None) == MULTILINGUAL_ENCODER
    assert choose_encoder(english * 195 + ["自来水今天早上变蓝了"] * 5, None) == MULTILINGUAL_ENCODER
    assert choose_encoder(["voda iz slavine jutros postala plava"] * 5, None) == MULTILINGUAL_ENCODER
    for strays in (english * 3 + spanish, english * 995 + spanish * 5):
        assert choose_encoder(strays, None) == ENGLISH_ENCODER


def test_one_score_for_every_post_is_a_collapse(encoder):
    with pytest.raises(infodemic.CollapseError):
        infodemic.adapt([f"unknown{i}" for i in range(30)], encoder=encoder)


@pytest.mark.parametrize("prevalence", [0, 0.2, 0.9])
@pytest.mark.parametrize("labels", [0, 2])
def test_until_something_places_the_cut_only_the_top_tenth_is_flagged(encoder, prevalence, labels):
    posts = topic("new", 300, prevalence=prevalence)
    detector = infodemic.adapt(texts(posts), labels=posts[:labels] or None, encoder=encoder)
    assert detector.card.details["cut"] == "top tenth" and 28 <= detector.predict(texts(posts)).sum() <= 30


def test_the_tenth_is_of_different_posts_even_past_the_sample_that_is_fitted(encoder):
    different = list({post_key(post): post for post in TARGET}.values())
    top = different[np.argmax(infodemic.adapt(different, encoder=encoder).predict_proba(different))]
    viral = different + [f"RT @user{i}: {top}" for i in range(200)]
    flags = infodemic.adapt(viral, encoder=encoder, max_target_posts=300).predict(viral)
    assert len(set(map(post_key, np.array(viral)[flags == 1]))) == len(different) // 10


def test_two_labelled_posts_train_a_detector_that_tells_them_apart(encoder):
    posts = [("poison chip hoax", "fake"), ("sample repair report", "real")]
    assert infodemic.train(posts, encoder=encoder).predict(texts(posts)).tolist() == [1, 0]


def test_too_few_random_labels_of_a_class_give_no_accuracy_and_say_what_is_missing(encoder):
    posts = topic("new", 100, prevalence=0.04)
    card = infodemic.adapt(texts(posts), labels=posts, labels_random=True, encoder=encoder).card
    assert card.trust.balanced_accuracy is None and "it has 4 and 96" in card.details["accuracy_needs"]


def test_a_quiet_day_is_not_a_collapse(encoder):
    quiet = texts(topic("new", 40, prevalence=0))
    assert not infodemic.adapt(quiet, labels=topic("new", 100, 1), encoder=encoder).predict(quiet).any()


def test_a_post_labelled_many_times_is_not_contradicted(encoder):
    banner, posts = "poison chip hoax n1", topic("new", 400, prevalence=0.2)
    assert infodemic.train([*posts, (banner, "real")], encoder=encoder).predict([banner]) == [1]
    detector = infodemic.train([*posts, *[(banner, "real")] * 200], encoder=encoder)
    assert detector.predict([banner]) == [0]
    assert infodemic.evaluate(detector, topic("new", 200, seed=1))["balanced_accuracy"] > 0.9
