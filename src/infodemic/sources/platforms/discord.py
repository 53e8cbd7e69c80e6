"""DiscordChatExporter's JSON, which words a channel's own notices as if someone had written them."""

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import text_at

_NOTICES = ("Recipient", "Call", "Channel", "GuildMember", "ThreadCreated")
"""How the names of their types begin."""

LAYOUT = Layout(
    "Discord",
    marks=("content type timestamp embeds",),
    reads="content",
    text=lambda message: "" if text_at(message, "type").startswith(_NOTICES) else text_at(message, "content"),
)
