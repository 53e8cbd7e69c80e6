"""The verbs, for Python. The command line is a thin layer on them."""
