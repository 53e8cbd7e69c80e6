"""The benchmark's protocol, on a made-up file."""

import json

import pytest
from chat_server import opinion
from planted import texts, topic, truth

from benchmarks.context import Context
from benchmarks.hints import files, page, protocol
from benchmarks.store import Store
from infodemic.records.hints import Hint


def test_rounds_are_replayed_and_written_up(monkeypatch, tmp_path, encoder):
    posts = topic("new", 300, shared=0)
    said = {text: opinion(text) for text in texts(posts)}
    file = files.File(texts(posts), truth(posts), [said[text][2] for text in texts(posts)])
    answers = {
        files.hash_of(text): Hint(chance, claim, stance or None) for text, (chance, stance, claim) in said.items()
    }
    monkeypatch.setattr(protocol, "is_here", lambda context, name: name == "mediaeval")
    monkeypatch.setattr(protocol, "read_file", lambda context, name: file)
    monkeypatch.setattr(protocol, "stored_answers", lambda name: answers)
    monkeypatch.setattr(protocol, "_tokenizer", lambda: type("Words", (), {"encode": staticmethod(str.split)}))
    context, store = Context(None, tmp_path, tmp_path, "cpu", encoder), Store(tmp_path / "hints.json", tmp_path)
    cells = [cell for cell in protocol.cells(context) if cell.key["answers"] in (0, 200) and not cell.key["draw"]]
    store.fill(cells)
    rows = {row["choice"]: row for row in store.results(cells)}
    assert rows["every post"]["auroc"] == rows["every post"]["model_f1"] == 1
    assert rows["none"]["auroc"] < 0.9 < rows["rounds"]["auroc"]
    assert rows["rounds"]["tokens"] < rows["rounds"]["tokens_alone"] / 5
    assert f"{rows['rounds']['auroc']:.3f}" in page.write(context, store.results(cells)).read_text("utf-8")


@pytest.mark.parametrize("name", [*files.PATHS, files.WHOLE])
def test_the_stored_answers_say_that_a_model_gave_them(name):
    assert json.loads((files.ANSWERS / f"{name}.json").read_bytes())["about"].startswith("Model-labelled")
    assert all(len(key) == 16 and 0 <= hint.chance <= 1 for key, hint in files.stored_answers(name).items())
