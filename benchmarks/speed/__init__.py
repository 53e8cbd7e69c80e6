"""`bench speed`: scoring, training and memory, beside the usual tools."""
