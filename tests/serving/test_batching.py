import asyncio

import numpy as np
import pytest

from infodemic.app.service import batching


def scored(*requests):
    """Send the requests at once. Return their answers, and the batches."""
    batches = []
    batcher = batching.Batcher(lambda posts: batches.append(posts) or np.array([len(post) for post in posts]))

    async def together():
        return await asyncio.gather(*map(batcher.score, requests), return_exceptions=True)

    return asyncio.run(together()), batches


def test_requests_that_arrive_together_are_one_batch_until_too_many_wait(monkeypatch):
    monkeypatch.setattr(batching, "MOST_WAITING_CHARACTERS", 250)
    (first, second, third), batches = scored(*(["x" * n] for n in (100, 101, 102)))
    assert (first.tolist(), second.tolist(), type(third), len(batches)) == ([100], [101], batching.Busy, 1)


def test_a_small_request_passes_one_that_fills_the_queue_and_a_second_large_one_is_refused():
    large = ["x" * (7000 + i) for i in range(1000)]
    (first, second, small), batches = scored(large, large, ["word"])
    assert first.tolist() == list(range(7000, 8000)) and isinstance(second, batching.Busy) and small.tolist() == [4]
    assert batches[0][0] == "word" and max(sum(map(len, batch)) for batch in batches) <= 8000


def test_smaller_requests_do_not_starve_a_large_one():
    _, batches = scored(["x" * 9000] * 2, *[["y" * 5000]] * 10)
    assert [batch[0][0] for batch in batches[:4]] == ["y", "x", "y", "x"]


def test_a_failed_batch_fails_its_requests_and_no_later_one():
    batcher = batching.Batcher(lambda posts: np.array([1 / len(post) for post in posts]))

    async def in_turn():
        with pytest.raises(ZeroDivisionError):
            await batcher.score([""])
        return await batcher.score(["ab"])

    assert asyncio.run(in_turn()).tolist() == [0.5]
