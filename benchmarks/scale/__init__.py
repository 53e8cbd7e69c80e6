"""`adapt` beside BERTopic, on a million posts and in a large workspace, and a large Telegram export."""
