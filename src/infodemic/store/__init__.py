"""The workspace: all that a desk knows about one topic."""
