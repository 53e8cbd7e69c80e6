"""GPUs, which are faked."""

import pytest
import torch
from planted import topic, write_csv

import infodemic
from infodemic.detect.methods.finetune.training.loop import Trainer
from infodemic.encoders import devices, frozen
from infodemic.encoders import encoder as torch_encoder
from infodemic.encoders.bert import BertEncoder
from infodemic.encoders.frozen import load_frozen


@pytest.fixture
def old_card(monkeypatch):
    def ones(*_, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)


def test_auto_passes_over_a_card_that_torch_cannot_run_on(old_card, encoder, caplog):
    assert isinstance(load_frozen(encoder, "auto"), BertEncoder) and "no kernel image" in caplog.text
    with pytest.raises(infodemic.InputError, match="cannot run on this GPU"):
        load_frozen(encoder, "cuda")


def test_a_working_gpu_takes_even_a_bert_to_torch(encoder, monkeypatch):
    for module in (devices, frozen):
        monkeypatch.setattr(module, "choose_device", lambda name: torch.device("meta"))
    assert load_frozen(encoder, "auto").device.type == "meta"


@pytest.mark.parametrize(("precision", "halved"), [("fp32", False), ("auto", True)])
def test_a_detector_trained_in_fp32_scores_in_fp32_on_a_gpu(encoder, tmp_path, monkeypatch, precision, halved):
    found = set()

    def on_a_gpu(device, asked):
        found.add(isinstance(devices.scoring_precision(torch.device("mps"), asked), torch.autocast))
        return devices.scoring_precision(device, asked)

    monkeypatch.setattr(torch_encoder, "scoring_precision", on_a_gpu)
    infodemic.train(topic("new", 100), method="finetune", encoder=encoder, precision=precision).save(tmp_path / "m")
    monkeypatch.setattr("infodemic.encoders.frozen.uses_gpu", lambda device: True)
    infodemic.score(tmp_path / "m", ["hoax"])
    assert found == {halved}


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB."),
        RuntimeError("MPS backend out of memory (MPS allocated: 8.00 GB)"),
        None,
    ],
)
def test_running_out_of_memory_is_one_message(cli, encoder, tmp_path, monkeypatch, error):
    def forward(*_):
        raise error or torch.empty(1 << 60, dtype=torch.uint8)

    monkeypatch.setattr(Trainer, "forward", forward)
    posts = write_csv(tmp_path / "posts.csv", topic("new", 40))
    code, _, notes = cli("train", posts, "--method", "finetune", "--encoder", encoder, "--out", tmp_path / "run")
    assert code == 2 and "not enough memory" in notes
