"""The benchmarks' real protocols, on made-up corpora with a tiny encoder."""

import json
from dataclasses import replace

import numpy as np
import pytest
from planted import topic

from benchmarks import context as shared
from benchmarks.budgets import coverage, streams
from benchmarks.canmd import profiles as canmd_profiles
from benchmarks.context import Context, draw_labels, thinned
from benchmarks.robustness import profiles
from benchmarks.running import run_benchmark
from benchmarks.store import Cell, Store
from infodemic.records.labelled import Labelled
from infodemic.sources.corpora.layouts import Row


@pytest.fixture
def bench(monkeypatch, tmp_path, encoder):
    def rows(name, n, seed):
        return [Row(f"{seed}-{i}", text, label == "fake") for i, (text, label) in enumerate(topic(name, n, seed))]

    def splits(name, data_dir):
        kind = "old" if name in ("liar", "tweets19") else "new"
        sizes = {"train": 300, "train90": 200, "train10": 40, "validation": 60, "test": 60, "all": 150}
        made = {split: rows(kind, n, seed) for seed, (split, n) in enumerate(sizes.items())}
        return made | {f"unique-{split}": part for split, part in made.items()}

    def run(name, wanted, profile="cpu"):
        real = Store.fill
        monkeypatch.setattr(Store, "fill", lambda self, cells: real(self, [c for c in cells if wanted(c.key)]))
        page = run_benchmark(name, None, tmp_path, profile, encoder, fill=True).read_text(encoding="utf-8")
        return page, json.loads((tmp_path / f"{name}.json").read_text())

    monkeypatch.setattr(shared, "_splits", splits)
    return run


def test_a_stopped_run_resumes(tmp_path):
    store, ran = Store(tmp_path / "rows.json", tmp_path), []
    cells = [Cell({"n": n}, lambda n=n: ran.append(n) or {"value": 1 / (len(ran) - 2)}) for n in range(3)]
    with pytest.raises(ZeroDivisionError):
        store.fill(cells)
    store.fill(cells)
    assert ran == [0, 1, 1, 2] and [row["value"] for row in store.results(cells)] == [-1, 1, 0.5]


def test_draws_and_thinning():
    pool = Labelled.of(map(str, range(1000)), np.arange(1000) < 300)
    twenty, hundred = (draw_labels(pool, budget, 0, 1) for budget in ("20", "100"))
    assert (len(twenty), twenty.labels.sum(), twenty.sampled.any()) == (20, 10, False)
    assert len(set(hundred.texts)) == 100 and hundred.sampled.all()
    assert [thinned(pool, share, 0).labels.mean() for share in (0.05, 0.7)] == pytest.approx([0.05, 0.7], abs=0.002)


def test_budgets(bench, tmp_path):
    page, rows = bench(
        "budgets", lambda key: (key.get("target"), key.get("draw")) == ("Constraint", 0) and key["method"] != "setfit"
    )
    (row,) = [row for row in rows if (row["cell"]["method"], row["cell"]["labels"]) == ("fast", "100")]
    assert f"| 100 | fast | {row['result']['balanced_accuracy']:.3f} | not run |" in page
    assert row["result"]["balanced_accuracy"] > 0.9 and (tmp_path / "budgets.png").exists()


def test_whole_files_and_the_interval(bench, monkeypatch):
    def wanted(key):
        is_stream = key.get("stream") == "PHEME" and key.get("draw") == 0 and key["given"] != "sources"
        return is_stream or (key.get("labels"), key.get("share")) == (30, 0.5)

    monkeypatch.setattr(coverage, "SAMPLES", 5)
    monkeypatch.setattr(streams, "HINTED_POSTS", 30)
    page, rows = bench("budgets", wanted)
    (hinted,) = [row["result"] for row in rows if row["cell"].get("given") == "noisy hints"]
    assert hinted["auroc"] > 0.8 and f"| {hinted['auroc']:.3f} |" in page and " of 5 (" in page


def test_review(bench):
    page, rows = bench("review", lambda key: (key["target"], key["draw"]) == ("Constraint", 0))
    assert [row["result"]["balanced_accuracy"] > 0.9 for row in rows] == [True] * 5 and "100 with claims" in page


def test_the_papers_robustness_grid_runs(bench, tmp_path, monkeypatch):
    paper = profiles._PROFILES["paper"]
    retraining = tuple(one._replace(epochs=3) for one in paper.retraining)
    quick = replace(paper, retraining=retraining, noisy_epochs=3, cleansing_rate=3e-3)
    monkeypatch.setitem(profiles._PROFILES, "paper", quick)

    def wanted(key):
        return (
            key.get("seed", 0) == 0
            and key.get("drop", 0) in (0, 0.99)
            and key.get("rate", 1e-6) == 1e-6
            and (key.get("epochs", 1) == 1 or key["experiment"] in ("retraining", "memorising"))
            and key.get("neighbours", 300) == 300
        )

    page, rows = bench("robustness", wanted, "paper")
    experiments = {"default_training", "finding_flips", "adapting", "loss", "untrained", "retraining"}
    assert {row["cell"]["experiment"] for row in rows} == experiments | {
        "default_cleansing",
        "memorising",
        "ranking",
        "finding_flips_frozen",
        "finding_flips_by_vote",
    }
    (memorised,) = [
        row["result"] for row in rows if row["cell"].items() >= {"experiment": "memorising", "loss": "ce"}.items()
    ]
    assert len(memorised["by_epoch"]) == 3 and f"| ce | {100 * memorised['best_macro_f1']:.2f} |" in page
    assert "99% dropped, against Tweets-19" in page and (tmp_path / "robustness.png").exists()


