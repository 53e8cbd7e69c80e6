from infodemic.detect.methods.finetune.training.supervised import random_batches  # noqa: F401
