"""Telling the posts that repeat a claim from those that dispute it."""
