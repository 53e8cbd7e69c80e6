"""Runs from the page, on a folder that was made from Python."""

import time
from contextlib import suppress

import psutil
from planted import texts, topic, write_csv
from servers import ask, port_of, serving

import infodemic
from infodemic.app.intake.uploads import Uploads
from infodemic.detect import bundle
from infodemic.store.run_folder import Store


class Page:
    def __init__(self, link):
        self.port, self.token = port_of(link), link.partition("token=")[2]

    def ask(self, path, body=None):
        return ask(self.port, f"/api/intake/{path}", body, Authorization=f"Bearer {self.token}")

    def settled(self):
        while (view := self.ask("view")[1])["job"] or not all(file["is_read"] for file in view["files"]):
            time.sleep(0.05)
        return view

    def add(self, name, text):
        upload = self.ask("begin", {"name": name, "size": len(text)})[1]["id"]
        assert self.ask(f"piece/{upload}?offset=0", text) == (200, None)
        return upload

    def choose(self, upload, **choices):
        assert self.ask("choose", {"id": upload, "choices": choices}) == (200, None)

    def run(self, **asked):
        self.settled()
        assert self.ask("run", asked) == (200, None)
        return self.settled()


def day_of(posts, header="id,text"):
    return "\n".join([header, *(f"{i},{text}" for i, text in enumerate(posts))])


def test_days_are_added_and_run_again_as_the_terminal_would(tmp_path, encoder):
    first, second, folder = topic("new", 60), topic("new", 60, seed=5), tmp_path / "run"
    rows = [(i, text, "a decoy") for i, text in enumerate(texts(first))]
    monday = write_csv(tmp_path / "monday.csv", rows, ["id", "said", "text"])
    infodemic.adapt(monday, topic("old", 40), out=folder, encoder=encoder, text_column="said", seed=7, budget=9)
    workspace, card = infodemic.open(folder), bundle.read_manifest(bundle.locate(folder)).card

    with serving("review", folder) as (_, link):
        page = Page(link)
        assert ask(page.port, "/api/intake/view")[0] == ask(page.port, "/api/intake/download/queue.csv")[0] == 401
        assert ask(page.port, "/api/intake/begin", {"name": "a.csv", "size": 1})[0] == 401
        assert page.ask("download/..%2Fposts.sqlite")[0] == page.ask("download/posts.sqlite")[0] == 404
        assert page.ask("remove", {"id": "../.."})[0] == 409

        # Two people's files of one name, each with a meaning of its own for 1, and no new posts.
        sheets = [
            "text,label\n" + "\n".join(f"{text},{int(label == one)}" for text, label in posts)
            for posts, one in ((first[:10], "fake"), (first[10:20], "real"))
        ]
        page.choose(page.add("labels.csv", sheets[0]), role="labels", options={"misinfo_value": "1"})
        page.choose(page.add("labels.csv", sheets[1]), role="labels", options={"misinfo_value": "0"})
        view = page.run()
        assert (view["outcome"]["posts"], view["outcome"]["new_posts"]) == (60, 0)
        assert [(one["name"], one["count"]) for one in view["kept"]] == [("labels.csv", 10), ("labels (2).csv", 10)]
        named = {"fake": "misinformation", "real": "reliable"}
        assert set(workspace.labels().select("text", "label").rows()) == {(t, named[y]) for t, y in first[:20]}
        again = bundle.read_manifest(bundle.locate(folder)).card
        assert (again.encoder, again.seed) == (card.encoder, 7)
        assert workspace.imports().filter(role="source")["rows"].to_list() == [40, 40]
        assert workspace.summary()["to_read"] == 9 and str(tmp_path) not in str(view)

        # Both days count their rows from 0, so a file of ids is refused until its day is chosen.
        page.add("tuesday.csv", day_of(texts(second)))
        ids = page.add("ids.csv", day_of([label for _, label in second[:12]], "id,label"))
        refusal = page.run()["outcome"]["refusal"]
        assert (refusal["file"], refusal["asks"]) == ("ids.csv", ["labels_day"]) and "--" not in refusal["text"]
        page.choose(ids, role="labels", day="new", random=True)
        view = page.run(withdraw=[view["kept"][1]["id"]])
        labels = workspace.labels()
        assert set(labels.select("text", "label").rows()) == {(t, named[y]) for t, y in first[:10] + second[:12]}
        assert labels["sampled"].sum() == 12 and len(workspace.posts()) == 120

    kept = [path.name for path in (folder / ".infodemic" / "uploads").glob("*/[!.]*")]
    assert kept == [file["name"] for file in view["files"]] == ["tuesday.csv"] and monday.exists()
    infodemic.adapt(texts(topic("new", 60, seed=9)), out=folder, encoder=encoder, keep_days=1)
    assert not list((folder / ".infodemic" / "uploads").iterdir())


def test_a_cancelled_run_or_a_killed_server_leaves_the_last_run_and_no_process(run):
    before = (run / "queue.csv").read_bytes(), infodemic.open(run).summary()["run"]
    # While this transaction lasts no run can be recorded, however quick it is.
    with serving("review", run) as (server, link), Store(run).posts(writing=True):
        page = Page(link)
        upload = page.add("next.csv", day_of(texts(topic("new", 200, seed=3))))
        page.settled()
        page.ask("run", {"reviewer": "Ana"})
        assert "Ana has started" in page.ask("run", {})[1]["detail"] and page.ask("remove", {"id": upload})[0] == 409
        page.ask("cancel", {})
        assert page.settled()["outcome"]["is_cancelled"] and not psutil.Process(server.pid).children()

        page.ask("run", {})
        (child,) = psutil.Process(server.pid).children()
        while "stage" not in page.ask("view")[1]["job"]:
            time.sleep(0.02)
        assert ask(page.port, "/api/status", Authorization=f"Bearer {page.token}")[0] == 200
        server.kill()
        with suppress(psutil.NoSuchProcess):
            while child.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.02)
    assert ((run / "queue.csv").read_bytes(), infodemic.open(run).summary()["run"]) == before
    assert Uploads(run).path(Uploads(run).get(upload)).read_text().count("\n") == 200
