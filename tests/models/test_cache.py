import os
import pickle
import sqlite3

import diskcache
import numpy as np
import pytest
import safetensors.numpy
from planted import make_encoder

from infodemic.encoders import weights
from infodemic.encoders.cache import EmbeddingCache
from infodemic.encoders.defaults import load_embedder
from infodemic.encoders.embedding import Embedder

POSTS = ["hoax n1 secret", "report n2"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INFODEMIC_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("INFODEMIC_CACHE_MB", "1")
    return EmbeddingCache()


def test_a_post_is_embedded_once_and_its_text_is_not_kept(encoder, cache, monkeypatch):
    first = load_embedder(encoder)(POSTS)
    monkeypatch.setattr(Embedder, "_embed", lambda *_: pytest.fail("embedded again"))
    assert np.array_equal(load_embedder(encoder)(POSTS[::-1]), first[::-1])
    assert b"hoax" not in (cache.path / "cache.db").read_bytes() and cache.path.stat().st_mode & 0o077 == 0


def test_a_digest_is_kept_until_its_file_is_written_again(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(weights, "_PIECE_BYTES", 64)
    path, digests = tmp_path / "model.safetensors", []
    for value in (1, 2):
        path.write_bytes(safetensors.numpy.save({"a": np.full((8, 8), value, np.float32)}))
        os.utime(path, ns=(value, value))
        digests.append(weights.WeightsFile.open(path).digest(["a"], EmbeddingCache()))
    assert digests[0] != digests[1] == weights.WeightsFile.open(path).digest(["a"])
    monkeypatch.setattr(weights, "weights_digest", lambda _: pytest.fail("hashed again"))
    assert weights.WeightsFile.open(path).digest(["a"], EmbeddingCache()) == digests[1]


def test_other_weights_in_the_same_folder_do_not_share(tmp_path):
    first = load_embedder(make_encoder(tmp_path / "e"))(POSTS)
    assert not np.allclose(load_embedder(make_encoder(tmp_path / "e", "roberta"))(POSTS), first)


def test_the_cap_drops_what_was_used_longest_ago(cache):
    for batch in range(10):
        cache.write({f"{batch}-{i}".encode(): np.ones(1000) for i in range(70)})
        EmbeddingCache().read([b"0-0"])
    assert cache.size() <= 1.05 * 2**20
    assert list(EmbeddingCache().read([b"0-0", b"0-1", b"9-1"])) == [b"0-0", b"9-1"]


def test_damage_changes_no_result(encoder, cache):
    first = load_embedder(encoder)(POSTS)
    with sqlite3.connect(cache.path / "cache.db") as database:
        database.execute("UPDATE Cache SET value = zeroblob(length(value)), mode = ?", [diskcache.core.MODE_PICKLE])
    assert np.array_equal(load_embedder(encoder)(POSTS), first)
    (cache.path / "cache.db").write_bytes(b"rubbish" * 999)
    assert np.array_equal(load_embedder(encoder)(POSTS), first)


def test_clear(cache, cli):
    cache.write({b"key": np.ones(3)})
    (older := cache.path.with_name("embeddings.sqlite")).touch()
    assert cache.size() > 0
    assert cli("cache", "clear")[0] == 0 and cache.size() == 0 and not older.exists()


def test_only_its_own_files_are_counted_or_deleted(cache):
    cache.path.mkdir(parents=True)
    (own_work := cache.path / "vectors.npy").write_bytes(b"a user's")
    (cache.path / "cache.db").write_bytes(b"rubbish" * 999)
    assert cache.read([b"key"]) == {}
    cache.write({b"key": np.ones(3)})
    with sqlite3.connect(cache.path / "cache.db") as database:
        database.execute("UPDATE Cache SET filename = ?", [own_work.name])
    cache.write({b"key": np.ones(3)})
    cache.clear()
    assert cache.size() == 0 and list(cache.path.iterdir()) == [own_work]


def test_nothing_in_it_is_unpickled(cache, monkeypatch):
    cache.write({f"old-{i}".encode(): np.ones(1000) for i in range(100)})
    with sqlite3.connect(cache.path / "cache.db") as database:
        database.execute("UPDATE Cache SET raw = rowid % 2, mode = ?", [diskcache.core.MODE_PICKLE])
    monkeypatch.setattr(pickle, "load", lambda *_: pytest.fail("unpickled"))
    assert len(EmbeddingCache().read([f"old-{i}".encode() for i in range(100)])) == 50
    cache.write({f"new-{i}".encode(): np.ones(1000) for i in range(300)})
    assert EmbeddingCache().read([b"old-0"]) == {}
