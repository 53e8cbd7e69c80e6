"""Accounts that repeatedly share the same things within a short time of each other."""
