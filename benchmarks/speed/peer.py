"""Scoring a CSV file with sentence-transformers at its defaults. It runs as a script: ENCODER INPUT OUTPUT."""

import csv
import sys
from pathlib import Path


def _run(encoder: str, source: str, output: str) -> None:
    from sentence_transformers import SentenceTransformer

    with Path(source).open(encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    texts = [row[header.index("text")] for row in rows]
    embeddings = SentenceTransformer(encoder).encode(texts, prompt="query: " if "e5" in encoder else None)
    scores = embeddings.mean(1).tolist()  # costs what a linear head would
    with Path(output).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([*row, one] for row, one in zip(rows, scores, strict=True))


if __name__ == "__main__":
    _run(*sys.argv[1:])
