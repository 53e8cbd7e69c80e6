"""`--engine ray`, on a Ray of its own and on a cluster of two nodes."""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import polars as pl
import psutil
import pytest
from networks import started, two_hosts
from planted import texts, topic
from polars.testing import assert_frame_equal

import infodemic

POSTS = texts(topic("new", 600, 5))
RUMOURS = [f"{number} the northern dam cracked overnight and engineers fled" for number in range(100)]
HEAD, OTHER = "10.9.8.1", "10.9.8.2"

# In every Python process: refuse and record any connection to an address that is not the test's own.
GUARD = """
import os, sys, time
here = os.path.dirname(__file__)
def guard(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = arguments[1] if event == "socket.connect" else arguments
        if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "localhost", "::1", None, *{own}):
            open(os.path.join(here, "outside"), "a").write(repr(address))
            raise OSError("not the test's own address")
sys.addaudithook(guard)
"""
# The first worker that is about to finish this file dies instead.
DEATH = """
def die_once(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("part-2.parquet"):
        try:
            open(os.path.join(here, "killed"), "x").close()
        except FileExistsError:
            return
        os.kill(os.getpid(), 9)
sys.addaudithook(die_once)
"""
# A worker opens the detector at its first job. It then waits for the other node's, so both must have been given work.
MEETING = """
def meet(event, arguments):
    if event == "open" and str(arguments[0]).endswith("seen.safetensors") and "NODE" in os.environ:
        open(os.path.join(here, "worked-" + os.environ["NODE"]), "w").close()
        while sum(name.startswith("worked-") for name in os.listdir(here)) < 2:
            time.sleep(0.1)
sys.addaudithook(meet)
"""
# Ray would find its own address by asking for the route to a public one. LOOPBACK_ONLY spares its other processes that.
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
NODE = """
import os, sys
from ray._private import ray_constants, services
ray_constants.ENABLE_RAY_CLUSTER, services.get_node_ip_address = True, lambda address=None: os.environ["NODE"]
from ray.scripts.scripts import cli
from infodemic.workflows.cluster import without_metadata_queries
with without_metadata_queries():
    cli(sys.argv[1:], standalone_mode=False)
print("node started", flush=True)
sys.stdin.read()
"""


def environment(folder, hooks, **more):
    (folder / "sitecustomize.py").write_text(hooks)
    paths = os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])
    return os.environ | {"PYTHONPATH": paths, "RAY_AUTH_TOKEN": secrets.token_hex(32)} | more


