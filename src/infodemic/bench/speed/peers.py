"""Scoring a CSV file with the usual tools at their defaults. It runs as a script: PEER ENCODER INPUT OUTPUT."""

import csv
import sys
from pathlib import Path


def _sentence_transformers(encoder: str, texts: list[str]) -> list[float]:
    from sentence_transformers import SentenceTransformer

    embeddings = SentenceTransformer(encoder).encode(texts, prompt="query: " if "e5" in encoder else None)
    return embeddings.mean(1).tolist()  # costs what a linear head would


def _pipeline(encoder: str, texts: list[str]) -> list[float]:
    from transformers import pipeline

    return [answer["score"] for answer in pipeline("text-classification", encoder)(texts, truncation=True)]


def _run(peer: str, encoder: str, source: str, output: str) -> None:
    with Path(source).open(encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    score = {"sentence-transformers": _sentence_transformers, "pipeline": _pipeline}[peer]
    scores = score(encoder, [row[header.index("text")] for row in rows])
    with Path(output).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([*row, one] for row, one in zip(rows, scores, strict=True))


if __name__ == "__main__":
    _run(*sys.argv[1:])
