import io
import stat
import sys
import time
import webbrowser
from pathlib import Path
from urllib.request import url2pathname

import pytest

import infodemic
from infodemic.app.review.access import Access
from infodemic.app.review.desk import Desk
from infodemic.app.review.labelling import Labelling
from infodemic.app.web import server


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_browsers_command_line_holds_no_token(run, monkeypatch):
    seen = {}

    def browse(address):
        file = Path(url2pathname(address.removeprefix("file://")))
        seen.update(address=address, file=file, mode=stat.S_IMODE(file.stat().st_mode), content=file.read_text())

    monkeypatch.setattr(webbrowser, "open", browse)
    monkeypatch.setattr(server, "run", lambda app, listener: None)
    monkeypatch.setattr(sys, "stdout", terminal := Terminal())
    infodemic.review(run, 0, reviewer="Ana & co")
    link = terminal.getvalue().split()[2]
    token = link.partition("#token=")[2]
    assert len(token) == 64 and token not in seen["address"] and "Ana" not in link
    assert f"#name=Ana%20%26%20co&amp;token={token}" in seen["content"]
    assert seen["mode"] == 0o600 and not seen["file"].exists()

    infodemic.review(run, 0, token="chosen-by-the-user")
    assert "chosen-by-the-user" not in terminal.getvalue()


def test_each_start_has_its_own_token_from_the_folders_private_key(run):
    first, second = Access.made(run, 8765), Access.made(run, 8765)
    assert first.token != second.token and first.key == second.key
    assert stat.S_IMODE((run / ".infodemic" / "review-key").stat().st_mode) == 0o600


def test_the_device_reaches_the_encoder(run, monkeypatch):
    def load(name, prefix, device, *others):
        raise infodemic.InputError(f"asked for {device}")

    monkeypatch.setattr("infodemic.detect.methods.fast.topic.load_embedder", load)
    labelling = Labelling(Desk(run), "mps")
    with pytest.raises(infodemic.InputError, match="asked for mps"):
        while not labelling.progress():
            time.sleep(0.005)
    with pytest.raises(infodemic.InputError, match="device"):
        infodemic.review(run, 0, device="abacus")
