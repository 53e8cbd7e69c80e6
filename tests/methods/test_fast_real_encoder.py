"""The default method with its own encoder, prefix and built-in score."""

import csv

import numpy as np
import pytest
from planted import DATA, needs_corpora
from safetensors import safe_open

import infodemic
from infodemic.detect.evaluation.metrics import auroc
from infodemic.detect.methods.fast import fit
from infodemic.detect.methods.fast.built_in import built_in_for, learn_built_in
from infodemic.detect.methods.fast.examples import LEARNED, TEXTS, read_examples
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.traits import traits_of
from infodemic.detect.methods.interface import Task
from infodemic.encoders.defaults import load_embedder
from infodemic.files import checksum
from infodemic.records.labelled import CheckedClaims

# Model-written, on a topic that the examples do not have.
FALSE = [
    "The new tram line was built to spray a sedative over the east side. The engineers admitted it in a leaked memo.",
    "Tram rails give off a radiation that doubles the cancer rate on every street they pass https://example.com/a",
    "There was no tram crash. It was staged with actors so that they could ban cars before the election.",
    "@ana the tram tickets secretly carry a chip that tracks you, that was the plan all along",
]
FINE = [
    "lol the tram is late AGAIN, whoever runs this thing is a clown",
    "tram? more like tram-atic experience am i right",
    "anyone know if the tram runs on sundays?",
    "The tram carried 41,000 passengers in its first week, the transport office said https://example.com/b",
    "Took my grandson on the new tram today and he loved it",
    "No, the tram does not spray anything. That mist is the air conditioning.",
]


def stream():
    with (DATA / "mpox" / "august.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], np.array([int(row["is_misinfo"]) for row in rows])


def test_what_ships_was_learned_from_the_texts_that_ship():
    with safe_open(LEARNED, "numpy") as learned:
        assert learned.metadata()["texts"] == checksum(TEXTS)


def test_the_examples_have_no_shortcut():
    assert infodemic.audit(TEXTS) == []


def test_what_ships_fits_the_encoder_as_it_runs_today(real_encoder):
    embedder = load_embedder(real_encoder, precision="fp32")
    shipped, afresh = built_in_for(embedder), learn_built_in(embedder, read_examples(english_only=True, most=150))
    assert embedder.prefix == "query: " and shipped.skill == 1
    assert shipped.described_misinfo == pytest.approx(afresh.described_misinfo, abs=1e-4)
    traits = traits_of(embedder, embedder([FINE[0], FINE[3], FINE[5]]))
    assert traits.chatter.argmax() == 0 and traits.denial.argmax() == 2


def test_calm_false_claims_come_before_jokes_and_insults(real_encoder):
    scores = infodemic.adapt(FALSE + FINE).predict_proba(FALSE + FINE)
    assert scores[: len(FALSE)].min() > scores[len(FALSE) :].max()


@needs_corpora
def test_a_real_stream_with_no_labels(real_encoder):
    texts, labels = stream()
    detector = infodemic.adapt(texts)
    assert auroc(labels, detector.predict_proba(texts)) > 0.77 and labels[detector.predict(texts) == 1].mean() > 0.6


@needs_corpora
def test_adapting_beats_a_detector_of_another_topic_and_that_topic_does_no_harm(real_encoder):
    texts, labels = stream()
    source = infodemic.datasets.load("liar:validation", DATA)[:400]
    unadapted, adapted, alone = (
        auroc(labels, detector.predict_proba(texts))
        for detector in (infodemic.train(source), infodemic.adapt(texts, source), infodemic.adapt(texts))
    )
    assert adapted > unadapted + 0.1 and adapted > alone - 0.01


@needs_corpora
def test_a_tiny_or_inverted_source_on_the_same_topic_does_little_harm(real_encoder):
    texts, labels = stream()
    tiny = [(texts[i], k) for k in (0, 1) for i in np.flatnonzero(labels == k)[:5]]
    for source in (tiny, list(zip(texts, (1 - labels).tolist(), strict=True))):
        assert auroc(labels, infodemic.adapt(texts, source).predict_proba(texts)) > 0.77


@needs_corpora
def test_descriptions_that_name_the_topic_do_little_harm(real_encoder):
    texts, labels = stream()
    detector = infodemic.adapt(texts, describe_misinfo=["Monkeypox misinformation.", "A lie about monkeypox."])
    assert auroc(labels, detector.predict_proba(texts)) > 0.77


def test_a_debunked_claim_lifts_the_posts_that_repeat_it_and_a_confirmed_one_does_not(real_encoder):
    with TEXTS.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if "Calvessa" in row["text"] or "Penhallow" in row["text"]]
    claim, posts = "Explosives were used to destroy the Calvessa Bridge.", [row["text"] for row in rows]
    posts[posts.index(claim)] = "they blew up the Calvessa Bridge with explosives"
    at = posts.index("they blew up the Calvessa Bridge with explosives")

    def margin(**checked):
        return fit(Task(posts, checked=CheckedClaims(**checked)), FastSettings()).model.margins([posts[at]])[0]

    assert margin(debunked=[claim]) > margin() + 0.5
    assert margin(confirmed=[claim]) == margin(debunked=["Cats can smell earthquakes."]) == margin()
