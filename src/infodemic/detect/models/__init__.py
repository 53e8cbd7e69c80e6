"""A file for each kind of model that a detector may hold."""
