import json
import shutil
import subprocess
import sys

import pytest
from planted import topic, write_csv

import infodemic

POSTS = topic("new", 120)

_WITHOUT_TORCH = """
import json, sys
from infodemic.cli.main import main
codes = []
for arguments in json.loads(sys.argv[1]):
    try:
        main(arguments.split())
    except SystemExit as ended:
        codes.append(ended.code)
    print("--", file=sys.stderr)
print(json.dumps([codes, "torch" in sys.modules]))
"""
MISTAKES = {
    "adapt --target missing.csv --out run": "found nothing there",
    "adapt --target odd.csv --out run": "--text-column",
    "adapt --target posts.csv --source one.csv --out run": "each class",
    "adapt --target posts.csv --source bare.csv --out run": "--misinfo-value",
    "adapt --target posts.csv --out .": "Choose another folder",
    "adapt --target posts.csv --out run --method canmd": "--source",
    "adapt --target posts.csv --out run --method magic": "'canmd'",
    "adapt --target posts.csv --out run --prevalence 30": "less than 1",
    "adapt --target posts.csv --out run --loss gce": "goes with --method canmd",
    "adapt --target posts.csv --out run --config posts.csv": "TOML",
    "adapt --target liar:tarin --out run --data-dir .": "datasets fetch liar",
    "train one.csv --out run": "each class",
    "score nowhere posts.csv --out scored.csv": "no such folder",
    "score detector posts.csv --out posts.csv": "is an input",
    "score detector posts.csv --out scored.doc": ".parquet",
    "review nowhere --export labels.csv": "made by adapt",
    "claims nowhere": "made by adapt",
}


def test_help_and_refusals_are_one_message_and_do_not_import_torch(tmp_path, finished_run):
    write_csv(tmp_path / "posts.csv", POSTS)
    write_csv(tmp_path / "odd.csv", POSTS, ["a", "b"])
    write_csv(tmp_path / "one.csv", [post for post in POSTS if post[1] == "fake"])
    write_csv(tmp_path / "bare.csv", [("a", 0), ("b", 1)])
    shutil.copytree(finished_run / "model", tmp_path / "detector")
    command = [sys.executable, "-c", _WITHOUT_TORCH, json.dumps([*MISTAKES, "--help", "adapt --help"])]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout.splitlines()[-1]) == [[2] * len(MISTAKES) + [0, 0], False]
    for expected, notes in zip(MISTAKES.values(), done.stderr.split("--\n"), strict=False):
        assert notes.count("Error: ") == 1 and expected in notes.splitlines()[-1]
    assert not (tmp_path / "run").exists()


def test_the_main_job(cli, encoder, tmp_path):
    source, target = write_csv(tmp_path / "source.csv", topic("old", 600)), write_csv(tmp_path / "target.csv", POSTS)
    (tmp_path / "settings.toml").write_text('method = "canmd"\nseed = 3\ncontrastive-weight = 0.05\n')
    labels, run = write_csv(tmp_path / "labels.csv", POSTS[:30]), tmp_path / "run"
    options = ["--encoder", encoder, "--config", tmp_path / "settings.toml", "--seed", 4]
    code, output, notes = cli(
        "adapt", "--source", source, "--target", target, "--labels", labels, "--out", run, *options
    )
    assert code == 0 and "never read" in notes and "not measured" in output
    card = infodemic.load(run).card
    assert (card.method, card.seed, card.settings["contrastive_weight"]) == ("canmd", 4, 0.05)

    result = json.loads(cli("evaluate", run, target, "--json")[1])
    assert result["seen_in_training"] == 30 and result["metrics"]["balanced_accuracy"]["value"] > 0.8
    assert "95% interval" in cli("evaluate", run, target)[1]


def test_score_keeps_every_row_and_column(cli, finished_run, tmp_path):
    rows = [
        {"id": 1344795424855642113, "text": "poison hoax glow", "user": {"n": 1}},
        {"id": 2, "text": None, "user": None},
    ]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    assert cli("score", finished_run, tmp_path / "in.json", "--out", tmp_path / "out.json")[:2] == (0, "")
    score = pytest.approx(infodemic.load(finished_run).predict_proba(["poison hoax glow"])[0], abs=1e-6)
    assert json.loads((tmp_path / "out.json").read_text()) == [
        rows[0] | {"misinfo_score": score, "misinfo_flag": 1},
        rows[1] | {"misinfo_score": None, "misinfo_flag": None},
    ]


def test_an_encoder_that_cannot_be_had(cli, tmp_path):
    posts = write_csv(tmp_path / "posts.csv", POSTS)
    code, _, notes = cli("train", posts, "--out", tmp_path / "run", "--encoder", "nobody/nothing")
    assert code == 2 and "Could not load the encoder" in notes and "Traceback" not in notes


@pytest.mark.parametrize("first", ["fake", "real"])
def test_polarity_does_not_depend_on_which_class_comes_first(first):
    detector = infodemic.train(sorted(POSTS, key=lambda post: post[1] != first), method="svm")
    assert detector.predict(["poison hoax glow", "repair report notice"]).tolist() == [1, 0]