def score(*arguments):
    return [sys.executable, "-m", "infodemic", "score", *map(str, arguments), "--engine", "ray"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_gets_the_local_scores_on_loopback_though_a_worker_is_killed(finished_run, tmp_path):
    infodemic.export(finished_run, "student", student := tmp_path / "student", posts=POSTS)
    (folder := tmp_path / "in").mkdir()
    pl.DataFrame({"text": [*POSTS * 40, "自来水今天早上变蓝了"]}).write_csv(folder / "huge.csv")
    for i in range(3):
        pl.DataFrame({"text": POSTS[100 * i :][:100]}).write_parquet(folder / f"part-{i}.parquet")
    (folder / "empty.jsonl").touch()
    infodemic.score_folder(student, folder, tmp_path / "local")

    command, listening = score(student, folder, "--workers", 2, "--out", tmp_path / "ray"), set()
    with (tmp_path / "notes").open("w") as notes:
        process = psutil.Popen(
            command, env=environment(tmp_path, GUARD.format(own=()) + DEATH), stdout=subprocess.PIPE, stderr=notes
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                for one in (process, *process.children(recursive=True)):
                    listening |= {found.laddr.ip for found in one.net_connections() if found.status == "LISTEN"}
            time.sleep(1)
    assert "empty.jsonl has no rows" in (tmp_path / "notes").read_text()
    assert process.communicate()[0] == b"" and process.returncode == 0 and (tmp_path / "killed").exists()
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")
    assert listening and listening <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"} and not (tmp_path / "outside").exists()


# Small pieces, and a record of what the command's own process sent to the workers.
SHARING = """
import sys
from infodemic import sharing
from infodemic.claims import claim_index, stance_models, unsampled
from infodemic.cli.main import main
from infodemic.detect.exporting import distilling
from infodemic.encoders import embedding
from infodemic.workflows import pool
sharing._TEXTS_IN_PIECE = claim_index._POSTS_AT_ONCE = unsampled._POSTS_AT_ONCE = distilling._POSTS_IN_PIECE = 100
stance_models._TEXTS_AT_ONCE = embedding._POSTS_IN_PIECE = 20
distilling.is_close = lambda *_: True
real = pool._OnRay.map
def recorded(self, work, *rest):
    print("shared", work, flush=True, file=sys.stderr)
    return real(self, work, *rest)
pool._OnRay.map = recorded
main(sys.argv[1:])
"""


def adapt_on_ray(tmp_path, *arguments):
    """Return what was shared."""
    env = environment(tmp_path, GUARD.format(own=()), INFODEMIC_CACHE_MB="0")
    arguments = ["adapt", *arguments, "--out", tmp_path / "ray", "--engine", "ray", "--workers", 2]
    run = subprocess.run([sys.executable, "-c", SHARING, *map(str, arguments)], env=env, capture_output=True, text=True)
    assert run.returncode == 0 and not (tmp_path / "outside").exists(), run.stderr
    return " ".join(line for line in run.stderr.splitlines() if line.startswith("shared "))


def test_adapt_on_ray_gives_the_outputs_of_one_process(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("infodemic.detect.exporting.distilling.is_close", lambda *_: True)  # as in SHARING
    posts = pl.DataFrame({"text": [*texts(topic("new", 1400, 6)), *RUMOURS]})
    (folder := tmp_path / "in").mkdir()
    posts[:700].write_csv(folder / "a.csv")
    posts[700:].write_parquet(folder / "b.parquet")
    posts[:3].rename({"text": "claim"}).write_csv(checks := tmp_path / "checks.csv")
    infodemic.adapt(folder, out=tmp_path / "local", encoder=encoder, fact_checks=checks, max_posts=400)
    shared = adapt_on_ray(
        tmp_path, "--target", folder, "--encoder", encoder, "--fact-checks", checks, "--max-posts", 400
    )
    for work in ("Embedder", "Student.margins", "language_of", "share_words", "by_words", "linear_logits"):
        assert work in shared
    for name, key in (("queue.csv", "text"), ("claims.csv", "claim_id")):
        local, on_ray = (pl.read_csv(tmp_path / run / name, infer_schema_length=None) for run in ("local", "ray"))
        assert_frame_equal(local.sort(key), on_ray.sort(key), abs_tol=1e-4)
        assert local["claim_id"].count()


def test_pictures_are_read_on_ray(encoder, tmp_path):
    pytest.importorskip("rapidocr")
    from benchmarks.pictures.drawing import saved, screenshot

    said = [f"The {place} dam cracked overnight" for place in ("northern", "southern", "eastern")]
    for number, content in enumerate([b"damaged", *(saved(screenshot(words)) for words in said)]):
        (tmp_path / f"{number}.png").write_bytes(content)
    images = [f"{number}.png" for number in range(4)] + [""] * 36
    pl.DataFrame({"id": range(40), "text": POSTS[:40], "image": images}).write_csv(file := tmp_path / "posts.csv")
    assert "_picture_or_reason" in adapt_on_ray(tmp_path, "--target", file, "--encoder", encoder)
    assert pl.read_csv(tmp_path / "ray" / "queue.csv").sort("id")["image_text"][:5].to_list() == [None, *said, None]


def test_a_ray_that_was_imported_earlier_is_not_started(finished_run, tmp_path):
    pl.DataFrame({"text": POSTS}).write_csv(file := tmp_path / "posts.csv")
    infodemic.score(finished_run, file, tmp_path / "local.csv")
    code = "import ray, sys; from infodemic.cli.main import main; ray.init = None; main(sys.argv[1:])"
    command = [sys.executable, "-c", code, *score(finished_run, file, "--out", "-")[3:]]
    run = subprocess.run(command, env=environment(tmp_path, GUARD.format(own=())), capture_output=True, check=True)
    assert run.stdout == (tmp_path / "local.csv").read_bytes() and b"this process does the work" in run.stderr


@pytest.fixture
def cluster(tmp_path):
    """Two nodes of one core, each in a network namespace of its own."""
    with ExitStack() as stack:
        head, other = stack.enter_context(two_hosts(HEAD, OTHER))
        short = stack.enter_context(tempfile.TemporaryDirectory())  # the paths of Ray's sockets must be short
        env = environment(
            tmp_path, GUARD.format(own=(HEAD, OTHER, "0.0.0.0")) + MEETING, RAY_TMPDIR=short, **LOOPBACK_ONLY
        )
        common = ["--num-cpus=1", "--object-store-memory=100000000", "--disable-usage-stats", '--resources={"TPU": 0}']
        roles = ["--head", "--port=6379", "--include-dashboard=false"], [f"--address={HEAD}:6379"]
        for host, address, role in zip((head, other), (HEAD, OTHER), roles, strict=True):
            command = host.command(sys.executable, "-c", NODE, "start", f"--node-ip-address={address}", *role, *common)
            node = stack.enter_context(started(command, env=env | {"NODE": address}, stdin=subprocess.PIPE))
            assert "node started\n" in node.stdout
        yield SimpleNamespace(head=head, env=env)


def test_one_file_is_shared_between_two_nodes(cluster, finished_run, tmp_path):
    rows = pl.DataFrame({"id": range(4200), "text": [*POSTS[1:], None] * 7, "pad": "x" * 300})
    rows.write_csv(file := tmp_path / "posts.csv")
    infodemic.score(finished_run, file, tmp_path / "local.csv")

    def run(port):
        command = cluster.head.command(*score(finished_run, file, "--ray-address", f"{HEAD}:{port}", "--out", "-"))
        return subprocess.run(command, env=cluster.env, capture_output=True, timeout=600)

    shared = run(6379)
    assert shared.returncode == 0, shared.stderr.decode()
    found, expected = pl.read_csv(shared.stdout), pl.read_csv(tmp_path / "local.csv")
    assert found.select(rows.columns).equals(rows)
    assert found["misinfo_score"].to_list() == pytest.approx(expected["misinfo_score"].to_list(), abs=1e-4)
    assert {path.name for path in tmp_path.glob("worked-*")} == {f"worked-{HEAD}", f"worked-{OTHER}"}

    refused = run(6378)
    assert refused.returncode == 2 and b"Check --ray-address" in refused.stderr
    assert not (tmp_path / "outside").exists()
