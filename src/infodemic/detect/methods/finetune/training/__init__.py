"""The one fine-tuning loop, with its batching and checkpoints."""
