"""Training the stance models."""
