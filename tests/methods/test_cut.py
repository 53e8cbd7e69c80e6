"""What places the threshold, whatever the method."""

from dataclasses import replace

import pytest
from planted import FILLER, texts, topic, truth

import infodemic
from infodemic.detect.methods import methods_for
from infodemic.detect.methods.fitting import detector_of
from infodemic.detect.methods.interface import Task
from infodemic.detect.shift.calibration import Calibration
from infodemic.records.labelled import Labelled
from infodemic.text.repeats import post_key

FAST = methods_for("adapt")["fast"]
POSTS = list({post_key(text): (text, label) for text, label in topic("new", 300, prevalence=0.4)}.values())
CLAIMS = [
    (f"{claim} {word}", label)
    for claim, label in (("poison chip hoax n1 n2 n3 n4 n5", "fake"), ("repair notice data n6 n7 n8 n9 n10", "real"))
    for word in FILLER["new"]
]
TARGET = texts(POSTS + CLAIMS)


def fit_that_cuts_at_a_half(task, settings):
    """Like the methods that fine-tune, it never trains on the labels, and leaves the cut to be checked."""
    fit = FAST.fit(replace(task, labels=Labelled.of()), settings)
    calibration = Calibration().matched(fit.model.margins(TARGET), settings.prevalence or 0.5)
    return replace(fit, calibration=calibration, threshold=settings.prevalence or 0.5, details={})


@pytest.fixture(scope="module", params=[FAST, replace(FAST, fit=fit_that_cuts_at_a_half)], ids=["fast", "other"])
def adapt(request, encoder):
    method, source = request.param, topic("new", 200, seed=2)

    def fitted(chosen=(), sample=(), **settings):
        parts = [Labelled.of(texts(posts), truth(posts), posts is sample) for posts in (chosen, sample) if posts]
        task = Task(TARGET, [Labelled.of(texts(source), truth(source))], Labelled.joined(parts))
        checked = method.settings.parse({"encoder": encoder, **settings}, method.name)
        detector = detector_of(method.fit(task, checked), method, checked, task)
        return detector, detector.card.details["cut"], int(detector.predict(TARGET).sum())

    return fitted


@pytest.mark.parametrize("labels", [[], CLAIMS], ids=["no labels", "whole claims"])
def test_the_top_tenth_is_flagged_until_labels_stand_for_the_target(adapt, labels):
    assert adapt(labels)[1:] == ("top tenth", len(TARGET) // 10)


def test_a_method_that_fine_tunes_is_cut_so_too_and_its_own_threshold_is_kept(encoder):
    detector = infodemic.adapt(TARGET, topic("old", 200), method="canmd", encoder=encoder, epochs=1)
    details = detector.card.details
    assert (details["cut"], detector.predict(TARGET).sum()) == ("top tenth", len(TARGET) // 10)
    assert details["method_threshold"] == details["assumed_prevalence"]


def test_a_prevalence_places_the_cut_that_chosen_labels_cannot(adapt):
    detector, cut, _ = adapt(CLAIMS, prevalence=0.4)
    assert cut == "prevalence" and detector.predict_proba(TARGET).mean() == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize("labels", [{"chosen": POSTS[:100]}, {"chosen": CLAIMS, "sample": POSTS[:25]}])
def test_ordinary_labels_place_it_and_so_does_a_random_sample_among_chosen_ones(adapt, labels):
    detector, cut, _ = adapt(**labels)
    assert cut == "labels" and infodemic.evaluate(detector, topic("new", 200, seed=1))["balanced_accuracy"] > 0.8


def test_the_budget_counts_a_post_and_its_copies_once(encoder):
    copies = [(f"RT @someone: {text}!", label) for text, label in POSTS[:10]]
    assert infodemic.adapt(TARGET, labels=POSTS[:20] + copies, encoder=encoder).card.label_budget == 20
