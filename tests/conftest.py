import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings
from planted import make_encoder, texts, topic, write_csv

import infodemic

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the models are tiny, and threads only wait on each other
os.environ.pop("INFODEMIC_TOKEN", None)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["INFODEMIC_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return os.environ.get("INFODEMIC_TEST_ENCODER") or make_encoder(tmp_path_factory.mktemp("encoders") / "tiny")


@pytest.fixture(scope="session")
def real_encoder():
    """The default English encoder. Another process fetches it, since this one stays offline."""
    code = "from infodemic.encoders.defaults import *; print(load_embedder(ENGLISH_ENCODER).published_name)"
    online = os.environ | {"HF_HUB_OFFLINE": "0"}
    fetched = subprocess.run([sys.executable, "-c", code], env=online, capture_output=True, text=True)
    if fetched.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no default encoder: {fetched.stderr[-300:]}")
    return fetched.stdout.strip()


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory, encoder):
    """A run folder of the default method. Tests that change it take `run`."""
    folder = tmp_path_factory.mktemp("finished")
    posts = write_csv(folder / "posts.csv", texts(topic("new", 120)), ["text"])
    infodemic.adapt(posts, labels=topic("new", 30, seed=1), out=folder / "run", encoder=encoder)
    return folder / "run"


@pytest.fixture
def run(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "run")


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and return its exit code, output and notes."""
    from infodemic.cli.main import main

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return call
