"""Losses, as plain tensor functions."""
