"""Grouping a CSV file with BERTopic at its defaults. It runs as a script: ENCODER INPUT OUTPUT."""

import csv
import sys
from pathlib import Path


def _run(encoder: str, source: str, output: str) -> None:
    from bertopic import BERTopic

    with Path(source).open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    topics, _ = BERTopic(embedding_model=encoder, language=None).fit_transform([row["text"] for row in rows])
    with Path(output).open("w", encoding="utf-8", newline="") as stream:
        numbered = ((row["row"], topic + 1) for row, topic in zip(rows, topics, strict=True))  # its outliers are -1
        csv.writer(stream).writerows([("row", "topic"), *numbered])


if __name__ == "__main__":
    _run(*sys.argv[1:])
