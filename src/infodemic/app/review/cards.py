"""What the page shows of one post."""

from infodemic.app.review.questions import Question
from infodemic.app.review.runs import Scored
from infodemic.app.review.state import Labels, Post, View, fact_check_view, listed, pictures_view
from infodemic.records.judgements import VERDICTS
from infodemic.text.display import repaired
from infodemic.text.repeats import post_key

_PHRASES_EACH_WAY = 2


def card(state: Scored, post: Post, question: Question, reviewer: str) -> View:
    """A blind question's card holds nothing that could sway the answer."""
    said = state.snapshot.posts("id = ?", post.id)  # empty for a post that only a label remembers
    view = {
        "post": post.id,
        "reason": question.reason,
        "draw": question.draw,
        "blind": question.blind,
        "text": repaired(post.text),
        "post_id": post.post_id or "",
        "link": post.link,
        "day": post.date[:10] if post.date else state.dates.get(post.day),
        "copies": state.copies(post),
    } | (pictures_view(said, 0) if len(said) else {})
    if question.blind:
        return view
    match = next(iter(said.matches), None)
    return view | label_of(state.labels, post.key, reviewer) | {
        "inherited": next(iter(said.inherited), None),
        "scoring": _scoring(state, post),
        "claim": _claim(state, post),
        "fact_check": match and fact_check_view(match.fact_check, match.stance),
    }  # fmt: skip


def label_of(labels: Labels, key: str, reviewer: str) -> View:
    votes = labels.tally.voices(key)
    return {
        "label": labels.shown(key),
        "verdict": labels.verdicts.get(key),
        "others": key in labels.disputed or any(vote.giver != reviewer for vote in votes),
        "settled_by": next((vote.giver for vote in votes if vote.kind == "settled"), None),
        "seen": labels.changes(key),
        "history": [
            {
                "time": answer.time,
                "reviewer": answer.origin if answer.kind == "file" else labels.tally.name(answer.reviewer),
                "verdict": answer.verdict,
                "kind": answer.kind,
                "undone": bool(answer.undone),
            }
            for answer in labels.history.get(key, [])
        ],
    }


def variants(state: Scored, post: Post, count: int) -> View:
    """The wordings that the post's copies have among the posts that it was given with, the commonest first."""
    rows = state.select(
        "SELECT text, count(*), count(*) OVER () FROM posts WHERE key = ? AND run = ? "
        "GROUP BY text ORDER BY count(*) DESC, text LIMIT ?",
        *(post.key, post.run, count),
    )
    items = [{"text": repaired(text), "copies": copies} for text, copies, _ in rows]
    return {"total": rows[0][2] if rows else 0, "items": items}


def reasons(state: Scored, post: Post) -> View:
    learner, fit = state.run.learner, state.run.fit
    phrases = learner.weighed_phrases(fit, repaired(post.text))
    nearest = [(fit.labels.texts[row], fit.labels.labels[row]) for row in learner.nearest_labelled(fit, post.text)]
    return {
        "raising": [phrase for phrase, weight in phrases if weight > 0][:_PHRASES_EACH_WAY],
        "lowering": [phrase for phrase, weight in phrases if weight < 0][:_PHRASES_EACH_WAY],
        "nearest": [
            {"text": listed(text), "label": state.labels.shown(post_key(text)) or VERDICTS[label]}
            for text, label in nearest
        ],
    }


def _scoring(state: Scored, post: Post) -> View | None:
    score = state.score(post.key, post.run, post.score)
    if score is None:
        return None
    if live := state.is_live(post.run):
        outcome = state.run.fit.outcome
        method, threshold, cut, flagged = "fast", outcome.threshold, outcome.cut, score >= outcome.threshold
    else:
        query = "SELECT method, json_extract(figures, '$.threshold'), json_extract(figures, '$.cut') FROM runs"
        ((method, threshold, cut),) = state.select(f"{query} WHERE id = ?", post.run)
        flagged = bool(post.flag)
    return {
        "score": score,
        "stored": post.score,
        "live": live,
        "earlier": post.run < state.run.record.id,
        "method": method,
        "threshold": threshold,
        "read_first": cut == "top tenth",
        "flagged": flagged,
    }


def _claim(state: Scored, post: Post) -> View | None:
    if not post.claim:
        return None
    return {"claim": post.claim, "disputes": post.stance == "disputes"}
