"""The review desk: the label store, what to ask next, and the page."""
