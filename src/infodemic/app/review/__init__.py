"""The review page: what to ask next, what the page shows, and its server."""
