"""`bench claims`: grouping posts into claims, and matching them to fact-checks."""
