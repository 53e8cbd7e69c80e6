"""Planted rings, false alarms and speed of `spread`."""
