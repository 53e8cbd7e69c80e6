"""The check of a GPU, with the CPU standing in for one."""

import json
from importlib.util import find_spec

import pytest
from planted import NAMES, make_encoder, topic

import infodemic
from benchmarks.gpu import checks, protocol
from benchmarks.running import run_benchmark
from benchmarks.store import Store
from infodemic.records.labelled import Labelled


def test_it_refuses_a_machine_with_no_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: False)
    with pytest.raises(infodemic.InfodemicError, match="finds none"):
        run_benchmark("gpu", None, tmp_path / "out", "cpu", None, fill=True)
    assert not (tmp_path / "out").exists()


def test_the_posts_that_it_tests_on_are_not_trained_on():
    *others, test = checks._posts()
    assert len(test) == checks.TEST_POSTS and not set(test.texts) & set(Labelled.joined(others).texts)


def test_every_method_is_checked_and_a_fault_fails_the_command(tmp_path, monkeypatch):
    parts = [topic("new", n, seed) for seed, n in enumerate([400, 60, 40, 40])]
    posts = [Labelled.of([text for text, _ in part], [NAMES.index(label) for _, label in part]) for part in parts]
    monkeypatch.setattr(checks, "_posts", lambda: posts)
    monkeypatch.setattr(checks, "TIMED_POSTS", 100)
    monkeypatch.setattr(protocol, "TIMED_STEPS", 2)
    monkeypatch.setattr(protocol, "_gpu", lambda: "cpu")
    monkeypatch.setattr(protocol, "_VARIANTS", [{"learning_rate": 1e30}])
    keys, fill = [], Store.fill

    def some(store, cells):
        keys.extend(cell.key for cell in cells)
        fill(store, [cell for cell in cells if cell.key.get("method") not in ("source-only", "canmd", "eada", "fast")])

    monkeypatch.setattr(Store, "fill", some)
    count = 6 + bool(find_spec("sentence_transformers"))  # the rival in scoring comes with the `bench` extra
    with pytest.raises(infodemic.InfodemicError, match=f"1 of the {count} checks failed"):
        run_benchmark("gpu", None, tmp_path, "cpu", make_encoder(tmp_path / "encoder", word_head=True), fill=True)
    methods = {"fast", "source-only", "canmd", "daat", "eada", "finetune", "turnover", "frozen-turnover", None}
    assert {key.get("method") for key in keys} == methods
    results = [row["result"] for row in json.loads((tmp_path / "gpu.json").read_text())]
    assert results[0]["difference"] < 1e-4 and results[-1]["ours"] > 0
    assert "**failed** CollapseError" in (tmp_path / "gpu.md").read_text(encoding="utf-8")
