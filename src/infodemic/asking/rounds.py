"""Ask, learn from the answers, and choose again."""

import logging
import math
from collections.abc import Generator, Sequence

from infodemic.asking.choosing import Chooser
from infodemic.asking.prompt import BATCH, tokens_for_each
from infodemic.asking.readers import PostReader
from infodemic.asking.replies import Answers
from infodemic.progress import progress
from infodemic.records.claims import Claim
from infodemic.records.hints import Hint, Hints
from infodemic.text.repeats import post_key

log = logging.getLogger(__name__)

ROUNDS, LEAST_ROUND = 5, 2 * BATCH
"""Set by eye. More rounds would leave fewer requests to make at once."""


def answers_in_rounds(
    chooser: Chooser, reader: PostReader, count: int, hints: Hints, known: Sequence[Claim] = ()
) -> Generator[Answers, None, None]:
    """Show the reader at most `count` of the posts that have no hint or label, and yield answers as they come."""
    unread = chooser.unread(hints)
    if (count := min(count, len(unread))) <= 0:
        return
    size = max(LEAST_ROUND, BATCH * math.ceil(count / ROUNDS / BATCH))
    # A claim that quotes a post is not listed, since that would send a post which was not counted.
    told = {
        text: Hint(None, claim.wording, "repeats")
        for claim in known
        if claim.by_model and claim.wording
        for text in claim.examples or [claim.wording]
    }
    # Earlier days' posts on a claim that a model has named stand for what has been read, so new claims come first.
    open_keys = set(map(post_key, unread))
    so_far = {text: hint for text, hint in told.items() if post_key(text) not in open_keys} | dict(hints)
    tokens = int(round(count * tokens_for_each(unread), -2))
    with reader.reading(count, tokens) as read, progress("Asking", count) as advance:
        for start in range(0, count, size):
            posts = chooser.choose(so_far, min(size, count - start), count - start)
            before, so_far = told | so_far, so_far | dict.fromkeys(posts, Hint())
            statuses = set()
            for answers in read(posts, before):
                so_far |= {text: answer.hint for text, answer in answers.items()}
                statuses |= {answer.status for answer in answers.values()}
                yield answers
                advance(len(answers))
            if statuses and "answered" not in statuses and start + size < count:
                log.warning("%s gave no answer in this round, so no more is asked.", reader.name)
                return
