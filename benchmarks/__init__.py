"""Benchmark protocols and their tables."""
