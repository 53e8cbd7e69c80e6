"""`bench budgets`: accuracy against the number of target labels."""
