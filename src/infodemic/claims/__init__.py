"""From posts to claims: which say the same thing, which dispute it, and what has been checked."""
