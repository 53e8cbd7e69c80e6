import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from planted import texts, topic

import infodemic

PROGRAM = """
import json, os, sys
from pathlib import Path
import infodemic
from infodemic.detect.methods.finetune import canmd
from infodemic.detect.methods.finetune.training.loop import Trainer
from planted import texts, topic

seen = {"pseudo_labels": [], "trained_on": []}
select, forward = canmd.select_pseudo_labels, Trainer.forward

def selecting(*arguments):
    kept = select(*arguments)
    seen["pseudo_labels"].append([kept.rows.tolist(), kept.labels.tolist()])
    return kept

canmd.select_pseudo_labels = selecting
Trainer.forward = lambda self, batch: seen["trained_on"].append(batch) or forward(self, batch)
encoder, folder = sys.argv[1], Path(sys.argv[2])
posts = texts(topic("new", 150, 1)), topic("old", 500), topic("new", 40, 2)
detector = infodemic.adapt(*posts, out=folder / "run", method="canmd", encoder=encoder)
seen["weights"] = [detector.model.encoder.digest, detector.model.head["weight"].tolist(), detector.threshold]
(folder / f"{os.environ['RANK']}.json").write_text(json.dumps(seen))
"""


def test_two_processes_share_pseudo_labels_and_end_with_the_same_weights(encoder, tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2", "--main_process_port", port]
    folders = os.pathsep.join(str(Path(file).parents[1]) for file in (__file__, infodemic.__file__))
    ran = subprocess.run(
        [sys.executable, *map(str, launch), tmp_path / "program.py", encoder, tmp_path],
        env=os.environ | {"PYTHONPATH": folders, "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first["pseudo_labels"] and first["pseudo_labels"] == second["pseudo_labels"]
    assert all(a != b for a, b in zip(first["trained_on"], second["trained_on"], strict=True))
    saved = infodemic.load(tmp_path / "run")
    assert first["weights"] == second["weights"] and first["weights"][0] == saved.model.encoder.digest
    assert infodemic.evaluate(saved, topic("old", 100, 3))["auroc"] > 0.9


def test_a_method_that_does_not_fine_tune_refuses_several_processes(encoder, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(infodemic.InputError, match="Run it alone"):
        infodemic.adapt(texts(topic("new", 50)), encoder=encoder)
