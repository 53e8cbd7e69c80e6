"""Learning on frozen embeddings: the arithmetic of the `fast` method, apart from files and encoders."""
