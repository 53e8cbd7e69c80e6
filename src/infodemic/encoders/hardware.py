from infodemic.encoders.devices import choose_device, training_precision  # noqa: F401
