"""The two servers: the review page and the scoring service."""
