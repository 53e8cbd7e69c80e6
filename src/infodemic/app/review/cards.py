"""What the page shows of one post."""

from infodemic.app.review.questions import Question
from infodemic.app.review.queue import LISTED_CHARACTERS
from infodemic.app.review.state import Labels, Post, State, View
from infodemic.store.tally import VERDICTS
from infodemic.text.display import readable, repaired
from infodemic.text.repeats import post_key

_PHRASES_EACH_WAY = 2


def card(state: State, post: Post, question: Question, reviewer: str) -> View:
    """A blind question's card holds nothing that could sway the answer."""
    view = {
        "post": post.id,
        "reason": question.reason,
        "draw": question.draw,
        "blind": question.blind,
        "text": repaired(post.text),
        "post_id": post.post_id,
        "link": post.link,
        "day": post.date[:10] if post.date else state.dates.get(post.day),
        "copies": post.copies,
    }
    if question.blind:
        return view
    return view | label_of(state.labels, post.key, reviewer) | {
        "scoring": _scoring(state, post),
        "claim": _claim(state, post),
        "fact_check": _fact_check(state, post),
    }  # fmt: skip


def label_of(labels: Labels, key: str, reviewer: str) -> View:
    votes = labels.tally.answers.get(key, {}).values()
    return {
        "label": labels.shown(key),
        "verdict": labels.verdicts.get(key),
        "others": any(vote.reviewer != reviewer for vote in votes),
        "settled": any(vote.kind == "settled" for vote in votes),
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


def variants(state: State, post: Post, count: int) -> View:
    """The wordings that the post's copies have on its day, the commonest first."""
    rows = state.database.execute(
        "SELECT text, count(*), count(*) OVER () FROM posts WHERE key = ? AND +day = ? "
        "GROUP BY text ORDER BY count(*) DESC, text LIMIT ?",
        (post.key, post.day, count),
    ).fetchall()
    items = [{"text": repaired(text), "copies": copies} for text, copies, _ in rows]
    return {"total": rows[0][2] if rows else 0, "items": items}


def reasons(state: State, post: Post) -> View:
    learner, fit = state.run.learner, state.run.fit
    phrases = learner.weighed_phrases(fit, repaired(post.text))
    nearest = [(fit.labels.texts[row], fit.labels.labels[row]) for row in learner.nearest_labelled(fit, post.text)]
    return {
        "raising": [phrase for phrase, weight in phrases if weight > 0][:_PHRASES_EACH_WAY],
        "lowering": [phrase for phrase, weight in phrases if weight < 0][:_PHRASES_EACH_WAY],
        "nearest": [
            {"text": readable(text)[:LISTED_CHARACTERS], "label": state.labels.shown(post_key(text)) or VERDICTS[label]}
            for text, label in nearest
        ],
    }


def _scoring(state: State, post: Post) -> View | None:
    score = state.score(post.key, post.day, post.score)
    if score is None:
        return None
    if live := state.is_live(post.day):
        outcome = state.run.fit.outcome
        method, threshold, cut, flagged = "fast", outcome.threshold, outcome.cut, score >= outcome.threshold
    else:
        method, threshold, cut = state.database.execute(
            "SELECT method, json_extract(figures, '$.threshold'), json_extract(figures, '$.cut') FROM runs "
            "WHERE id = (SELECT run FROM days WHERE id = ?)",
            (post.day,),
        ).fetchone()
        flagged = bool(post.flag)
    return {
        "score": score,
        "stored": post.score,
        "live": live,
        "earlier": post.day != state.run.day,
        "method": method,
        "threshold": threshold,
        "read_first": cut == "top tenth",
        "flagged": flagged,
    }


def _fact_check(state: State, post: Post) -> View | None:
    if not post.fact_check_claim:
        return None
    verdict = state.run.fact_check_verdicts.get(post.fact_check_claim)
    return {"claim": post.fact_check_claim, "url": post.fact_check_url, "stance": post.stance, "verdict": verdict}


def _claim(state: State, post: Post) -> View | None:
    if post.claim_id is None or post.day != state.run.day:
        return None
    return {"claim": post.claim_id, "disputes": bool(post.disputes)}
