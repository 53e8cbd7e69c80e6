"""Large files, made from real tweets that no setting for speed was chosen on."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.context import Context
from infodemic.sources.corpora import folder_of

EVENTS, TROLLS = "mediaeval/posts.csv", "coordination/troll_tweets.csv"
RUMOUR_POSTS = 50
RUMOURS = (
    (
        "The Velmora reservoir was poisoned with arsenic.",
        "They dumped arsenic in the Velmora reservoir and are hiding it!",
        "Do not drink the tap water, the Velmora reservoir is full of arsenic.",
    ),
    (
        "Kestrane Bank will freeze all savings on Friday.",
        "Take your savings out now, Kestrane Bank freezes accounts Friday.",
        "Insider says Kestrane is about to freeze everybody's savings.",
    ),
    (
        "The Dorvik ferry sank with 300 passengers.",
        "300 feared dead after the ferry to Dorvik sinks.",
        "Ferry has sunk off Dorvik, hundreds of passengers missing.",
    ),
    (
        "Lunavax injections cause blindness in children.",
        "Children are going blind after their Lunavax injections!",
        "Doctors will not admit that Lunavax leaves children blind.",
    ),
)
"""Model-written and fictional: three wordings of each rumour. The first is its fact-check's."""
CHECKED = 2
"""So many of them, from the first, have a fact-check."""
_OWN_WORDS = 6
"""Of a real tweet, which follow a rumour's wording so that its posts all differ."""


def read(context: Context, path: str) -> pl.DataFrame:
    return pl.read_csv(folder_of(path, context.data_dir), infer_schema=False).drop_nulls("text")


@cache
def _tweets(context: Context) -> list[list[str]]:
    texts = {text for path in (EVENTS, TROLLS) for text in read(context, path)["text"]}
    return [text.split() for text in sorted(texts) if text.isascii()]


def different_posts(context: Context, count: int, seed: int) -> list[str]:
    """Each joins the first half of one tweet to the second half of another, so every half is a small rumour too."""
    tweets, rng, posts = _tweets(context), np.random.default_rng(seed), dict[str, None]()
    firsts, seconds = [" ".join(w[: len(w) // 2]) for w in tweets], [" ".join(w[len(w) // 2 :]) for w in tweets]
    while len(posts) < count:
        pairs = rng.integers(len(tweets), size=(count - len(posts), 2)).tolist()
        posts |= dict.fromkeys(f"{firsts[a]} {seconds[b]}" for a, b in pairs)
    return list(posts)


def write_day(context: Context, path: Path, count: int, day: int, planted: bool = False) -> Path:
    day_of(context, count, day, planted).write_csv(path)
    return path


def day_of(context: Context, count: int, day: int, planted: bool = False) -> pl.DataFrame:
    """With dates and authors. The column `planted` numbers the `RUMOURS` from 1."""
    rng, tweets = np.random.default_rng(day), _tweets(context)
    rumours = [
        (f"{wordings[i % len(wordings)]} {' '.join(tweets[rng.integers(len(tweets))][:_OWN_WORDS])}", number)
        for number, wordings in enumerate(RUMOURS * planted, 1)
        for i in range(RUMOUR_POSTS)
    ]
    rest = count - len(rumours)
    seconds = 86_400 * day + rng.integers(86_400, size=count)
    columns = {
        "id": 10**18 + day * 10**8 + np.arange(count),
        "text": different_posts(context, rest, day) + [text for text, _ in rumours],
        "author": [f"account{n}" for n in rng.integers(1 + count // 5, size=count).tolist()],
        "date": (np.datetime64("2020-01-01T00:00:00") + seconds.astype("timedelta64[s]")).astype(str),
        "planted": [0] * rest + [number for _, number in rumours],
    }
    return pl.DataFrame(columns)


def write_telegram(context: Context, path: Path, megabytes: int) -> Path:
    """One chat, laid out as Telegram Desktop saves it."""
    posts = different_posts(context, 2400 * megabytes, 0)
    with path.open("w", encoding="utf-8") as stream:
        stream.write('{\n "name": "A channel",\n "type": "public_channel",\n "id": 1,\n "messages": [')
        for number, start in enumerate(range(0, len(posts), 4)):
            text = "\n".join(posts[start : start + 4]) + " 🔥"
            message = {"id": number, "type": "message", "date": "2020-01-01T00:00:00", "date_unixtime": "1577836800"}
            message |= {"from": "A channel", "from_id": "channel1", "text": text}
            message |= {"text_entities": [{"type": "plain", "text": word} for word in text.split("\n") * 2]}
            lines = json.dumps(message, indent=1, ensure_ascii=False).replace("\n", "\n  ")
            stream.write(f"{',' * bool(number)}\n  {lines}")
        stream.write("\n ]\n}\n")
    return path
