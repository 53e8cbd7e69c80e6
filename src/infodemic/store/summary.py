"""A run's figures, and what the terminal and `--json` say of the last run."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from infodemic.detect.detector import Detector
from infodemic.store.posts import PostStore
from infodemic.store.shares import DayShare

_TOP_CLAIMS, _FIRST_POSTS = 10, 5


def figures_of(detector: Detector, shares: Sequence[DayShare] = (), **counts: object) -> dict[str, Any]:
    """They are kept for good, so they quote no post."""
    card, trust = detector.card, detector.card.trust
    figures = {
        "method": card.method,
        "encoder": card.encoder,
        "threshold": detector.threshold,
        "cut": card.details.get("cut"),
        "accuracy_needs": card.details.get("accuracy_needs"),
        "calibrated": trust.calibrated,
        "label_budget": card.label_budget,
        "balanced_accuracy": trust.balanced_accuracy and asdict(trust.balanced_accuracy),
    }
    return figures | (asdict(shares[-1]) if shares else {}) | counts


def summary(store: PostStore) -> dict[str, Any]:
    """Return the last run's figures with its top claims and first posts."""
    with store.reading() as database:
        run, time, day, figures = database.execute(
            "SELECT id, time, day, figures FROM runs ORDER BY id DESC"
        ).fetchone()
        claims = database.execute("SELECT details FROM claims WHERE day = ? ORDER BY place LIMIT ?", (day, _TOP_CLAIMS))
        posts = database.execute(
            "SELECT post_id AS id, text, score, copies, claim_id, link FROM posts WHERE day = ? AND leader "
            "ORDER BY score DESC LIMIT ?",
            (day, _FIRST_POSTS),
        )
        names = [column[0] for column in posts.description]
        return {"run": run, "time": time, **json.loads(figures)} | {
            "top_claims": [json.loads(details) for (details,) in claims],
            "read_first": [dict(zip(names, post, strict=True)) for post in posts],
        }
