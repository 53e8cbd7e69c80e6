"""X, as snscrape and twscrape save it."""

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import field, text_at

LAYOUT = Layout(
    "X (snscrape)",
    marks=("rawContent retweetCount", "renderedContent retweetCount"),
    reads="rawContent content",
    text=lambda tweet: text_at(tweet, "retweetedTweet.rawContent", "retweetedTweet.content", "rawContent", "content"),
    is_repost=field("retweetedTweet"),
)
