import json
from pathlib import Path

import pytest

import infodemic
from infodemic.files import previous_folder

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("kind", ["classifier", "probe", "words", "int8", "student", "cascade"])
@pytest.mark.parametrize("version", ["format-1", "format-2", "format-3"])
def test_a_stored_detector_gives_the_scores_it_always_gave_and_so_does_a_copy(version, kind, tmp_path):
    expected = json.loads((STORED / version / "scores.json").read_text())[kind]
    infodemic.load(STORED / version / kind).save(tmp_path)
    for folder in (STORED / version / kind, tmp_path):
        found = infodemic.load(folder).predict_proba(list(expected))
        assert found == pytest.approx(list(expected.values()), abs=0.05 if kind == "int8" else 1e-4)


def test_a_detector_of_format_1_still_reads_16_windows_in_fp32():
    embedder = infodemic.load(STORED / "format-1" / "probe").model.embedder
    assert (embedder.max_windows, embedder.encoder.precision) == (16, "mixed")


@pytest.mark.parametrize(
    "name", ["manifest.json", "head.safetensors", "encoder/model.safetensors", "encoder/tokenizer.json"]
)
def test_damage_is_named(run, name):
    path = run / "model" / name
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(infodemic.ModelError, match=f"damaged: {name}"):
        infodemic.load(run)


def test_a_newer_format_asks_for_an_upgrade(run):
    (run / "model" / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(infodemic.ModelError, match="Upgrade"):
        infodemic.load(run)


def test_a_detector_survives_a_death_between_the_two_renames(run):
    (run / "model").rename(previous_folder(run / "model"))
    assert infodemic.load(run).card.method == "fast"


def test_save_replaces_only_a_detector(run, tmp_path):
    detector = infodemic.load(run)
    (run / "model" / "notes.txt").write_text("mine")
    detector.save(run / "model")
    assert (run / "model" / "notes.txt").read_text() == "mine"
    with pytest.raises(infodemic.InputError, match="something other"):
        detector.save(tmp_path)
