"""`adapt --engine ray`: the workers run the encoder, and this process does the rest."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np

from infodemic.encoders.bert import BertEncoder
from infodemic.encoders.embedding import Embedder, elsewhere
from infodemic.encoders.tokens import chunks
from infodemic.workflows.engines import PIECES_AHEAD, Engine
from infodemic.workflows.pool import Pool, pool_on_ray

# Both set by eye.
_POSTS_IN_PIECE = 256
"""Long beside a call to a worker."""
_LEAST_POSTS = 1000
"""To be worth starting the workers for."""


@contextmanager
def embedding_on(where: Engine) -> Iterator[None]:
    """The workers start when there is first enough to embed, so a run that finds all in the cache needs none."""
    if where.engine == "local":
        yield
        return
    with ExitStack() as running:
        pools: dict[bytes, Pool] = {}

        def embed(embedder: Embedder, texts: Sequence[str]) -> Iterator[np.ndarray] | None:
            if not isinstance(embedder.encoder, BertEncoder):  # PyTorch has its own threads, or a GPU
                return None
            if embedder.identity not in pools:
                if len(texts) < _LEAST_POSTS:
                    return None
                running.close()
                pools.clear()
                workers = pool_on_ray(replace(embedder, cache=None), where.ray_address, where.workers, on_gpu=False)
                pools[embedder.identity] = running.enter_context(workers)
            pool = pools[embedder.identity]
            pieces = ((piece,) for piece in chunks(texts, _POSTS_IN_PIECE))
            return pool.map("__call__", pieces, PIECES_AHEAD * pool.size)

        running_here = elsewhere.set(embed)
        try:
            yield
        finally:
            elsewhere.reset(running_here)
