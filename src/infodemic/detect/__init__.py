"""Detectors: how they are fitted, measured, stored and exported."""
