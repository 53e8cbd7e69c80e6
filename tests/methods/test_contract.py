"""What every method must do. A new file in methods/ is tested here without being listed."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from planted import NAMES, texts, topic, truth

import infodemic
from infodemic.detect.evaluation.metrics import balanced_accuracy
from infodemic.detect.methods import methods_for

TARGET, SOURCE, LABELS, UNSEEN = topic("new", 300), topic("new", 400, 1), topic("new", 40, 2), topic("new", 100, 3)
CASES = [(command, name) for command in ("adapt", "train") for name in methods_for(command)]


def fit(case, encoder, out=None, target=TARGET, seed=0):
    command, name = case
    settings = {"method": name, "seed": seed, "out": out}
    if "encoder" in methods_for(command)[name].settings.model_fields:
        settings["encoder"] = encoder
    if command == "train":
        return infodemic.train(topic("new", 300, 4), **settings)
    return infodemic.adapt(target, SOURCE, LABELS, **settings)


@pytest.fixture(scope="module", params=CASES, ids=" ".join)
def fitted(request, encoder, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    return request.param, fit(request.param, encoder, out), out


def test_it_learns(fitted):
    assert balanced_accuracy(truth(UNSEEN), fitted[1].predict(texts(UNSEEN))) > 0.85


def test_the_same_seed_gives_the_same_scores_whatever_the_targets_labels(fitted, encoder):
    case, detector, _ = fitted
    flipped = [(text, NAMES[label == "real"]) for text, label in TARGET]
    again = fit(case, encoder, target=flipped)
    assert again.predict_proba(texts(UNSEEN)) == pytest.approx(detector.predict_proba(texts(UNSEEN)), abs=1e-5)


def test_it_reloads_offline_with_the_same_scores(fitted, monkeypatch):
    _, detector, out = fitted
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it tried to connect"))
    for path in (out, out / "model"):
        loaded = infodemic.load(path)
        assert loaded.predict_proba(texts(UNSEEN)) == pytest.approx(detector.predict_proba(texts(UNSEEN)), abs=1e-5)
        assert (loaded.threshold, loaded.card) == (detector.threshold, detector.card)


def test_a_score_does_not_depend_on_its_company(fitted):
    detector = infodemic.load(fitted[2])
    posts = [*texts(UNSEEN)[:8], "NA", "😀", "https://example.org", "★", "hoax " * 100_000]
    together = detector.predict_proba([*posts, "", None])
    with ThreadPoolExecutor(4) as threads:
        alone = np.concatenate(list(threads.map(lambda post: detector.predict_proba([post]), posts)))
    assert alone == pytest.approx(together[:-2], abs=1e-4)
    assert ((alone >= 0) & (alone <= 1)).all() and np.isnan(together[-2:]).all()


def test_the_folder_holds_no_pickle_post_or_path(fitted, encoder):
    case, _, out = fitted
    files = [path for path in (out / "model").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".safetensors"}
    content = b"".join(path.read_bytes() for path in files)
    assert not any(secret.encode() in content for secret in (encoder, str(out), *texts(TARGET + SOURCE + LABELS)))
    manifest = json.loads((out / "model" / "manifest.json").read_text())
    budget = 300 if case[0] == "train" else 0 if case[1] == "source-only" else 40
    assert (manifest["format_version"], manifest["card"]["label_budget"]) == (3, budget)
    assert (out / "report.html").is_file()
