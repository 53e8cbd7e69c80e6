import numpy as np
import pytest
from planted import texts, topic, truth

from infodemic.detect.evaluation.metrics import auroc, balanced_accuracy
from infodemic.detect.methods.fast import fit
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.interface import Task
from infodemic.records.hints import Hint
from infodemic.records.labelled import Labelled

POSTS, TEST = topic("new", 500, prevalence=0.3, shared=0.6), topic("new", 400, 1, prevalence=0.3, shared=0.6)
RNG = np.random.default_rng(0)
NOISY = np.clip(0.25 + 0.5 * truth(POSTS[:200]) + RNG.normal(0, 0.2, 200), 0, 1)


def run(encoder, chances, labels=0):
    hints = dict(zip(texts(POSTS), map(Hint, chances), strict=False))
    given = POSTS[len(POSTS) - labels :]
    task = Task(texts(POSTS), labels=Labelled.of(texts(given), truth(given), sampled=True), hints=hints)
    made = fit(task, FastSettings(encoder=encoder))
    return made, made.calibration(made.model.margins(texts(TEST)))


def test_hints_teach_and_place_the_cut_but_measure_nothing(encoder):
    made, scores = run(encoder, NOISY)
    assert balanced_accuracy(truth(TEST), scores >= made.threshold) > 0.9
    assert made.details["cut"] == "hints" and made.trust.balanced_accuracy is made.trust.prevalence is None


def test_timid_hints_teach_the_order_and_leave_the_cut(encoder):
    made, scores = run(encoder, NOISY / 3)
    assert auroc(truth(TEST), scores) > 0.95 and made.details["cut"] == "top tenth"


@pytest.mark.parametrize(
    "chances", [RNG.random(200), 1 - NOISY, np.full(200, 0.9)], ids=["random", "inverted", "equal"]
)
def test_fifty_labels_outrank_bad_hints(encoder, chances):
    made, scores = run(encoder, chances, 50)
    assert auroc(truth(TEST), scores) > auroc(truth(TEST), run(encoder, [], 50)[1]) - 0.02
    assert made.details["hints"]["trust"] < 0.2


def test_a_few_random_hints_neither_rule_nor_place_the_cut(encoder):
    made, _ = run(encoder, RNG.random(40))
    assert made.details["hints"]["trust"] <= 0.5 and made.details["cut"] == "top tenth"


def test_labels_bear_out_good_hints_and_correct_their_bias(encoder):
    made, scores = run(encoder, 0.6 + 0.4 * NOISY, 50)
    assert made.details["hints"]["trust"] > 0.6 and balanced_accuracy(truth(TEST), scores >= made.threshold) > 0.9


@pytest.mark.parametrize(("claim", "follows"), [("A rumour.", True), (None, False)], ids=["a reader", "a rule"])
def test_a_read_debunk_leaves_its_rumours_score_and_a_rules_slip_is_mended(encoder, claim, follows):
    hints = {
        text: Hint(0.05 + 0.9 * label, claim) for text, label in zip(texts(POSTS), truth(POSTS[:200]), strict=False)
    }
    debunks = [text for text, hint in hints.items() if hint.chance > 0.5][:3]
    hints |= dict.fromkeys(debunks, Hint(0.05, claim))
    made = fit(Task(texts(POSTS), hints=hints), FastSettings(encoder=encoder))
    flags = made.calibration(made.model.margins(debunks)) >= made.threshold
    assert list(flags) == [not follows] * 3
    assert auroc(truth(TEST), made.model.margins(texts(TEST))) > 0.95
