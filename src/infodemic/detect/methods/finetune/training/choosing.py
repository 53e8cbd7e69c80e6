from infodemic.detect.methods.finetune.training.checkpoints import Score  # noqa: F401
