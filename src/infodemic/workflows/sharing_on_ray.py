"""`adapt --engine ray`: the workers take the work on single posts, and this process does what needs them all."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from infodemic.sharing import shared_by
from infodemic.workflows.engines import PIECES_AHEAD, Engine
from infodemic.workflows.pool import Pool, pool_on_ray

_LEAST_PIECES = 4
"""To be worth sending the work, and starting the workers for. Set by eye."""


@contextmanager
def sharing_on(where: Engine) -> Iterator[None]:
    """The workers start when there is first enough to do, so a small run needs none."""
    if where.engine == "local":
        yield
        return
    with ExitStack() as running:
        pool: Pool | None = None

        def share(work: Callable[[Any], Any], pieces: Sequence[Any]) -> Iterator[Any] | None:
            nonlocal pool
            if len(pieces) < _LEAST_PIECES:
                return None
            pool = pool or running.enter_context(pool_on_ray(where.ray_address, where.workers, on_gpu=False))
            return pool.map(work, zip(pieces), PIECES_AHEAD * pool.size)

        with shared_by(share):
            yield
