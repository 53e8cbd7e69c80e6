"""A post that a detector cannot read gets no score and no flag, but a reason. The posts are model-written."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planted import DATA, needs_corpora, texts, topic, truth, write_csv

import infodemic
from infodemic.text.language import ENGLISH, OTHER_LATIN, language_of

STORED = Path(__file__).parents[1] / "stored"
POSTS = topic("new", 300)
CHINESE = "自来水今天早上变蓝了 大家不要喝 https://example.org/a"
PORTUGUESE = "Atenção: a água da torneira ficou azul hoje e ninguém sabe por que isso aconteceu"
FOREIGN = {
    CHINESE: "Chinese or Japanese",
    "@reporter https://example.org/a水道の水が青くなった": "Chinese or Japanese",
    "مياه الصنبور أصبحت زرقاء poison hoax n1 n2 n3": "Arabic script",
    "Вода из-под крана стала синей #water": "Cyrillic script",
    "مياه الصنبور أصبحت زرقاء اليوم": "Arabic script",
    "नल का पानी आज नीला हो गया": "Devanagari script",
    "수돗물이 파랗게 변했다 BREAKING": "Korean",
    PORTUGUESE: OTHER_LATIN,
    "EL AGUA DEL GRIFO SE HA VUELTO AZUL Y NO DICEN NADA": OTHER_LATIN,
    "Das Wasser ist heute blau und niemand sagt uns warum": OTHER_LATIN,
    "air keran di kota ini tiba-tiba biru dan tidak ada yang tahu": OTHER_LATIN,
}
READABLE = [
    "Oscar de la Hoya and José Martínez visit a São Paulo café",
    "omg lmaooo fr fr no cap 😭😭 #AguaAzul #水 @张伟",
    "𝐁𝐑𝐄𝐀𝐊𝐈𝐍𝐆 𝐧𝐞𝐰𝐬 ¯\\_(ツ)_/¯",
    "They call it 蓝色的水 and say that it is safe to drink",
    "zzqx wqpt",
    "😀",
]


@pytest.fixture(scope="module")
def svm():
    return infodemic.train(POSTS, method="svm")


@pytest.fixture(scope="module", params=["fast", "svm", "finetune", "student", "cascade", "int8"])
def detector(request, encoder, finished_run, svm):
    if request.param == "finetune":
        return infodemic.train(POSTS, method="finetune", encoder=encoder)
    if request.param in ("fast", "svm"):
        return svm if request.param == "svm" else infodemic.load(finished_run)
    return infodemic.export(finished_run, request.param, posts=[*texts(topic("new", 600, 5)), CHINESE])


def test_a_language_is_named_only_where_the_post_tells_it():
    assert {post: language_of(post) for post in FOREIGN} == FOREIGN
    assert {language_of(post) for post in READABLE} == {"", ENGLISH}


@needs_corpora
def test_english_corpora_lose_under_two_posts_in_a_thousand():
    for file, column in (("mpox/july.csv", "text"), ("constraint/Constraint_Val.csv", "tweet")):
        posts = pl.read_csv(DATA / file, infer_schema=False)[column]
        assert np.mean([language_of(post) not in ("", ENGLISH) for post in posts]) < 0.002


def test_every_kind_of_detector_refuses_other_languages_and_no_more(detector, tmp_path):
    detector.save(tmp_path)
    posts = [*FOREIGN, *READABLE, POSTS[0][0], ""]
    for one in (detector, infodemic.load(tmp_path)):
        scores, reasons = one.score_texts(posts), one.unread(posts)
        assert np.isnan(scores).tolist() == [post in FOREIGN or not post for post in posts]
        assert all(language in reason for language, reason in zip(FOREIGN.values(), reasons, strict=False))
        assert not any(reasons[len(FOREIGN) :])
    assert detector.predict([CHINESE, "", "poison hoax glow"]).tolist() == [None, 0, 1]


@pytest.mark.parametrize("kind", ["classifier", "probe", "words", "int8", "student", "cascade"])
@pytest.mark.parametrize("version", ["format-1", "format-2", "format-3"])
def test_so_does_a_stored_one(version, kind):
    scores = infodemic.load(STORED / version / kind).score_texts([CHINESE, PORTUGUESE, *READABLE])
    assert np.isnan(scores).tolist() == [True, True] + [False] * len(READABLE)


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_word_model_reads_the_language_that_it_learned(is_recorded, tmp_path):
    posts = [(f"{CHINESE} {'假新闻' if label == 'fake' else '公告'} {i}", label) for i, (_, label) in enumerate(POSTS)]
    infodemic.train(posts, method="svm").save(tmp_path)
    if not is_recorded:
        manifest = json.loads((tmp_path / "manifest.json").read_text())
        del manifest["card"]["languages"]
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    reasons = infodemic.load(tmp_path).unread([CHINESE, PORTUGUESE, "They say that the water is blue"])
    assert list(map(bool, reasons)) == [False, True, is_recorded]


@pytest.mark.parametrize("out", ["out.csv", "out.parquet", "out.jsonl", "-"])
@pytest.mark.parametrize("place", [0, 599, None], ids=["first", "in a later chunk", "none"])
def test_a_file_gains_the_column_only_if_it_needs_it(svm, cli, tmp_path, place, out):
    svm.save(tmp_path / "svm")
    rows = [(CHINESE if row == place else post, "x" * 4000) for row, post in enumerate(texts(POSTS) * 2)]
    given = write_csv(tmp_path / "in.csv", rows, ["text", "pad"])
    code, printed, notes = cli("score", tmp_path / "svm", given, "--out", out if out == "-" else tmp_path / out)
    readers = {"out.csv": pl.read_csv, "out.parquet": pl.read_parquet, "out.jsonl": pl.read_ndjson}
    scored = pl.read_csv(io.StringIO(printed)) if out == "-" else readers[out](tmp_path / out, **_whole(out))
    assert code == 0 and scored["text"].to_list() == [text for text, _ in rows]
    assert scored.columns[2:] == ["misinfo_score", "misinfo_flag", *([] if place is None else ["misinfo_unread"])]
    assert scored["misinfo_flag"].null_count() == (place is not None) == ("cannot read" in notes)
    if place is not None:
        assert scored.row(place)[2:] == (None, None, svm.unread([CHINESE])[0])
        assert scored["misinfo_unread"].null_count() == len(rows) - 1


def _whole(out):
    return {"infer_schema_length": None} if out == "out.jsonl" else {}


def test_a_frame_and_a_folder_get_the_reason_and_an_old_reason_does_not_stand(svm, tmp_path):
    scored = infodemic.score(svm, pd.DataFrame({"text": [CHINESE, "poison hoax"]}), budget=2)
    assert scored["misinfo_flag"].tolist() == [pd.NA, 1] and scored["misinfo_unread"].notna().tolist() == [True, False]
    again = infodemic.score(svm, pl.DataFrame({"text": ["poison hoax"], "misinfo_unread": ["old"]}))
    assert again.select("misinfo_unread_previous", "misinfo_unread").rows() == [("old", None)]

    svm.save(tmp_path / "svm")
    (tmp_path / "in").mkdir()
    for name, post in (("a", "poison hoax"), ("b", CHINESE)):
        pl.DataFrame({"text": [post]}).write_parquet(tmp_path / "in" / f"{name}.parquet")
    infodemic.score_folder(tmp_path / "svm", tmp_path / "in", tmp_path / "out")
    assert pl.read_parquet(tmp_path / "out" / "*.parquet")["misinfo_unread"].to_list() == [None, *svm.unread([CHINESE])]


def test_the_estimator_gives_no_answer_for_it():
    model = infodemic.MisinfoClassifier("svm").fit(texts(POSTS), truth(POSTS))
    posts = [CHINESE, "poison hoax", ""]
    assert np.isnan(model.predict_proba(posts)[:, 1]).tolist() == [True, False, False]
    assert np.isnan(model.decision_function(posts)[0]) and model.predict(posts).tolist() == [None, 1, 0]
    assert model.score(posts, [1, 1, 0]) == 1
