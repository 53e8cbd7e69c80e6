"""Fetching encoders, from a stand-in for the hub."""

import json
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import MagicMock

import huggingface_hub
import pytest
from huggingface_hub import errors
from planted import make_encoder, topic

import infodemic
from infodemic.encoders import published
from infodemic.encoders.defaults import load_embedder
from infodemic.encoders.frozen import load_frozen

NAME, MAIN, PINNED = "someone/tiny", "a" * 40, "b" * 40


@dataclass
class Hub:
    files: Path
    cache: Path
    commits: dict[str, str] = field(default_factory=lambda: {"main": MAIN, PINNED: PINNED})
    requests: list[str] = field(default_factory=list)

    def list_repo_files(self, name, revision):
        self.requests.append("list")
        if revision not in self.commits:
            raise errors.RevisionNotFoundError("404", response=MagicMock())
        return [path.name for path in self.files.iterdir()]

    def hf_hub_download(self, name, file, revision, force_download):
        repository = self.cache / "models--someone--tiny"
        path = repository / "snapshots" / self.commits[revision] / file
        for folder in (path.parent, repository / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        (repository / "refs" / revision).write_text(self.commits[revision])
        if force_download or not path.exists():
            self.requests.append(file)
            shutil.copy(self.files / file, path)
        return str(path)


@pytest.fixture
def hub(encoder, tmp_path, monkeypatch):
    hub = Hub(shutil.copytree(encoder, tmp_path / "served"), tmp_path / "hub")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(hub.cache))
    for name in ("list_repo_files", "hf_hub_download"):
        monkeypatch.setattr(huggingface_hub, name, getattr(hub, name))
    return hub


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_only_what_is_needed_is_fetched_and_only_once(hub):
    for unwanted in ("pytorch_model.bin", "modeling.py", "model.onnx"):
        (hub.files / unwanted).touch()
    for _ in range(2):
        load_frozen(NAME, "cpu")
    assert sorted(hub.requests) == [
        "config.json",
        "list",
        "model.safetensors",
        "tokenizer.json",
        "tokenizer_config.json",
    ]


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_file_alone_is_fetched_again(hub, file):
    digest = load_frozen(NAME, "cpu").digest
    path = next(hub.cache.rglob(file))
    path.write_bytes(path.read_bytes()[:-30])
    hub.requests.clear()
    assert load_frozen(NAME, "cpu").digest == digest and hub.requests == ["list", file]


def test_an_interrupted_download_is_finished(hub):
    load_frozen(NAME, "cpu")
    next(hub.cache.rglob("model.safetensors")).unlink()
    hub.requests.clear()
    assert load_frozen(NAME, "cpu").width == 32 and hub.requests == ["list", "model.safetensors"]


@pytest.mark.parametrize(("served", "recorded"), [({"main": MAIN, PINNED: PINNED}, PINNED), ({"main": MAIN}, MAIN)])
def test_a_pinned_revision_is_taken_where_it_is_served_and_is_recorded(hub, tmp_path, monkeypatch, served, recorded):
    monkeypatch.setitem(published.REVISIONS, NAME, PINNED)
    hub.commits = served
    infodemic.train(topic("new", 40), encoder=NAME).save(tmp_path / "first")
    infodemic.load(tmp_path / "first").save(tmp_path / "second")
    assert json.loads((tmp_path / "second" / "manifest.json").read_text())["model"]["revision"] == recorded


def test_published_weights_are_known_and_get_their_prefix_under_any_name(encoder, finished_run, tmp_path, monkeypatch):
    other = load_embedder(make_encoder(tmp_path / "other", width=16))
    monkeypatch.setitem(published.BY_DIGEST, load_frozen(encoder, "cpu").digest, replace(published.ENGLISH, name=NAME))
    copy = load_embedder(str(finished_run / "model" / "encoder"))
    assert (copy.published_name, copy.prefix, other.published_name, other.prefix) == (NAME, "query: ", None, "")
    assert (copy.encoder.precision, other.encoder.precision) == ("int8", "mixed")
    assert load_embedder(make_encoder(tmp_path / "my_E5_copy", width=16)).prefix == "query: "


def test_an_unsupported_encoder_is_called_so_and_is_not_fetched_again(hub, caplog):
    (hub.files / "tokenizer.json").unlink()
    (hub.files / "vocab.txt").write_text("hoax 1\n")
    (hub.files / "bpe.codes").write_text("h o 1\n")
    (hub.files / "tokenizer_config.json").write_text('{"tokenizer_class": "BertweetTokenizer"}')
    for _ in range(2):
        with pytest.raises(infodemic.ModelError, match="BertweetTokenizer is not supported"):
            load_frozen(NAME, "cpu")
    assert hub.requests.count("list") == 1 and "damaged" not in caplog.text


@pytest.mark.parametrize(
    ("error", "said"), [(errors.GatedRepoError, "gated. Accept"), (errors.RepositoryNotFoundError, "no public model")]
)
def test_a_refusal_by_the_hub_does_not_blame_the_network(hub, monkeypatch, error, said):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", MagicMock(side_effect=error("401", response=MagicMock())))
    with pytest.raises(infodemic.ModelError, match=said) as raised:
        load_frozen(NAME, "cpu")
    assert "network" not in str(raised.value)


def test_with_no_hub_the_network_is_named():
    with pytest.raises(infodemic.ModelError, match="network"):
        load_frozen("someone/absent", "cpu")


def test_old_weights_are_read_without_asking_the_hub_to_convert_them(hub, monkeypatch):
    import safetensors.torch
    import torch
    import transformers.modeling_utils

    digest, weights = load_frozen(hub.files, "cpu").digest, hub.files / "model.safetensors"
    torch.save(safetensors.torch.load_file(weights), hub.files / "pytorch_model.bin")
    weights.unlink()
    for name in ("auto_conversion", "has_file"):
        monkeypatch.setattr(transformers.modeling_utils, name, lambda *_, **__: pytest.fail("the hub was asked"))
    assert load_frozen(NAME, "cpu").digest == digest


@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation", "_attn_implementation_internal"])
def test_no_kernel_comes_from_the_hub(encoder, tmp_path, monkeypatch, key):
    import transformers.modeling_utils

    from infodemic.encoders.encoder import Encoder

    folder = shutil.copytree(encoder, tmp_path / "encoder")
    edit(folder / "config.json", **{key: "someone/kernel"})
    monkeypatch.setattr(transformers.modeling_utils, "kernelize", lambda *_, **__: pytest.fail("kernels were fetched"))
    network = Encoder.load(folder).train().network
    assert network.config._attn_implementation == "sdpa" and not network.use_kernels


def test_a_quantisation_is_refused_since_it_would_fetch_kernels(tmp_path):
    edit(Path(make_encoder(tmp_path, "roberta"), "config.json"), quantization_config={"quant_method": "eetq"})
    with pytest.raises(infodemic.ModelError, match="quantised"):
        load_frozen(tmp_path, "cpu")


def test_code_in_an_encoders_folder_is_never_run(tmp_path):
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text('{"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}')
    with pytest.raises(infodemic.ModelError):
        load_frozen(tmp_path, "cpu")
    assert not (tmp_path / "ran").exists()
