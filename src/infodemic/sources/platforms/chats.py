"""Telegram and Discord."""

from typing import Any

from infodemic.sources.platforms.layout import Layout, Record, get, list_at, text_at


def _telegram_text(message: Record) -> str:
    pieces = list_at(message, "text")
    if any(isinstance(piece, dict) for piece in pieces):
        return "".join(piece if isinstance(piece, str) else text_at(piece, "text") for piece in pieces)
    return text_at(message, "text", "poll.question")


def _reactions(message: Record) -> int:
    counts = [get(reaction, "count") for reaction in list_at(message, "reactions")]
    return sum(count for count in counts if isinstance(count, int))


def _telegram_chats(export: Record) -> list[Any] | None:
    if isinstance(export.get("messages"), list) and export.keys() <= {"name", "type", "id", "messages"}:
        return export["messages"]
    chats = [chat for key in ("chats.list", "left_chats.list") for chat in list_at(export, key)]
    # Each chat numbers its messages from 1, so a row has to say which chat it is from.
    messages = [
        {"chat": get(chat, "name"), **message}
        for chat in chats
        for message in list_at(chat, "messages")
        if isinstance(message, dict)
    ]
    return messages or None


# Telegram Desktop's result.json, of one chat or of all. A file with a `media_type` is a sticker, a video or a sound.
TELEGRAM = Layout(
    "Telegram",
    marks=("text text_entities", "text date_unixtime", "text type date from_id", "text type date from"),
    reads="text",
    text=_telegram_text,
    id="id",
    date="date_unixtime date",  # `date` is in the zone of the computer that made the export
    likes=_reactions,
    attached_links=lambda message: [get(piece, "href") for piece in list_at(message, "text")],
    images=lambda message: [get(message, "photo"), None if get(message, "media_type") else get(message, "file")],
    unpack=_telegram_chats,
)


_DISCORD_NOTICES = ("Recipient", "Call", "Channel", "GuildMember", "ThreadCreated")
"""How the names of their types begin."""

# DiscordChatExporter's JSON, which words a channel's own notices as if someone had written them.
DISCORD = Layout(
    "Discord",
    marks=("content type timestamp embeds",),
    reads="content",
    text=lambda message: "" if text_at(message, "type").startswith(_DISCORD_NOTICES) else text_at(message, "content"),
)