def test_the_papers_grid_is_whole(tmp_path):
    from benchmarks.robustness.protocol import cells

    experiments = [cell.key["experiment"] for cell in cells(Context(None, tmp_path, tmp_path, "paper", None))]
    assert (experiments.count("loss"), experiments.count("retraining")) == (5 * 4 * 3 * 4 * 3, 5 + 5 * 3 * 5)


PAPER = canmd_profiles._PROFILES["paper"].series[0]


def is_default(key):
    return "settings" in key and key["settings"] == PAPER.settings_of(key["method"])


def test_the_papers_canmd_grid_runs(bench, tmp_path):
    def wanted(key):
        pair = (key.get("source", "pheme"), key.get("target", "constraint"))
        small = key.get("seed", 0) == 0 and (
            "settings" not in key or is_default(key) or 0.05 in key["settings"].values()
        )
        return pair == ("pheme", "constraint") and key.get("corpus", "pheme") == "pheme" and small

    page, rows = bench("canmd", wanted, "paper")
    results = {row["cell"].get("method"): row["result"] for row in rows if is_default(row["cell"])}
    assert set(results) == {"source-only", "daat", "eada", "canmd"} and len(results["eada"]["map"]) == 60
    daat, unadapted = results["daat"], results["source-only"]
    gain = daat["likelier_class"] - unadapted["likelier_class"]
    assert f"| DAAT, no post-training | 40 | 1 | {daat['kept_epoch']} | {daat['likelier_class']:.3f} (0.523) |" in page
    assert f"| Constraint | DAAT | no adaptation | +0.053 | {gain:+.3f} |" in page and "CANMD, λ = 0.05" in page
    assert daat["by_epoch"][1][0] == pytest.approx(unadapted["validation_auroc"], abs=0.01)
    assert (tmp_path / "canmd-maps.png").exists() and (tmp_path / "canmd-sweeps.png").exists()


def test_the_papers_canmd_grid_is_whole(tmp_path):
    from benchmarks.canmd import protocol, published

    keys = [cell.key for cell in protocol.cells(Context(None, tmp_path, tmp_path, "paper", None))]
    plain = {(key["source"], key["target"], key["method"]) for key in keys if is_default(key)}
    assert len(published.TRANSFER) == 5 * 3 * 4 and plain >= published.TRANSFER.keys()
    assert {key["corpus"] for key in keys if key.get("method") == "finetune"} >= published.SUPERVISED.keys()
    means = [np.mean([v[0] for k, v in published.TRANSFER.items() if k[1:] == (t, "canmd")]) for t in published.ABLATED]
    assert means == pytest.approx([table["CANMD"] for table in published.ABLATED.values()], abs=1e-4)


def test_scale(bench, monkeypatch):
    from benchmarks.scale import materials, protocol
    from benchmarks.speed import materials as detectors

    for name, value in {"MANY": 300, "MOST": 400, "ADDED": 50, "WORKSPACE": 200, "MEGABYTES": 1}.items():
        monkeypatch.setattr(protocol, name, value)
    monkeypatch.setattr(detectors, "LABELS", 30)
    monkeypatch.setattr(materials, "_tweets", lambda context: [text.split() for text, _ in topic("new", 300)])
    page, rows = bench("scale", lambda key: key["experiment"] != "bertopic")
    peak, telegram, million, adding = (row["result"] for row in rows)
    assert peak["product_rate"] > peak["encoder_rate"] > 0 and telegram["run"]["megabytes"] > 20
    assert [len(run["in_claim"]) for run in million["runs"]] == [4, 4] and min(million["runs"][1]["in_claim"]) > 10
    empty, full = adding["runs"]
    assert f"| ratio | {full['seconds'] / empty['seconds']:.2f} |" in page


def test_doors(bench, monkeypatch):
    from benchmarks.doors import files
    from benchmarks.scale import materials

    monkeypatch.setattr(files, "MANY", 300)
    tweets = [
        *(text.split() for text, _ in topic("new", 100)),
        *[["the", "dam", "has", "cracked", "overnight"] * 2] * 20,
    ]
    monkeypatch.setattr(materials, "_tweets", lambda context: tweets)
    doors = ("The desk", "`serve`, student", "`claims set`")
    page, rows = bench("doors", lambda key: key["file"] == "300 different" and key["door"] in doors)
    desk = rows[-1]["result"]
    assert len(rows) == 3 and f"| The desk |  |  |  | {desk['seconds']:.1f} (" in page
    assert f"| a verdict |  |  |  | {desk['pages']['a verdict']:.2f} |" in page


def test_speed(bench, monkeypatch):
    from benchmarks.speed import accuracy, protocol, scoring

    for name, value in {"DAY": 100, "MANY": 100, "MOST": 1000, "DRAWS": 1}.items():
        monkeypatch.setattr(protocol, name, value)
    for module in (accuracy, scoring):
        monkeypatch.setattr(module, "LABELS", 30)

    def wanted(key):
        in_coaid = key.get("corpus", "").startswith("coaid")
        return in_coaid or key.get("suffix") == ".parquet" or key["experiment"] in ("adapting", "windows")

    page, rows = bench("speed", wanted, "paper")
    adapting, precision, layers, windows, exports, growth = (row["result"] for row in rows)
    assert all(run["megabytes"] > 20 and run["cpu_seconds"] > 0 for run in adapting["runs"] + growth["runs"])
    assert precision["auto"] == precision["fp32"] and precision["auto"][1] > 0.8 and windows["1"] == windows["16"]
    assert layers["all"] == layers["8"] == precision["auto"] and f"| 0 | {layers['0'][0]:.3f} |" in page
    assert min(exports[kind] for kind in ("default", "student", "cascade")) > 0.9
    assert "| student, .parquet | 100 → 1,000 |" in page and "(+0.000) |" in page and "the same again" in page
