"""Words read from memes, and copies tied to their originals."""
