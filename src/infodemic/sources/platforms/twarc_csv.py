"""twarc2's CSV, which is X's API v2 flattened, with each line break written as a backslash and an n."""

from dataclasses import replace

from infodemic.sources.platforms import x_v2

LAYOUT = replace(
    x_v2.LAYOUT,
    name="X (twarc2's CSV)",
    marks=("text referenced_tweets.retweeted.id",),
    text=lambda tweet: x_v2.whole_text(tweet).replace("\\n", "\n"),
    unpack=None,
)
