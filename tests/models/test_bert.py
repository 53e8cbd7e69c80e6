"""BERT on ONNX Runtime, against Transformers."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from planted import texts, topic

import infodemic
from infodemic.encoders.bert import BertEncoder
from infodemic.encoders.bert_graph import BertGraph, rounded
from infodemic.encoders.embedding import Embedder
from infodemic.encoders.frozen import load_frozen

STORED = Path(__file__).parents[1] / "stored" / "format-1"
POSTS = [*texts(topic("new", 40)), "", "[SEP] hoax", "secret plot n1 " * 60]


@pytest.fixture(scope="module")
def deep(encoder, tmp_path_factory):
    """Six layers under a masked-word head, with no weight left at 0 or 1, so that each one counts."""
    import torch
    import transformers

    folder = shutil.copytree(encoder, tmp_path_factory.mktemp("deep") / "encoder")
    config = transformers.AutoConfig.from_pretrained(folder, num_hidden_layers=6, intermediate_size=48)
    torch.manual_seed(0)
    network = transformers.AutoModelForMaskedLM.from_config(config)
    for weights in network.parameters():
        weights.data += 0.05 * torch.randn_like(weights)
    network.save_pretrained(folder)
    return folder


def test_it_gives_what_transformers_gives(deep):
    from infodemic.encoders.encoder import Encoder

    ours, theirs = load_frozen(deep, "cpu"), Encoder.load(deep)
    assert isinstance(ours, BertEncoder) and ours.digest == theirs.digest
    assert Embedder(ours, "data ")(POSTS) == pytest.approx(Embedder(theirs, "data ")(POSTS), abs=1e-5)
    sequences = [windows[0] for windows in ours.tokenizer.windows(POSTS, 64)]
    assert ours.first_tokens(sequences) == pytest.approx(theirs.first_tokens(sequences), abs=1e-4)


def test_8_bits_stay_close_and_do_not_depend_on_the_batch(deep):
    exact, quick = (Embedder(load_frozen(deep, "cpu", precision), "") for precision in ("fp32", "int8"))
    together = quick(POSTS)
    assert 1e-4 < np.abs(together - exact(POSTS)).max() < 0.05
    assert np.array_equal(np.concatenate([quick([post]) for post in POSTS]), together)
    assert exact.encoder.fingerprint() != quick.encoder.fingerprint()


@given(arrays(np.float32, (3, 7), elements=st.floats(-8, 8, width=32)))
def test_rounded_weights_are_near_and_no_pair_can_overflow_16_bits(weights):
    integers, scales = rounded(weights)
    assert (np.abs(integers * scales - weights.T) <= 0.501 * scales).all()
    assert np.abs(255 * (integers[:-1:2].astype(int) + integers[1::2])).max() < 2**15


def test_the_onnx_package_reads_the_graph_as_it_was_written(deep):
    import onnx

    encoder = load_frozen(deep, "cpu")
    graph = BertGraph(encoder.shape, encoder.weights.read, encoder.in_8_bits().ranges)
    written, weights = graph.model(["embeddings"], graph.states), graph.weights
    model = onnx.load_from_string(written)
    assert model.SerializeToString() == written
    found = {
        t.name: (tuple(t.dims), onnx.helper.tensor_dtype_to_np_dtype(t.data_type)) for t in model.graph.initializer
    }
    assert found == {name: (array.shape, array.dtype) for name, array in weights.items()}


def test_half_precision_and_googles_names_are_read(encoder, tmp_path):
    path = shutil.copytree(encoder, tmp_path / "old") / "model.safetensors"
    tensors = safetensors.numpy.load_file(path)
    renamed = {k.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): v for k, v in tensors.items()}
    safetensors.numpy.save_file({name: values.astype(np.float16) for name, values in renamed.items()}, path)
    old, new = (Embedder(BertEncoder.open(Path(folder), "mixed"), "")(POSTS) for folder in (path.parent, encoder))
    assert old == pytest.approx(new, abs=1e-3)


def test_a_detector_outlives_its_folder_and_survives_pickle(run, tmp_path):
    expected, detector = infodemic.load(run).score_texts(POSTS[:5]), infodemic.load(run)
    shutil.rmtree(run)
    assert detector.score_texts(POSTS[:5]).tolist() == expected.tolist()
    pickle.loads(pickle.dumps(detector)).save(tmp_path / "again")
    assert infodemic.load(tmp_path / "again").score_texts(POSTS[:5]).tolist() == expected.tolist()


def test_a_saved_copy_names_no_local_path(encoder, tmp_path):
    config = shutil.copytree(encoder, tmp_path / "mine") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"_name_or_path": "/home/someone"}))
    load_frozen(config.parent, "cpu").save(tmp_path / "copy")
    assert "someone" not in (tmp_path / "copy" / "config.json").read_text()


@pytest.mark.parametrize("method", ["fast", "finetune"])
def test_every_file_of_a_detector_follows_the_umask(encoder, tmp_path, method):
    detector, before = infodemic.train(topic("new", 100), method=method, encoder=encoder), os.umask(0o027)
    try:
        detector.save(tmp_path / "shared")
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "shared").rglob("*") if path.is_file()} == {0o640}


def test_adapting_and_stored_detectors_import_no_torch(encoder):
    code = """
import sys, infodemic
infodemic.adapt(["hoax plot", "data report"], encoder=sys.argv[1], device="cpu")
for stored in sys.argv[2:]:
    infodemic.score(stored, ["hoax"], device="cpu")
print(*{"torch", "transformers", "onnx"} & set(sys.modules))
"""
    stored = [path.parent for path in STORED.glob("*/manifest.json")]
    ran = subprocess.run([sys.executable, "-c", code, encoder, *stored], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.strip(), len(stored)) == (0, "", 6), ran.stderr


@pytest.mark.parametrize("asked", [{"method": "finetune"}, {"device": "cuda"}, {"architecture": "roberta"}])
def test_what_needs_torch_gives_the_install_command(encoder, tmp_path, monkeypatch, asked):
    config, settings = shutil.copytree(encoder, tmp_path / "e") / "config.json", dict(asked)
    config.write_text(config.read_text().replace('"bert"', json.dumps(settings.pop("architecture", "bert"))))
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(infodemic.InfodemicError, match=r"\[train\]"):
        infodemic.train(topic("new", 40), encoder=config.parent, **settings)
