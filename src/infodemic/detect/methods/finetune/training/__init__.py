"""The one fine-tuning loop, and the stages that run on it."""
