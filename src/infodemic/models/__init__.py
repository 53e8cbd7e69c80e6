"""Encoders, the detector and its saved form."""
