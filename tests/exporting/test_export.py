import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from desks import pool_of
from planted import make_encoder, texts, topic, write_csv

import infodemic
from infodemic.detect.exporting.distilling import distil
from infodemic.detect.models.probe import Probe

POSTS, TEST = texts(topic("new", 600, 5)), topic("new", 200, 6)
KINDS = ("int8", "student", "cascade")


@pytest.fixture(scope="module")
def exports(finished_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    for kind in KINDS:
        infodemic.export(finished_run, kind, folder / kind, posts=POSTS)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_an_export_is_a_detector_like_its_original(exports, finished_run, kind):
    original, export = infodemic.load(finished_run), infodemic.load(exports / kind)
    assert (export.predict(texts(TEST)) == original.predict(texts(TEST))).mean() > 0.95
    assert infodemic.evaluate(export, TEST)["balanced_accuracy"] > 0.9 and export.card.export.kind == kind
    odd = [*texts(TEST)[:5], "NA", "😀", "https://example.org", "\x1e a", "hoax " * 100_000]
    together = export.predict_proba([*odd, "", None])
    alone = np.concatenate([export.score_texts([post]) for post in odd])
    assert alone == pytest.approx(together[:-2], abs=1e-4) and np.isnan(together[-2:]).all()
    assert np.isfinite(export.score_texts(["cut \ud83d"])).all()
    content = b"".join(path.read_bytes() for path in (exports / kind).rglob("*") if path.is_file())
    assert not any(secret.encode() in content for secret in (str(exports.parent), sys.prefix, "site-packages", *POSTS))


def test_a_student_and_an_int8_detector_score_without_torch(exports):
    code = "import sys, infodemic; [infodemic.score(m, ['hoax']) for m in sys.argv[1:]]; print('torch' in sys.modules)"
    ran = subprocess.run([sys.executable, "-c", code, exports / "student", exports / "int8"], capture_output=True)
    assert ran.stdout.strip() == b"False", ran.stderr


def test_a_cascade_asks_the_encoder_only_near_the_threshold(exports, finished_run):
    scores = {kind: infodemic.score(exports / kind, texts(TEST)) for kind in ("student", "cascade")}
    asked, original = scores["cascade"] != scores["student"], infodemic.load(finished_run)
    assert 0.1 < asked.mean() < 0.35
    assert scores["cascade"][asked] == pytest.approx(original.predict_proba(texts(TEST))[asked], abs=1e-4)
    distances = np.abs(infodemic.load(exports / "student").margins(texts(TEST)) - original.cut)
    assert distances[asked].max() < distances[~asked].min()


def test_unknown_words_are_not_flagged_by_a_student_and_go_to_a_cascades_encoder(exports, finished_run):
    posts, student = ["zzqx wqpt", "\u200b"], infodemic.load(exports / "student")
    assert (
        student.predict_proba(posts) == pytest.approx(student.threshold, abs=0.01) and not student.predict(posts).any()
    )
    assert infodemic.score(exports / "cascade", posts) == pytest.approx(infodemic.score(finished_run, posts), abs=1e-4)


@pytest.mark.parametrize(
    ("method", "architecture"), [("finetune", "bert"), ("finetune", "roberta"), ("fast", "roberta")]
)
def test_each_kind_of_encoder_exports_to_int8_even_with_no_posts(tmp_path, method, architecture):
    trained = infodemic.train(topic("new", 300), method=method, encoder=make_encoder(tmp_path / "e", architecture))
    trained.save(tmp_path / "original")
    original = infodemic.load(tmp_path / "original")
    infodemic.export(original, "int8", tmp_path / "int8", posts=POSTS)
    found = pickle.loads(pickle.dumps(infodemic.load(tmp_path / "int8"))).predict_proba(texts(TEST))
    assert found == pytest.approx(original.predict_proba(texts(TEST)), abs=0.1)
    assert infodemic.export(original, "int8", least_agreement=0).card.export.agreement.posts > 10


def test_a_student_says_once_that_it_knows_few_words_of_a_file_and_a_cascade_need_not(exports, caplog):
    unknown = [f"zzqx wqpt {'xq' * n}" for n in range(1, 21)]
    for kind, warnings in (("cascade", 0), ("student", 1)):
        detector = infodemic.load(exports / kind)
        for posts in (POSTS, unknown, unknown):
            detector.score_texts(posts)
        assert caplog.text.count("too few words of 100% of these posts") == warnings


def test_the_student_flags_its_teachers_share_and_scores_as_it_was_fitted():
    margins = np.array([post.count("poison") - post.count("sample") for post in POSTS]) + np.linspace(0, 0.5, 600)
    student, held_out = distil(POSTS, margins, 1.0)
    assert (held_out >= 1).mean() == pytest.approx((margins >= 1).mean(), abs=0.005)
    assert np.corrcoef(student.margins(POSTS), margins)[0, 1] > 0.95


def test_a_far_off_export_is_refused(finished_run, tmp_path, monkeypatch):
    monkeypatch.setattr(Probe, "margins", lambda self, posts: np.random.default_rng(0).normal(size=len(posts)))
    with pytest.raises(infodemic.ModelError, match="too far"):
        infodemic.export(finished_run, "student", tmp_path / "out", posts=POSTS)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--kind", "student", "--out", "{run}/new"], "--posts"),
        (["--kind", "int8", "--out", "{run}/model"], "to be exported"),
        (["--kind", "int8", "--out", "{run}"], "something other"),
        (["--kind", "int8", "--out", "{other}/model"], "trained detector"),
        (["--kind", "int4", "--out", "{run}/new"], "'student'"),
    ],
)
def test_refusals(cli, run, finished_run, arguments, cause):
    code, _, notes = cli("export", run, *(one.format(run=run, other=finished_run) for one in arguments))
    assert code == 2 and cause in notes


def test_a_missing_extra_gives_its_install_command(cli, run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    (tmp_path / "in").mkdir()
    write_csv(tmp_path / "in" / "a.csv", TEST)
    code, _, notes = cli("score", run, tmp_path / "in", "--engine", "ray", "--out", tmp_path / "out")
    assert code == 2 and "infodemic[ray]" in notes


def test_adapt_past_its_limit_uses_a_sample_and_a_cascade(encoder, tmp_path, caplog, monkeypatch):
    caplog.set_level("INFO")
    posts, encoded, real = topic("new", 1500, 7), set(), Probe.margins
    monkeypatch.setattr(Probe, "margins", lambda self, some: encoded.update(some) or real(self, some))
    table = {"text": [*texts(posts), None], "kind": [label for _, label in posts] + [None]}
    infodemic.adapt(table, labels=topic("new", 40, 8), out=tmp_path, encoder=encoder, max_posts=400)
    queue = pl.read_csv(tmp_path / "queue.csv")
    assert len(queue) == 1501 and (queue["misinfo_flag"] == (queue["kind"] == "fake")).mean() > 0.95
    assert len(encoded) <= 600 and len(pool_of(tmp_path).texts) == 400
    for said in (caplog.text, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert "random sample of 400" in said and "through a cascade" in said
