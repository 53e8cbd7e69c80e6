"""The embedding cache."""

import typer

from infodemic.encoders.cache import EmbeddingCache

cache_app = typer.Typer(help="Show or clear the embedding cache.", no_args_is_help=True)


@cache_app.command("info")
def cache_info() -> None:
    """Show where the cache is, its size and its cap."""
    cache = EmbeddingCache()
    print(f"{cache.path}: {cache.size() / 2**20:,.1f} MB of at most {cache.cap >> 20:,} MB")


@cache_app.command("clear")
def cache_clear() -> None:
    """Delete the cached embeddings and readings of pictures. Detectors and labels are not touched."""
    EmbeddingCache().clear()
    cache_info()
