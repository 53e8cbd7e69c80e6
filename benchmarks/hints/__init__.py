"""`hints`: what a language model's answers on a few posts do for the whole file."""
