"""Checking labelled posts: the audit, and cleansing."""
