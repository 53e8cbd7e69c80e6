"""Getting hints from a language model: which posts to ask about, what to say, and the server that answers."""
