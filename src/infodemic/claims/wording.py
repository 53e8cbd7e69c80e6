from infodemic.text.words import bare, encoder_text, terms, wording  # noqa: F401
